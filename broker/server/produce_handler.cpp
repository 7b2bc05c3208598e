#include "broker/server/produce_handler.hpp"

#include "broker/events/replication_events.hpp"

namespace ksim {

void ProduceHandler::handle(const ProduceRequest& request, Responder responder) {
  const bool needs_whole_isr = request.acks == -1;
  auto response = make_packet<ProduceResponse>();
  auto* parked = needs_whole_isr ? &purgatory_.begin() : nullptr;
  sim::SmallVector<std::shared_ptr<Partition>, 4> appended_to;
  bool failed = false;

  // Sized at once, since a parked reply points at its rows.
  response->body.responses.reserve(request.topic_data.size());
  for (const ProduceRequest::Topic& topic : request.topic_data) {
    ProduceResponse::Topic& rows = response->body.responses.emplace_back();
    rows.topic_id = topic.topic_id;
    rows.partition_responses.reserve(topic.partition_data.size());
    for (const ProduceRequest::Partition& data : topic.partition_data) {
      Row& row = rows.partition_responses.emplace_back();
      row.index = data.index;
      const PartitionLookup found = context_.replicas.find({topic.topic_id, data.index});
      row.error_code = request.acks < -1 || request.acks > 1 ? ErrorCode::invalid_required_acks : found.error;
      if (row.error_code != ErrorCode::none) {
        failed = true;
        continue;
      }
      std::shared_ptr<Partition> partition = found.partition->shared_from_this();
      const AppendResult result = partition->append_as_leader(data.records, needs_whole_isr);
      row.error_code = result.error;
      row.log_start_offset = partition->log().start_offset();
      if (result.error != ErrorCode::none) {
        failed = true;
        continue;
      }
      row.base_offset = result.first_offset;
      row.log_append_time_ms = result.log_append_time;
      context_.process.emit(PointReached{Point::after_append, partition->id()});
      if (parked != nullptr) parked->await(*partition, result.last_offset + 1, row);
      appended_to.push_back(std::move(partition));
    }
  }

  if (parked == nullptr) {
    if (request.acks != 0) {
      reply(responder, std::move(response));
    } else if (failed) {
      // The only way to tell a producer that expects no reply.
      responder.close_connection();
    } else {
      responder.finish();
    }
  }
  for (const auto& partition : appended_to) partition->notify_watchers();
  if (parked != nullptr) parked->park(responder, std::move(response), sim::from_millis(request.timeout_ms));
}

bool ProduceHandler::settle(const Partition& partition, Offset offset, Row& row) {
  const std::optional<ErrorCode> verdict = partition.acknowledgement(offset);
  if (verdict) row.error_code = *verdict;
  return verdict.has_value();
}

void ProduceHandler::reply(Responder& responder, PacketPtr<Response> response) {
  for (ProduceResponse::Topic& topic : response->body.responses) {
    for (Row& row : topic.partition_responses) {
      const PartitionId id{topic.topic_id, row.index};
      if (row.error_code == ErrorCode::none) {
        context_.process.emit(PointReached{Point::before_produce_reply, id});
      } else if (row.error_code == ErrorCode::not_leader_or_follower) {
        context_.point_to_leader(id, row.current_leader, response->body.node_endpoints);
      }
    }
  }
  responder.reply(std::move(response));
}

}  // namespace ksim
