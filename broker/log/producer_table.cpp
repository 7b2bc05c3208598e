#include "broker/log/producer_table.hpp"

#include <algorithm>

namespace ksim {
namespace {

// A snapshot is a version, a checksum of the rest, a count, and that many entries.
constexpr std::int16_t snapshot_version = 1;
constexpr std::size_t crc_position = 2;
constexpr std::size_t checked_position = 6;
constexpr std::size_t header_size = 10;
constexpr std::size_t entry_size = 46;

template <class T>
void put(std::uint8_t*& to, T value) {
  store_big_endian(to, value);
  to += sizeof value;
}

template <class T>
T take(const std::uint8_t*& from) {
  from += sizeof(T);
  return load_big_endian<T>(from - sizeof(T));
}

}  // namespace

ProducerTable::Verdict ProducerTable::check(BatchView batch) const {
  const auto producer = std::ranges::lower_bound(producers_, batch.producer_id(), {}, &Producer::id);
  // An unknown producer may start anywhere, since its earlier state may have expired.
  if (producer == producers_.end() || producer->id != batch.producer_id()) return {};
  if (batch.producer_epoch() < producer->epoch) return {ErrorCode::invalid_producer_epoch, {}};

  std::int32_t expected = 0;
  if (batch.producer_epoch() == producer->epoch) {
    for (const Batch& known : producer->batches) {
      if (known.last_sequence == batch.last_sequence() && known.offset_delta == batch.last_offset_delta()) {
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

sim::Bytes ProducerTable::encode() const {
  sim::MutableBytes snapshot(header_size + producers_.size() * entry_size);
  std::uint8_t* to = snapshot.data();
  put(to, snapshot_version);
  put(to, std::uint32_t{0});
  put(to, static_cast<std::uint32_t>(producers_.size()));
  for (const Producer& producer : producers_) {
    const Batch& last = producer.batches.back();
    put(to, producer.id.value);
    put(to, producer.epoch.value);
    put(to, last.last_sequence);
    put(to, last.last_offset.value);
    put(to, last.offset_delta);
    put(to, last.timestamp);
    put(to, std::int32_t{-1});  // No transaction coordinator's epoch.
    put(to, std::int64_t{-1});  // No open transaction.
  }
  store_big_endian(snapshot.data() + crc_position, crc32c(as_chars(snapshot).substr(checked_position)));
  return snapshot.freeze();
}

std::optional<ProducerTable> ProducerTable::decode(const sim::Bytes& snapshot) {
  if (snapshot.size() < header_size) return std::nullopt;
  const std::uint8_t* from = snapshot.data();
  if (take<std::int16_t>(from) != snapshot_version) return std::nullopt;
  if (take<std::uint32_t>(from) != crc32c(snapshot.text().substr(checked_position))) return std::nullopt;
  const std::size_t count = take<std::uint32_t>(from);
  if (snapshot.size() != header_size + count * entry_size) return std::nullopt;

  ProducerTable table;
  for (std::size_t i = 0; i < count; ++i) {
    from = snapshot.data() + header_size + i * entry_size;
    const ProducerId id{take<std::int64_t>(from)};
    const ProducerEpoch epoch{take<std::int16_t>(from)};
    Batch last{};
    last.last_sequence = take<std::int32_t>(from);
    last.last_offset = Offset{take<std::int64_t>(from)};
    last.offset_delta = take<std::int32_t>(from);
    last.timestamp = take<std::int64_t>(from);
    table.record(id, epoch, last);
  }
  return table;
}

}  // namespace ksim
