#include "broker/controller/kraft/raft/fetch_service.hpp"

#include <algorithm>
#include <utility>

namespace ksim {

FetchService::FetchService(MetadataLog& log, const BrokerConfig& config, const ElectionState& election,
                           std::optional<QuorumLeader>& leader)
    : log_(log), config_(config), election_(election), leader_(leader), expiry_(log.process(), [this] {
        expire();
      }) {}

/// `fill` adds what only the leader can tell.
template <class Fill>
void FetchService::answer(Waiting& fetch, const Fill& fill) const {
  PacketPtr<FetchResponse> response = make_packet<FetchResponse>();
  FetchResponse::Topic& topic = response->body.responses.emplace_back();
  topic.topic_id = metadata_partition.topic;
  FetchResponse::Partition& result = topic.partitions.emplace_back();
  result.current_leader = {election_.leader, election_.epoch};
  result.log_start_offset = log_.log().start_offset();
  result.error_code = refusal(fetch.position.current_leader_epoch);
  if (result.error_code == ErrorCode::none && leader_) {
    result.high_watermark = leader_->committed_end();
    fill(result);
  }
  fetch.responder.reply(std::move(response));
}

void FetchService::fetch(const FetchRequest& request, Responder responder) {
  if (request.topics.size() != 1 || request.topics[0].topic_id != metadata_partition.topic ||
      request.topics[0].partitions.size() != 1) {
    responder.reply(make_packet(FetchResponse{.error_code = ErrorCode::invalid_request}));
    return;
  }
  const sim::Time now = log_.process().now();
  const FetchRequest::Partition& position = request.topics[0].partitions[0];
  Waiting fetch{request.replica_state.replica_id, position, request.max_bytes,
                now + sim::from_millis(request.max_wait_ms), responder};
  if (!leader_ || position.current_leader_epoch != election_.epoch || !continues_the_log(position)) {
    return answer(fetch, [&](FetchResponse::Partition& result) { redirect(position, result); });
  }
  leader_->progress().note_fetch(fetch.node, now);
  leader_->note_log_end(fetch.node, position.fetch_offset);
  const bool has_news =
      position.fetch_offset < log_.log().end_offset() ||
      (config_.has.prompt_metadata_commits && position.high_watermark < leader_->committed_end());
  if (has_news) return answer_with_records(fetch);
  expiry_.arm_no_later_than(fetch.deadline);
  waiting_.push_back(fetch);
}

void FetchService::fetch_snapshot(const FetchSnapshotRequest& request, Responder responder) {
  if (request.topics.size() != 1 || request.topics[0].partitions.size() != 1) {
    responder.reply(make_packet(FetchSnapshotResponse{.error_code = ErrorCode::invalid_request}));
    return;
  }
  const FetchSnapshotRequest::Partition& asked = request.topics[0].partitions[0];
  FetchSnapshotResponse::Partition result{.error_code = refusal(asked.current_leader_epoch),
                                          .snapshot_id = asked.snapshot_id,
                                          .current_leader = {election_.leader, election_.epoch}};
  if (result.error_code == ErrorCode::none && leader_) {
    const sim::FileRef file = log_.snapshot_file(asked.snapshot_id);
    if (file == nullptr) {
      result.error_code = ErrorCode::snapshot_not_found;
    } else if (asked.position < 0 || std::cmp_greater_equal(asked.position, file->size())) {
      result.error_code = ErrorCode::position_out_of_range;
    } else {
      leader_->progress().note_fetch(request.replica_id, log_.process().now());
      result.size = static_cast<std::int64_t>(file->size());
      result.position = asked.position;
      const auto length = std::min<std::int64_t>(result.size - asked.position, request.max_bytes);
      result.unaligned_records = {
          file->read(static_cast<std::uint64_t>(asked.position), static_cast<std::size_t>(length))};
    }
  }
  responder.reply(make_packet(FetchSnapshotResponse{.topics = {{request.topics[0].name, {result}}}}));
}

// Kafka handles a fetch afresh when it wakes, so check-quorum counts it again, even if its sender has died.
void FetchService::release() {
  expiry_.cancel();
  for (Waiting& fetch : waiting_) {
    if (leader_ && fetch.position.current_leader_epoch == election_.epoch) {
      leader_->progress().note_fetch(fetch.node, log_.process().now());
    }
    answer_with_records(fetch);
  }
  waiting_.clear();
}

ErrorCode FetchService::refusal(LeaderEpoch epoch) const {
  if (epoch == election_.epoch) return leader_ ? ErrorCode::none : ErrorCode::not_leader_or_follower;
  return epoch < election_.epoch ? ErrorCode::fenced_leader_epoch : ErrorCode::unknown_leader_epoch;
}

bool FetchService::continues_the_log(const FetchRequest::Partition& position) const {
  const Offset offset = position.fetch_offset;
  const LeaderEpoch epoch = position.last_fetched_epoch;
  if (log_.is_forgotten(offset, epoch)) return false;
  if (epoch == election_.epoch) return offset <= log_.log().end_offset();
  const EpochEnd end = log_.end_of_epoch(epoch);
  return offset == Offset(0) || (end.epoch == epoch && offset <= end.end_offset);
}

void FetchService::redirect(const FetchRequest::Partition& position, FetchResponse::Partition& result) const {
  const std::optional<SnapshotId> snapshot = log_.latest_snapshot();
  if (snapshot && log_.is_forgotten(position.fetch_offset, position.last_fetched_epoch)) {
    result.snapshot_id = *snapshot;
  } else {
    const EpochEnd end = log_.end_of_epoch(position.last_fetched_epoch);
    result.diverging_epoch = {end.epoch, end.end_offset};
  }
}

void FetchService::answer_with_records(Waiting& fetch) const {
  answer(fetch, [&](FetchResponse::Partition& result) {
    ReadResult found =
        log_.log().read(fetch.position.fetch_offset, fetch.max_bytes, ReadLimit::log_end, true);
    if (found.error != ErrorCode::none) result.error_code = ErrorCode::unknown_server_error;
    result.records = std::move(found.records);
  });
}

// This goes on while the leader waits for its disk, so it must not read what is being written.
void FetchService::expire() {
  const sim::Time now = log_.process().now();
  std::size_t kept = 0;
  for (Waiting& fetch : waiting_) {
    if (fetch.deadline <= now) {
      answer(fetch, [](const FetchResponse::Partition& /*result*/) {});
    } else {
      expiry_.arm_no_later_than(fetch.deadline);
      waiting_[kept++] = fetch;
    }
  }
  waiting_.resize(kept);
}

}  // namespace ksim
