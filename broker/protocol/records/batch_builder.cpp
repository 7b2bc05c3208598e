#include "broker/protocol/records/batch_builder.hpp"

namespace ksim {

void BatchBuilder::grow(size_t needed) { buffer_.resize(std::max(needed, 2 * buffer_.size())); }

sim::MutableBytes BatchBuilder::build_mutable(ProducerStamp producer) const {
  KSIM_ASSERT(count_ > 0);
  const std::string_view records(buffer_.data(), used_);
  if (options_.compression == Compression::none) return wrap(records, producer);
  return wrap(compress(options_.compression, records), producer);
}

uint16_t BatchBuilder::attributes() const {
  auto bits = static_cast<uint16_t>(options_.compression);
  if (options_.transactional) bits |= batch_layout::transactional_bit;
  if (options_.control) bits |= batch_layout::control_bit;
  return bits;
}

sim::MutableBytes BatchBuilder::wrap(std::string_view records, ProducerStamp producer) const {
  const size_t size = batch_header_size + records.size();
  KSIM_ASSERT(size <= size_t{std::numeric_limits<int32_t>::max()});
  sim::MutableBytes bytes(size);
  char* const data = reinterpret_cast<char*>(bytes.data());
  store_big_endian(data + batch_layout::base_offset, options_.base_offset.value);
  store_big_endian(data + batch_layout::length, static_cast<int32_t>(size - batch_prefix_size));
  store_big_endian(data + batch_layout::leader_epoch, options_.leader_epoch.value);
  store_big_endian(data + batch_layout::magic, batch_layout::magic_value);
  store_big_endian(data + batch_layout::attributes, attributes());
  store_big_endian(data + batch_layout::last_offset_delta, count_ - 1);
  store_big_endian(data + batch_layout::base_timestamp, base_timestamp_);
  store_big_endian(data + batch_layout::max_timestamp, max_timestamp_);
  store_big_endian(data + batch_layout::record_count, count_);
  std::memcpy(data + batch_layout::records, records.data(), records.size());
  MutableBatch(bytes).set_producer(producer);  // Last, because it also writes the checksum.
  return bytes;
}

}  // namespace ksim
