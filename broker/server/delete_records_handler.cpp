#include "broker/server/delete_records_handler.hpp"

namespace ksim {

void DeleteRecordsHandler::handle(const DeleteRecordsRequest& request, const Responder& responder) {
  auto response = make_packet<DeleteRecordsResponse>();
  auto& parked = purgatory_.begin();
  response->body.topics.reserve(request.topics.size());
  for (const DeleteRecordsRequest::Topic& topic : request.topics) {
    DeleteRecordsResponse::Topic& rows = response->body.topics.emplace_back();
    rows.name = topic.name;
    rows.partitions.reserve(topic.partitions.size());
    for (const DeleteRecordsRequest::Partition& asked : topic.partitions) {
      const auto [partition, error] = context_.replicas.find(topic.name, asked.partition_index);
      Row& row = rows.partitions.emplace_back();
      row.partition_index = asked.partition_index;
      row.error_code = partition != nullptr ? partition->check({}, true) : error;
      if (row.error_code != ErrorCode::none) continue;

      Log& log = partition->log();
      const Offset offset = asked.offset == Offset(-1) ? log.high_watermark() : asked.offset;
      if (!offset.valid() || offset > log.high_watermark()) {
        row.error_code = ErrorCode::offset_out_of_range;
        continue;
      }
      if (log.raise_start_offset(offset, LogStartReason::delete_records)) partition->notify_watchers();
      row.low_watermark = partition->low_watermark();
      parked.await(*partition, offset, row);
    }
  }
  parked.park(responder, std::move(response), sim::from_millis(request.timeout_ms));
}

bool DeleteRecordsHandler::settle(const Partition& partition, Offset offset, Row& row) {
  if (partition.is_leader() && partition.low_watermark() < offset) return false;
  row.error_code = partition.hosted() ? partition.check({}, true) : ErrorCode::unknown_topic_or_partition;
  row.low_watermark = partition.is_leader() ? partition.low_watermark() : Offset{};
  return true;
}

}  // namespace ksim
