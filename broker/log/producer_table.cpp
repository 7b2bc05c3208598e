#include "broker/log/producer_table.hpp"

#include <algorithm>

#include "broker/log/producer_snapshot.hpp"

namespace ksim {

ProducerTable::Verdict ProducerTable::check(BatchView batch, const Switches& has) const {
  const auto producer = std::ranges::lower_bound(producers_, batch.producer_id(), {}, &Producer::id);
  if (producer == producers_.end() || producer->id != batch.producer_id()) {
    // An unknown producer may start anywhere, since its earlier state may have expired.
    if (has.producer_epoch_bump || batch.base_sequence() == 0) return {};
    return {
        has.unknown_producer_error ? ErrorCode::unknown_producer_id : ErrorCode::out_of_order_sequence_number,
        {}};
  }
  if (batch.producer_epoch() < producer->epoch) return {ErrorCode::invalid_producer_epoch, {}};

  std::int32_t expected = 0;
  if (batch.producer_epoch() == producer->epoch) {
    for (const Batch& known : producer->batches) {
      if (known.last_sequence == batch.last_sequence() && known.offset_delta == batch.last_offset_delta() &&
          (has.five_batches_remembered || &known == &producer->batches.back())) {
        return {ErrorCode::none, known};
      }
    }
    expected = advance_sequence(producer->batches.back().last_sequence, 1);
  }
  return {batch.base_sequence() == expected ? ErrorCode::none : ErrorCode::out_of_order_sequence_number, {}};
}

void ProducerTable::apply(BatchView batch) {
  if (!batch.has_producer_id() || batch.is_control()) return;
  record(batch.producer_id(), batch.producer_epoch(),
         {batch.last_sequence(), batch.last_offset_delta(), batch.last_offset(), batch.max_timestamp()});
}

void ProducerTable::record(ProducerId id, ProducerEpoch epoch, const Batch& batch) {
  auto producer = std::ranges::lower_bound(producers_, id, {}, &Producer::id);
  if (producer == producers_.end() || producer->id != id)
    producer = producers_.insert(producer, {id, epoch, {}});
  auto& batches = producer->batches;
  if (producer->epoch != epoch) batches.clear();
  producer->epoch = epoch;
  if (batches.size() == batches.capacity()) batches.erase(batches.begin());
  batches.push_back(batch);
}

void ProducerTable::remove_last_seen_by(Timestamp time) {
  std::erase_if(producers_,
                [&](const Producer& producer) { return producer.batches.back().timestamp <= time; });
}

void ProducerTable::remove_last_stored_below(Offset offset) {
  std::erase_if(producers_,
                [&](const Producer& producer) { return producer.batches.back().last_offset < offset; });
}

sim::Bytes ProducerTable::encode() const {
  std::vector<producer_snapshot::Entry> entries;
  entries.reserve(producers_.size());
  for (const Producer& producer : producers_) {
    const Batch& last = producer.batches.back();
    entries.push_back({producer.id, producer.epoch, last.last_sequence, last.last_offset, last.offset_delta,
                       last.timestamp});
  }
  return producer_snapshot::encode(entries);
}

std::optional<ProducerTable> ProducerTable::decode(const sim::Bytes& snapshot) {
  const auto entries = producer_snapshot::decode(snapshot.text());
  if (!entries) return std::nullopt;
  ProducerTable table;
  for (const producer_snapshot::Entry& entry : *entries) {
    table.record(entry.id, entry.epoch,
                 {entry.last_sequence, entry.offset_delta, entry.last_offset, entry.timestamp});
  }
  return table;
}

}  // namespace ksim
