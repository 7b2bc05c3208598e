#pragma once

#include <cstddef>
#include <cstdint>

#include "broker/protocol/records/batch_view.hpp"

namespace ksim {

// What makes a batch idempotent. The default is a producer without idempotence.
struct ProducerStamp {
  ProducerId id;
  ProducerEpoch epoch;
  int32_t base_sequence = no_sequence;
};

// Rewrites the header of a batch in place, and keeps its checksum right.
class MutableBatch {
 public:
  // A whole batch must start at `position`.
  explicit MutableBatch(sim::MutableBytes& bytes, size_t position = 0)
      : data_(reinterpret_cast<char*>(bytes.data()) + position) {
    KSIM_ASSERT(BatchView::check_frame(as_chars(bytes).substr(position)) == BatchError::none);
  }

  BatchView view() const { return BatchView(static_cast<const char*>(data_)); }

  // These two are outside the checksum, and so cost nothing.
  void set_base_offset(Offset offset) { store_big_endian(data_ + batch_layout::base_offset, offset.value); }
  void set_leader_epoch(LeaderEpoch epoch) {
    store_big_endian(data_ + batch_layout::leader_epoch, epoch.value);
  }

  void set_log_append_time(Timestamp time);
  // Marks the batch as having create times, of which `time` is the latest.
  void set_max_create_time(Timestamp time);
  void set_producer(ProducerStamp producer);
  void update_crc() { store_big_endian(data_ + batch_layout::crc, view().computed_crc()); }

 private:
  void set_max_timestamp(Timestamp time, uint16_t attributes);

  char* data_;
};

// A copy of `batch` under a new producer id, epoch or sequence, for a retry.
sim::Bytes with_producer(BatchView batch, ProducerStamp producer);

}  // namespace ksim
