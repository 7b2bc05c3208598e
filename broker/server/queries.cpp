#include "broker/server/queries.hpp"

#include "broker/events/replication_events.hpp"

namespace ksim {
namespace {

void find_offset(const Partition& partition, Timestamp wanted, bool from_client, const Switches& has,
                 ListOffsetsResponse::Partition& row) {
  const Log& log = partition.log();
  const Offset visible_end = from_client ? log.high_watermark() : log.end_offset();
  std::optional<TimestampedOffset> found;
  if (wanted != ListOffsetsRequest::latest_timestamp) found = log.offset_for_timestamp(wanted);
  if (wanted != ListOffsetsRequest::earliest_timestamp && (!found || found->offset >= visible_end)) {
    // An answer from a HW that is still catching up could go backwards (KIP-207).
    if (from_client && has.monotonic_list_offsets && partition.high_watermark_may_be_stale()) {
      row.error_code = ErrorCode::offset_not_available;
      return;
    }
    found.reset();
    if (wanted == ListOffsetsRequest::latest_timestamp) found = {-1, visible_end, partition.leader_epoch()};
  }
  if (!found) return;
  row.timestamp = found->timestamp;
  row.offset = found->offset;
  row.leader_epoch = found->leader_epoch;
}

}  // namespace

ListOffsetsResponse answer(const ServerContext& context, const ListOffsetsRequest& request) {
  ListOffsetsResponse response;
  for (const ListOffsetsRequest::Topic& topic : request.topics) {
    auto& rows = response.topics.emplace_back(ListOffsetsResponse::Topic{topic.name}).partitions;
    for (const ListOffsetsRequest::Partition& asked : topic.partitions) {
      const auto [partition, error] = context.replicas.find(topic.name, asked.partition_index);
      ListOffsetsResponse::Partition& row = rows.emplace_back();
      row.partition_index = asked.partition_index;
      row.error_code = partition != nullptr ? partition->check(asked.current_leader_epoch, true) : error;
      if (row.error_code != ErrorCode::none) continue;
      const bool from_client = !request.replica_id.valid();
      find_offset(*partition, asked.timestamp, from_client, context.config.has, row);
      if (from_client && asked.timestamp == ListOffsetsRequest::latest_timestamp && row.offset.valid()) {
        context.process.emit(LatestOffsetGiven{partition->id(), row.offset});
      }
    }
  }
  return response;
}

OffsetForLeaderEpochResponse answer(const ServerContext& context,
                                    const OffsetForLeaderEpochRequest& request) {
  OffsetForLeaderEpochResponse response;
  for (const OffsetForLeaderEpochRequest::Topic& topic : request.topics) {
    auto& rows = response.topics.emplace_back(OffsetForLeaderEpochResponse::Topic{topic.topic}).partitions;
    for (const OffsetForLeaderEpochRequest::Partition& asked : topic.partitions) {
      const auto [partition, error] = context.replicas.find(topic.topic, asked.partition);
      OffsetForLeaderEpochResponse::Partition& row = rows.emplace_back();
      row.partition = asked.partition;
      const bool leader_only = asked.current_leader_epoch.valid() || request.replica_id.valid();
      row.error_code =
          partition != nullptr ? partition->check(asked.current_leader_epoch, leader_only) : error;
      if (row.error_code != ErrorCode::none) continue;
      if (const std::optional<EpochEnd> end = partition->log().end_offset_for_epoch(asked.leader_epoch)) {
        row.leader_epoch = end->epoch;
        row.end_offset = end->end_offset;
      }
    }
  }
  return response;
}

InitProducerIdResponse answer(const ServerContext& context, const InitProducerIdRequest& request) {
  KSIM_ASSERT(!request.transactional_id);
  const std::optional<ProducerId> id = context.coordinator.next_producer_id();
  if (!id) return {.error_code = ErrorCode::coordinator_load_in_progress};
  return {.producer_id = *id, .producer_epoch = ProducerEpoch(0)};
}

}  // namespace ksim
