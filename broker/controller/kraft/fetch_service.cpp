#include "broker/controller/kraft/fetch_service.hpp"

#include <algorithm>
#include <utility>

namespace ksim {

FetchService::FetchService(MetadataLog& log, const QuorumLeader& leader)
    : log_(log), leader_(leader), expiry_(log.process(), [this] {
        if (!leader_.busy()) answer_due();
      }) {}

void FetchService::fetch(const FetchRequest& request, Responder responder) {
  if (request.topics.size() != 1 || request.topics[0].topic_id != metadata_partition.topic ||
      request.topics[0].partitions.size() != 1) {
    responder.reply(make_packet(FetchResponse{.error_code = ErrorCode::invalid_request}));
    return;
  }
  Waiting fetch{request.topics[0].partitions[0], request.max_bytes,
                log_.process().now() + sim::from_millis(request.max_wait_ms), responder};
  if (!leader_.busy() && has_news_for(fetch.position)) {
    answer(fetch);
    return;
  }
  expiry_.arm_no_later_than(fetch.deadline);
  waiting_.push_back(fetch);
}

void FetchService::fetch_snapshot(const FetchSnapshotRequest& request, Responder responder) const {
  if (request.topics.size() != 1 || request.topics[0].partitions.size() != 1) {
    responder.reply(make_packet(FetchSnapshotResponse{.error_code = ErrorCode::invalid_request}));
    return;
  }
  const FetchSnapshotRequest::Partition& asked = request.topics[0].partitions[0];
  FetchSnapshotResponse::Partition result{
      .error_code = epoch_error(asked.current_leader_epoch),
      .snapshot_id = asked.snapshot_id,
      .current_leader = {leader_.leadership().leader_id, leader_.leadership().leader_epoch}};
  if (result.error_code == ErrorCode::none) {
    const sim::FileRef file = log_.snapshot_file(asked.snapshot_id);
    if (file == nullptr) {
      result.error_code = ErrorCode::snapshot_not_found;
    } else if (asked.position < 0 || std::cmp_greater_equal(asked.position, file->size())) {
      result.error_code = ErrorCode::position_out_of_range;
    } else {
      result.size = static_cast<std::int64_t>(file->size());
      result.position = asked.position;
      const auto length = std::min<std::int64_t>(result.size - asked.position, request.max_bytes);
      result.unaligned_records = {
          file->read(static_cast<std::uint64_t>(asked.position), static_cast<std::size_t>(length))};
    }
  }
  responder.reply(make_packet(FetchSnapshotResponse{.topics = {{request.topics[0].name, {result}}}}));
}

void FetchService::on_commit() {
  expiry_.cancel();
  answer_due();
}

ErrorCode FetchService::epoch_error(LeaderEpoch epoch) const {
  const LeaderEpoch current = leader_.leadership().leader_epoch;
  if (epoch == current) return ErrorCode::none;
  return epoch < current ? ErrorCode::fenced_leader_epoch : ErrorCode::unknown_leader_epoch;
}

bool FetchService::has_news_for(const FetchRequest::Partition& position) const {
  const LeaderEpoch epoch = leader_.leadership().leader_epoch;
  return position.fetch_offset != leader_.committed_end() ||
         position.high_watermark < leader_.committed_end() || position.current_leader_epoch != epoch ||
         position.last_fetched_epoch != epoch;
}

void FetchService::read(const Waiting& fetch, FetchResponse::Partition& result) const {
  const Offset offset = fetch.position.fetch_offset;
  const LeaderEpoch epoch = fetch.position.last_fetched_epoch;
  const Log& log = log_.log();
  result.high_watermark = log.high_watermark();
  result.log_start_offset = log.start_offset();
  if (log_.is_forgotten(offset, epoch)) {
    result.snapshot_id = *log_.latest_snapshot();
    return;
  }
  const EpochEnd end = log_.end_of_epoch(epoch);
  if (offset != Offset(0) && (end.epoch != epoch || end.end_offset < offset)) {
    result.diverging_epoch = {end.epoch, end.end_offset};
    return;
  }
  ReadResult found = log.read(offset, fetch.max_bytes, ReadLimit::high_watermark, true);
  if (found.error != ErrorCode::none) result.error_code = ErrorCode::unknown_server_error;
  result.records = std::move(found.records);
}

void FetchService::answer(Waiting& fetch) const {
  PacketPtr<FetchResponse> response = make_packet<FetchResponse>();
  FetchResponse::Topic& topic = response->body.responses.emplace_back();
  topic.topic_id = metadata_partition.topic;
  FetchResponse::Partition& result = topic.partitions.emplace_back();
  result.current_leader = leader_.leadership();
  result.error_code = epoch_error(fetch.position.current_leader_epoch);
  if (result.error_code == ErrorCode::none) read(fetch, result);
  fetch.responder.reply(std::move(response));
}

void FetchService::answer_due() {
  const sim::Time now = log_.process().now();
  std::size_t kept = 0;
  for (Waiting& fetch : waiting_) {
    if (fetch.deadline <= now || has_news_for(fetch.position)) {
      answer(fetch);
    } else {
      expiry_.arm_no_later_than(fetch.deadline);
      waiting_[kept++] = fetch;
    }
  }
  waiting_.resize(kept);
}

}  // namespace ksim
