#include "broker/server/fetch_handler.hpp"

#include <limits>
#include <optional>
#include <tuple>

namespace ksim {
namespace {

constexpr std::int32_t opening_epoch = 0;
constexpr std::int32_t closing_epoch = -1;
constexpr std::int32_t max_int32 = std::numeric_limits<std::int32_t>::max();
// A session is safe from its equals for this long after its creation or last use.
constexpr sim::Duration eviction_age = std::chrono::minutes(2);

std::size_t partition_count(const FetchRequest& request) {
  std::size_t count = 0;
  for (const FetchRequest::Topic& topic : request.topics) count += topic.partitions.size();
  return count;
}

}  // namespace

void FetchHandler::handle(const FetchRequest& request, Responder responder) {
  if (context_.disk.impaired()) [[unlikely]]
    wait_for_disk(request);
  if (request.session_epoch == opening_epoch || request.session_epoch == closing_epoch) {
    close_session(request.session_id);
    return open_session(request).fetch(request, responder);
  }
  const auto found = sessions_.find(request.session_id);
  if (found == sessions_.end() || found->second.next_epoch != request.session_epoch) [[unlikely]] {
    auto refusal = make_packet<FetchResponse>();
    refusal->body.error_code = found == sessions_.end() ? ErrorCode::fetch_session_id_not_found
                                                        : ErrorCode::invalid_fetch_session_epoch;
    return responder.reply(std::move(refusal));
  }
  found->second.next_epoch = request.session_epoch % max_int32 + 1;
  found->second.session->fetch(request, responder);
}

// A fetcher that is level with the log asks for nothing that is on the disk.
void FetchHandler::wait_for_disk(const FetchRequest& request) {
  for (const FetchRequest::Topic& topic : request.topics) {
    for (const FetchRequest::Partition& asked : topic.partitions) {
      const Partition* partition = context_.replicas.find({topic.topic_id, asked.partition}).partition;
      if (partition != nullptr && asked.fetch_offset < partition->log().end_offset())
        return context_.disk.access();
    }
  }
}

FetchSession& FetchHandler::open_session(const FetchRequest& request) {
  if (!context_.config.has.fetch_sessions || request.session_epoch == closing_epoch ||
      request.topics.empty() || !make_room(request)) {
    return keep_until_answered(std::make_unique<FetchSession>(context_, 0));
  }
  std::int32_t id = 0;
  while (id == 0 || sessions_.contains(id)) id = static_cast<std::int32_t>(session_ids_.below(max_int32));
  return *(sessions_[id].session = std::make_unique<FetchSession>(context_, id));
}

// Kafka's order: a session that has gone unused, else the least valuable one if the new one is worth more.
// Followers outrank consumers, and many partitions outrank few.
bool FetchHandler::make_room(const FetchRequest& request) {
  if (std::ssize(sessions_) < context_.config.max_incremental_fetch_session_cache_slots) return true;
  const sim::Time now = context_.process.now();
  const bool from_follower = request.replica_state.replica_id.valid();
  std::optional<std::pair<sim::Time, std::int32_t>> oldest;
  std::optional<std::tuple<bool, std::size_t, std::int32_t>> least;
  for (const auto& [id, cached] : sessions_) {
    const FetchSession& session = *cached.session;
    const std::pair age(session.last_used(), id);
    if (!oldest || age < *oldest) oldest = age;
    const bool evictable =
        session.last_used() - session.created() > eviction_age || (from_follower && !session.is_follower());
    const std::tuple worth(session.is_follower(), session.size(), id);
    if (evictable && (!least || worth < *least)) least = worth;
  }
  if (oldest && now - oldest->first > eviction_age) {
    close_session(oldest->second);
  } else if (least && *least < std::tuple(from_follower, partition_count(request), 0)) {
    close_session(std::get<2>(*least));
  } else {
    return false;
  }
  return true;
}

void FetchHandler::close_session(std::int32_t id) {
  const auto found = sessions_.find(id);
  if (found == sessions_.end()) return;
  std::unique_ptr<FetchSession> session = std::move(found->second.session);
  sessions_.erase(found);
  session->catch_up();
  if (session->parked()) keep_until_answered(std::move(session));
}

FetchSession& FetchHandler::keep_until_answered(std::unique_ptr<FetchSession> session) {
  std::erase_if(uncached_, [](const auto& kept) { return !kept->parked(); });
  return *uncached_.emplace_back(std::move(session));
}

}  // namespace ksim
