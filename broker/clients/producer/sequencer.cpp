#include "broker/clients/producer/sequencer.hpp"

#include <algorithm>
#include <limits>

namespace ksim {
namespace {

void leave_flight(ProducerBatch& batch) {
  auto& in_flight = batch.queue->sequences.in_flight;
  const auto found = std::ranges::find(in_flight, &batch);
  if (found != in_flight.end()) in_flight.erase(found);
}

// Sequences wrap, so the nearer way round decides.
bool follows(std::int32_t later, std::int32_t earlier) {
  constexpr std::int32_t largest = std::numeric_limits<std::int32_t>::max();
  const std::int32_t distance = (later - earlier) & largest;
  return distance > 0 && distance <= largest / 2;
}

void add_once(std::vector<PartitionQueue*>& queues, PartitionQueue& queue) {
  if (std::ranges::find(queues, &queue) == queues.end()) queues.push_back(&queue);
}

}  // namespace

void Sequencer::set_identity(ProducerId id, ProducerEpoch epoch) {
  id_ = id;
  epoch_ = epoch;
  restart_requested();
}

bool Sequencer::resolve_and_bump() {
  std::erase_if(unresolved_, [this](PartitionQueue* queue) {
    Sequences& sequences = queue->sequences;
    if (sequences.unresolved && !sequences.in_flight.empty()) return false;
    // If a later batch was acknowledged, the broker had the expired one too.
    if (sequences.unresolved && sequences.next.base_sequence != sequences.first_unacked) {
      request_restart(*queue);
    }
    sequences.unresolved.reset();
    return true;
  });
  if (to_restart_.empty() || !has_identity()) return false;
  // Batches in flight keep the old id, and no partition goes on under the new one until they are done.
  if (!bumps_epoch_) to_restart_.clear();
  if (!bumps_epoch_ || epoch_.value == std::numeric_limits<std::int16_t>::max()) {
    id_ = {};
    return false;
  }
  set_identity(id_, epoch_ + 1);
  return true;
}

void Sequencer::request_restart(PartitionQueue& queue) { add_once(to_restart_, queue); }

void Sequencer::restart_requested() {
  for (PartitionQueue* queue : to_restart_) restart(queue->sequences);
  to_restart_.clear();
}

void Sequencer::restart(Sequences& sequences) const {
  sequences.next = {id_, epoch_, 0};
  sequences.first_unacked = 0;
  sequences.unresolved.reset();
  for (ProducerBatch* batch : sequences.in_flight) {
    batch->stamp = sequences.next;
    batch->restamped = true;
    sequences.next.base_sequence = batch->next_sequence();
  }
}

bool Sequencer::may_send(const ProducerBatch& batch) const {
  const Sequences& sequences = batch.queue->sequences;
  // Retries go one at a time, in order.
  if (batch.has_sequence()) return sequences.in_flight.front() == &batch;
  // A partition moves to a new epoch only once its batches of the old one are done.
  return !sequences.unresolved && (sequences.in_flight.empty() || is_current(sequences.next));
}

void Sequencer::stamp(ProducerBatch& batch) const {
  if (batch.has_sequence()) return;
  Sequences& sequences = batch.queue->sequences;
  if (!is_current(sequences.next)) restart(sequences);
  batch.stamp = sequences.next;
  sequences.next.base_sequence = batch.next_sequence();
  sequences.in_flight.push_back(&batch);
}

void Sequencer::acknowledged(ProducerBatch& batch, Offset base_offset) {
  Sequences& sequences = batch.queue->sequences;
  // A batch that expired in its request may be answered after its partition has changed epoch.
  const bool same_epoch = batch.stamp.id == sequences.next.id && batch.stamp.epoch == sequences.next.epoch;
  if (same_epoch && follows(batch.next_sequence(), sequences.first_unacked)) {
    sequences.first_unacked = batch.next_sequence();
    sequences.last_acked_offset = base_offset + (batch.records() - 1);
  }
  leave_flight(batch);
}

bool Sequencer::prepare_retry(ProducerBatch& batch, ErrorCode error, Offset log_start) {
  if (!bumps_epoch_) return prepare_retry_in_same_epoch(batch, error, log_start);
  const Sequences& sequences = batch.queue->sequences;
  if (error == ErrorCode::unknown_producer_id) {
    if (log_start.valid() && !batch.restamped) request_restart(*batch.queue);
    return true;
  }
  if (error != ErrorCode::out_of_order_sequence_number) return is_retriable(error);
  // Behind an unacknowledged batch, this error only says that the earlier one has yet to arrive.
  const std::int32_t sequence = batch.stamp.base_sequence;
  const bool real_gap = sequences.unresolved ? sequence == *sequences.unresolved
                                             : !batch.restamped && sequence == sequences.first_unacked;
  if (real_gap) request_restart(*batch.queue);
  return true;
}

bool Sequencer::prepare_retry_in_same_epoch(ProducerBatch& batch, ErrorCode error, Offset log_start) const {
  if (is_orphaned(batch)) return false;
  Sequences& sequences = batch.queue->sequences;
  if (error == ErrorCode::out_of_order_sequence_number) {
    return !sequences.unresolved && (batch.restamped || batch.stamp.base_sequence != sequences.first_unacked);
  }
  if (error != ErrorCode::unknown_producer_id) return is_retriable(error);
  if (!log_start.valid() || batch.restamped) return true;
  // Only if its records have been deleted does the broker have a reason to have forgotten it.
  if (sequences.last_acked_offset >= log_start) return false;
  restart(sequences);
  return true;
}

void Sequencer::refused(ProducerBatch& batch, ErrorCode error, bool definite) {
  leave_flight(batch);
  if (is_orphaned(batch)) return;
  const bool gap =
      error == ErrorCode::out_of_order_sequence_number || error == ErrorCode::unknown_producer_id;
  if (gap || (definite && bumps_epoch_)) {
    request_restart(*batch.queue);
  } else if (definite) {
    close_gap(batch);
  }
}

// The batches behind it move up to use its sequences.
void Sequencer::close_gap(const ProducerBatch& refused) {
  const auto move_up = [&](ProducerStamp& stamp) {
    stamp.base_sequence =
        (stamp.base_sequence - refused.records()) & std::numeric_limits<std::int32_t>::max();
  };
  Sequences& sequences = refused.queue->sequences;
  move_up(sequences.next);
  for (ProducerBatch* batch : sequences.in_flight) {
    if (!follows(batch->stamp.base_sequence, refused.stamp.base_sequence)) continue;
    move_up(batch->stamp);
    batch->restamped = true;
  }
}

void Sequencer::expired(ProducerBatch& batch) {
  leave_flight(batch);
  // As in Java, a batch that expires on its first attempt leaves no doubt on record.
  if (batch.retries == 0 || is_orphaned(batch)) return;
  std::optional<std::int32_t>& unresolved = batch.queue->sequences.unresolved;
  if (!unresolved || follows(batch.next_sequence(), *unresolved)) unresolved = batch.next_sequence();
  add_once(unresolved_, *batch.queue);
}

void Sequencer::replace(ProducerBatch& batch, std::span<ProducerBatch* const> parts) {
  auto& in_flight = batch.queue->sequences.in_flight;
  in_flight.insert(in_flight.erase(std::ranges::find(in_flight, &batch)), parts.begin(), parts.end());
}

}  // namespace ksim
