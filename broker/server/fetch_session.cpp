#include "broker/server/fetch_session.hpp"

#include <algorithm>

#include "broker/protocol/records/batch_view.hpp"

namespace ksim {

void FetchSession::Entry::catch_up() {
  if (!std::exchange(at_rest, false)) return;
  if (session.is_follower()) partition->credit_fetches_at_rest(session.fetcher_.broker, session.last_fetch_);
  session.awake_.push_back(awake);
}

void FetchSession::Entry::partition_changed() {
  catch_up();
  if (session.parked() && session.can_complete()) session.complete();
}

FetchSession::FetchSession(ServerContext& context, std::int32_t id)
    : context_(context),
      id_(id),
      created_(context.process.now()),
      last_fetch_(created_),
      timeout_(context.process, [this] { complete(); }) {}

/// `visit` may take the entry out of the list.
template <class Visit>
void FetchSession::for_each_awake(Visit visit) {
  for (sim::ListNode* node = awake_.next(); node != &awake_;) {
    Entry& entry = *static_cast<AwakeNode*>(node)->entry;
    node = node->next();
    visit(entry);
  }
}

void FetchSession::fetch(const FetchRequest& request, const Responder& responder) {
  if (parked()) complete();
  update(request);
  fetcher_ = {request.replica_state.replica_id, request.replica_state.replica_epoch};
  max_bytes_ = std::min(request.max_bytes, context_.config.fetch_max_bytes);
  min_bytes_ = std::min<std::int64_t>(request.min_bytes, max_bytes_);
  last_fetch_ = context_.process.now();
  responder_ = responder;

  if (read(is_follower()) || request.max_wait_ms <= 0 || entries_.empty()) {
    respond();
  } else if (can_complete()) {
    complete();
  } else {
    timeout_.arm_after(sim::from_millis(request.max_wait_ms));
  }
}

void FetchSession::catch_up() {
  for (const auto& [id, entry] : entries_) {
    if (entry->at_rest && is_follower())
      entry->partition->credit_fetches_at_rest(fetcher_.broker, last_fetch_);
  }
}

void FetchSession::update(const FetchRequest& request) {
  for (const FetchRequest::Topic& topic : request.topics) {
    for (const FetchRequest::Partition& asked : topic.partitions) {
      const PartitionId id{topic.topic_id, asked.partition};
      std::unique_ptr<Entry>& entry = entries_[id];
      if (entry == nullptr) {
        entry = std::make_unique<Entry>(*this, id);
        awake_.push_back(entry->awake);
      }
      entry->catch_up();
      entry->position = {asked.current_leader_epoch, asked.fetch_offset, asked.last_fetched_epoch,
                         asked.log_start_offset, asked.partition_max_bytes};
    }
  }
  for (const FetchRequest::ForgottenTopic& topic : request.forgotten_topics_data) {
    for (const std::int32_t index : topic.partitions) {
      const auto found = entries_.find({topic.topic_id, index});
      if (found == entries_.end()) continue;
      found->second->catch_up();
      entries_.erase(found);
    }
  }
}

void FetchSession::resolve(Entry& entry) {
  const PartitionLookup found = context_.replicas.find(entry.id);
  entry.unlink();
  entry.partition = found.partition != nullptr ? found.partition->shared_from_this() : nullptr;
  if (entry.partition != nullptr) entry.partition->watch(entry);
  entry.read = {.data = {.error = found.error}};
}

// Only each partition had a limit, and a message above it never arrived whole. An uncompressed batch stands
// for separate messages.
void FetchSession::read_what_fits(Entry& entry) {
  entry.partition->read(fetcher_, entry.position, entry.position.max_bytes, true, entry.read);
  ReadResult& data = entry.read.data;
  if (data.bytes <= entry.position.max_bytes || data.records.empty()) return;
  const BatchView batch(data.records.front());
  const std::int64_t messages = batch.compression() == Compression::none ? batch.record_count() : 1;
  if (data.bytes <= messages * entry.position.max_bytes) return;
  data.records.clear();
  data.bytes = 0;
}

/// True if the reply should not wait.
bool FetchSession::read(bool credit_follower) {
  std::int64_t bytes = 0;
  bool urgent = false;
  sim::SmallVector<Partition*, 4> changed;
  for_each_awake([&](Entry& entry) {
    if (entry.partition == nullptr || !entry.partition->hosted()) [[unlikely]]
      resolve(entry);
    if (entry.partition != nullptr && !context_.config.has.oversized_messages_fetched) [[unlikely]] {
      read_what_fits(entry);
    } else if (entry.partition != nullptr) {
      const std::int64_t limit =
          std::clamp<std::int64_t>(max_bytes_ - bytes, 0, std::max(entry.position.max_bytes, 0));
      // The first batch of a reply may exceed the limits, or a large one would block the fetcher for ever.
      entry.partition->read(fetcher_, entry.position, limit, bytes == 0, entry.read);
    }
    const auto succeeded = [&] { return entry.read.data.error == ErrorCode::none && !entry.read.diverging; };
    if (credit_follower &&
        (succeeded() || (entry.read.diverging && !context_.config.has.diverged_fetch_not_credited)) &&
        entry.partition->credit_follower(fetcher_, entry.position, entry.read)) {
      changed.push_back(entry.partition.get());
    }
    bytes += entry.read.data.bytes;
    urgent = urgent || !succeeded();
  });
  for (Partition* partition : changed) partition->notify_watchers();
  return urgent || bytes >= min_bytes_;
}

// In most releases a moved HW alone does not complete a follower's fetch, so its own HW trails by up to the
// maximum wait.
bool FetchSession::can_complete() {
  const bool leader_only = is_follower() || !context_.config.has.fetch_from_followers;
  std::int64_t bytes = 0;
  for (sim::ListNode* node = awake_.next(); node != &awake_; node = node->next()) {
    const Entry& entry = *static_cast<AwakeNode*>(node)->entry;
    if (entry.partition->check(entry.position.current_leader_epoch, leader_only) != ErrorCode::none)
      return true;
    if (wakes_on_high_watermark() && entry.partition->owes_high_watermark(fetcher_.broker)) return true;
    const Log& log = entry.partition->log();
    const Offset end_offset = is_follower() ? log.end_offset() : log.high_watermark();
    if (entry.position.offset == end_offset) continue;
    if (entry.position.offset > end_offset) return true;
    if (entry.partition->throttles(fetcher_)) continue;
    // The usual minimum is one byte, and any record meets it.
    if (min_bytes_ <= 1) return true;
    const LogPosition& start = entry.read.data.position;
    const LogPosition& end = is_follower() ? log.end_position() : log.high_watermark_position();
    if (start.on_older_segment(end)) return true;
    if (start.on_same_segment(end))
      bytes += std::min<std::int64_t>(end.bytes_after(start), entry.position.max_bytes);
  }
  return bytes >= min_bytes_;
}

void FetchSession::complete() {
  timeout_.cancel();
  read(false);
  respond();
}

void FetchSession::respond() {
  auto response = make_packet<FetchResponse>();
  response->body.session_id = id_;
  sim::ListNode served;
  for_each_awake([&](Entry& entry) {
    const bool has_records = !entry.read.data.records.empty();
    report(entry, response->body);
    if (has_records) {
      if (ReplicationQuota* quota = entry.partition->leader_quota(); quota != nullptr && is_follower()) {
        quota->record(entry.read.data.bytes, context_.process.now());
      }
      entry.awake.unlink();
      served.push_back(entry.awake);
    } else if (can_rest(entry)) {
      entry.awake.unlink();
      entry.at_rest = true;
    }
  });
  // Those that got records go last, so that a full reply does not starve the others next time.
  while (served.linked()) {
    sim::ListNode& node = *served.next();
    node.unlink();
    awake_.push_back(node);
  }
  responder_.reply(std::move(response));
}

void FetchSession::report(Entry& entry, FetchResponse& response) {
  PartitionRead& read = entry.read;
  const ErrorCode error = read.data.error;
  if (error != ErrorCode::none) {
    read.high_watermark = read.log_start = Offset{};
  } else if (wakes_on_high_watermark()) {
    entry.partition->note_high_watermark_sent(fetcher_.broker, read.high_watermark);
  }
  const bool unchanged =
      entry.reported_high_watermark == read.high_watermark && entry.reported_log_start == read.log_start;
  if (unchanged && error == ErrorCode::none && read.data.records.empty() && !read.diverging) return;
  entry.reported_high_watermark = read.high_watermark;
  entry.reported_log_start = read.log_start;

  if (response.responses.empty() || response.responses.back().topic_id != entry.id.topic) {
    response.responses.emplace_back().topic_id = entry.id.topic;
  }
  FetchResponse::Partition& row = response.responses.back().partitions.emplace_back();
  row.partition_index = entry.id.index;
  row.error_code = error;
  row.high_watermark = row.last_stable_offset = read.high_watermark;
  row.log_start_offset = read.log_start;
  row.records = std::move(read.data.records);
  if (read.diverging) row.diverging_epoch = {read.diverging->epoch, read.diverging->end_offset};
  if (error == ErrorCode::not_leader_or_follower || error == ErrorCode::fenced_leader_epoch) {
    context_.point_to_leader(entry.id, row.current_leader, response.node_endpoints);
  }
}

bool FetchSession::can_rest(const Entry& entry) const {
  if (entry.read.data.error != ErrorCode::none || entry.read.diverging) return false;
  const Log& log = entry.partition->log();
  if (entry.reported_high_watermark != log.high_watermark() || entry.reported_log_start != log.start_offset())
    return false;
  return is_follower() ? entry.partition->follower_is_at_rest(fetcher_.broker, entry.position.offset)
                       : entry.position.offset == log.high_watermark();
}

}  // namespace ksim
