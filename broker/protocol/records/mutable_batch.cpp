#include "broker/protocol/records/mutable_batch.hpp"

#include <cstring>
#include <utility>

namespace ksim {

void MutableBatch::set_log_append_time(Timestamp time) {
  set_max_timestamp(time, view().attributes() | batch_layout::log_append_time_bit);
}

void MutableBatch::set_max_create_time(Timestamp time) {
  set_max_timestamp(time, static_cast<uint16_t>(view().attributes() & ~batch_layout::log_append_time_bit));
}

void MutableBatch::set_max_timestamp(Timestamp time, uint16_t attributes) {
  if (view().max_timestamp() == time && view().attributes() == attributes) return;
  store_big_endian(data_ + batch_layout::attributes, attributes);
  store_big_endian(data_ + batch_layout::max_timestamp, time);
  update_crc();
}

void MutableBatch::set_producer(ProducerStamp producer) {
  store_big_endian(data_ + batch_layout::producer_id, producer.id.value);
  store_big_endian(data_ + batch_layout::producer_epoch, producer.epoch.value);
  store_big_endian(data_ + batch_layout::base_sequence, producer.base_sequence);
  update_crc();
}

sim::Bytes with_producer(BatchView batch, ProducerStamp producer) {
  sim::MutableBytes copy(batch.size());
  std::memcpy(copy.data(), batch.bytes().data(), batch.size());
  MutableBatch(copy).set_producer(producer);
  return std::move(copy).freeze();
}

}  // namespace ksim
