#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <span>
#include <vector>

#include "broker/protocol/primitives.hpp"
#include "broker/protocol/records/mutable_batch.hpp"
#include "broker/protocol/records/record_reader.hpp"

namespace ksim {

struct BatchOptions {
  size_t size_limit = std::numeric_limits<int32_t>::max();  // For has_room_for() and is_full() only.
  Compression compression = Compression::none;
  float estimated_compression_ratio = 1;
  Offset base_offset{0};
  LeaderEpoch leader_epoch;
  bool transactional = false;
  bool control = false;
};

// Collects records with consecutive offsets and create times, and turns them into one v2 batch. It writes to
// a buffer that grows with the records and survives reset(), so a reused builder allocates only its batches.
class BatchBuilder {
 public:
  using Headers = std::span<const RecordHeader>;

  explicit BatchBuilder(const BatchOptions& options = {}) : options_(options) {}

  void reset(const BatchOptions& options) {
    options_ = options;
    reset();
  }
  void reset() {
    used_ = 0;
    count_ = 0;
    base_timestamp_ = max_timestamp_ = no_timestamp;
  }

  [[gnu::flatten]] void append(Timestamp timestamp, NullableBytes key, NullableBytes value,
                               Headers headers = {}) {
    write(body_size(timestamp, key, value, headers), timestamp, key, value, headers);
  }

  // Appends only if has_room_for() holds.
  [[gnu::flatten]] bool try_append(Timestamp timestamp, NullableBytes key, NullableBytes value,
                                   Headers headers = {}) {
    const size_t body = body_size(timestamp, key, value, headers);
    if (!fits(body)) return false;
    write(body, timestamp, key, value, headers);
    return true;
  }

  // The estimates are those of Kafka's producer, in which the first record always fits.
  bool has_room_for(Timestamp timestamp, NullableBytes key, NullableBytes value, Headers headers = {}) const {
    return fits(body_size(timestamp, key, value, headers));
  }
  bool is_full() const { return count_ > 0 && estimated_size() >= options_.size_limit; }
  size_t estimated_size() const {
    if (options_.compression == Compression::none) return batch_header_size + used_;
    const float expected = static_cast<float>(used_) * options_.estimated_compression_ratio;
    return batch_header_size + static_cast<size_t>(expected * compression_margin);
  }
  // The most that a batch of this one record can take, uncompressed.
  static size_t size_upper_bound(NullableBytes key, NullableBytes value, Headers headers = {}) {
    return batch_header_size + max_record_overhead + content_size(key, value, headers);
  }

  bool empty() const { return count_ == 0; }
  int32_t record_count() const { return count_; }
  size_t uncompressed_record_bytes() const { return used_; }

  // The batch, in a buffer of exactly its size. The builder keeps its records, and must have at least one.
  sim::MutableBytes build_mutable(ProducerStamp producer = {}) const;
  sim::Bytes build(ProducerStamp producer = {}) const { return build_mutable(producer).freeze(); }

 private:
  static constexpr size_t max_record_overhead = 21;
  static constexpr float compression_margin = 1.05F;

  static size_t size_of(size_t number) { return varint_size(static_cast<int64_t>(number)); }
  static size_t size_of(NullableBytes bytes) { return bytes ? size_of(bytes->size()) + bytes->size() : 1; }
  static size_t content_size(NullableBytes key, NullableBytes value, Headers headers) {
    size_t size = size_of(key) + size_of(value) + size_of(headers.size());
    for (const RecordHeader& header : headers) size += size_of(header.key) + size_of(header.value);
    return size;
  }

  static char* put(char* to, size_t number) { return write_varint(to, static_cast<int64_t>(number)); }
  static char* put(char* to, NullableBytes bytes) {
    if (!bytes) return write_varint(to, -1);
    return std::copy_n(bytes->data(), bytes->size(), put(to, bytes->size()));
  }

  int64_t delta_of(Timestamp timestamp) const { return count_ == 0 ? 0 : timestamp - base_timestamp_; }

  size_t body_size(Timestamp timestamp, NullableBytes key, NullableBytes value, Headers headers) const {
    return 1 + varint_size(delta_of(timestamp)) + varint_size(count_) + content_size(key, value, headers);
  }

  bool fits(size_t body) const {
    return count_ == 0 || estimated_size() + size_of(body) + body <= options_.size_limit;
  }

  void write(size_t body, Timestamp timestamp, NullableBytes key, NullableBytes value, Headers headers) {
    const size_t needed = used_ + max_varint_size + body;
    if (needed > buffer_.size()) grow(needed);
    char* to = put(buffer_.data() + used_, body);
    *to++ = 0;  // Attributes.
    to = write_varint(to, delta_of(timestamp));
    to = write_varint(to, count_);
    to = put(put(to, key), value);
    to = put(to, headers.size());
    for (const RecordHeader& header : headers) to = put(put(to, header.key), header.value);
    used_ = static_cast<size_t>(to - buffer_.data());
    if (count_++ == 0) base_timestamp_ = timestamp;
    max_timestamp_ = std::max(max_timestamp_, timestamp);
  }

  void grow(size_t needed);
  uint16_t attributes() const;
  sim::MutableBytes wrap(std::string_view records, ProducerStamp producer) const;

  BatchOptions options_;
  std::vector<char> buffer_;
  size_t used_ = 0;
  int32_t count_ = 0;
  Timestamp base_timestamp_ = no_timestamp;
  Timestamp max_timestamp_ = no_timestamp;
};

}  // namespace ksim
