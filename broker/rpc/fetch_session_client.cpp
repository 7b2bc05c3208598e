#include "broker/rpc/fetch_session_client.hpp"

#include <algorithm>
#include <limits>

namespace ksim {
namespace {

bool same(const FetchRequest::Partition& a, const FetchRequest::Partition& b) {
  return a.fetch_offset == b.fetch_offset && a.current_leader_epoch == b.current_leader_epoch &&
         a.last_fetched_epoch == b.last_fetched_epoch && a.log_start_offset == b.log_start_offset &&
         a.partition_max_bytes == b.partition_max_bytes;
}

// The order of partitions matters to the broker, so only neighbours share a topic entry.
template <class Topics>
auto& partitions_of(Topics& topics, const Uuid& topic) {
  if (topics.empty() || topics.back().topic_id != topic) topics.emplace_back().topic_id = topic;
  return topics.back().partitions;
}

}  // namespace

void FetchSessionClient::set(const Uuid& topic, const Partition& partition) {
  const PartitionId id{topic, partition.partition};
  Entry& entry = entries_[id];
  if (!entry.wanted) {
    ++wanted_count_;
  } else if (same(*entry.wanted, partition)) {
    return;
  }
  entry.wanted = partition;
  entry.turn = ++turns_;
  mark_dirty(id, entry);
}

void FetchSessionClient::remove(const PartitionId& id) {
  const auto found = entries_.find(id);
  if (found == entries_.end() || !found->second.wanted) return;
  found->second.wanted.reset();
  --wanted_count_;
  mark_dirty(id, found->second);
}

void FetchSessionClient::mark_dirty(const PartitionId& id, Entry& entry) {
  if (!entry.dirty) dirty_.push_back(id);
  entry.dirty = true;
}

void FetchSessionClient::list_everything() {
  dirty_.clear();
  for (auto& [id, entry] : entries_) {
    entry.asked.reset();
    dirty_.push_back(id);
  }
  std::ranges::sort(dirty_, {}, [this](const PartitionId& id) { return entries_.at(id).turn; });
}

void FetchSessionClient::build(FetchRequest& request) {
  request.session_id = session_id_;
  request.session_epoch = epoch_;
  if (epoch_ == full_epoch) list_everything();
  for (const PartitionId& id : dirty_) {
    const auto found = entries_.find(id);
    Entry& entry = found->second;
    entry.dirty = false;
    if (!entry.wanted) {
      if (entry.asked) partitions_of(request.forgotten_topics_data, id.topic).push_back(id.index);
      entries_.erase(found);
    } else if (!entry.asked || !same(*entry.asked, *entry.wanted)) {
      entry.asked = entry.wanted;
      partitions_of(request.topics, id.topic).push_back(*entry.wanted);
    }
  }
  dirty_.clear();
  asked_count_ = wanted_count_;
}

bool FetchSessionClient::matches_request(const FetchResponse& response) const {
  std::size_t answered = 0;
  for (const FetchResponse::Topic& topic : response.responses) {
    for (const FetchResponse::Partition& partition : topic.partitions) {
      if (asked({topic.topic_id, partition.partition_index}) == nullptr) return false;
      ++answered;
    }
  }
  return epoch_ != full_epoch || answered == asked_count_;
}

bool FetchSessionClient::accept(const FetchResponse& response) {
  const bool failed = response.error_code != ErrorCode::none;
  if (failed || !matches_request(response)) {
    // A session that may still exist keeps its id, so that the next full request closes it.
    const bool gone =
        failed ? response.error_code == ErrorCode::fetch_session_id_not_found : epoch_ == full_epoch;
    if (gone) session_id_ = 0;
    epoch_ = full_epoch;
    return false;
  }
  session_id_ = response.session_id;
  if (session_id_ == 0) {
    epoch_ = full_epoch;
  } else {
    epoch_ = epoch_ == std::numeric_limits<std::int32_t>::max() ? 1 : epoch_ + 1;
  }
  return true;
}

void FetchSessionClient::build_close(FetchRequest& request) {
  request.session_id = session_id_;
  request.session_epoch = -1;
  *this = {};
}

}  // namespace ksim
