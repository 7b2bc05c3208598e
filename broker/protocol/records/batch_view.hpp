#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <optional>
#include <string_view>

#include "broker/protocol/ids.hpp"
#include "broker/protocol/primitives.hpp"
#include "broker/protocol/records/batch_error.hpp"
#include "broker/protocol/records/batch_layout.hpp"
#include "broker/protocol/records/compression.hpp"
#include "sim/kernel/assert.hpp"
#include "sim/kernel/bytes.hpp"

namespace ksim {

inline constexpr size_t batch_header_size = batch_layout::records;
inline constexpr size_t batch_prefix_size = batch_layout::leader_epoch;  // The base offset and the length.
inline constexpr int32_t no_sequence = -1;
inline constexpr Timestamp no_timestamp = -1;

// Sequence numbers wrap from the largest int32 to 0.
constexpr int32_t advance_sequence(int32_t sequence, int32_t count) {
  return static_cast<int32_t>((int64_t{sequence} + count) & std::numeric_limits<int32_t>::max());
}

// Any run of bytes, such as sim::Bytes, as characters.
std::string_view as_chars(const auto& bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

uint32_t crc32c(std::string_view bytes);

// One v2 record batch, in bytes that must outlive the view. Its frame is known to be whole; its checksum and
// records are examined only on request (has_valid_crc, RecordReader).
class BatchView {
 public:
  // Whether `bytes` starts with the whole frame of a v2 batch.
  static BatchError check_frame(std::string_view bytes) {
    if (bytes.size() <= batch_layout::magic) return BatchError::truncated;
    const int64_t size = int64_t{batch_prefix_size} + load_big_endian<int32_t>(&bytes[batch_layout::length]);
    if (size <= int64_t{batch_layout::magic}) return BatchError::bad_length;
    if (bytes[batch_layout::magic] != batch_layout::magic_value) return BatchError::unsupported_magic;
    if (size < int64_t{batch_header_size}) return BatchError::bad_length;
    return static_cast<size_t>(size) <= bytes.size() ? BatchError::none : BatchError::truncated;
  }

  // The first batch of `bytes`, if its frame is whole.
  static std::optional<BatchView> parse(std::string_view bytes) {
    if (check_frame(bytes) != BatchError::none) return std::nullopt;
    return BatchView(bytes.data());
  }

  // The first batch of bytes that the caller knows to start with one.
  explicit BatchView(std::string_view bytes) : data_(bytes.data()) {
    KSIM_ASSERT(check_frame(bytes) == BatchError::none);
  }
  explicit BatchView(const sim::Bytes& bytes) : BatchView(as_chars(bytes)) {}

  size_t size() const { return batch_prefix_size + at<uint32_t>(batch_layout::length); }
  std::string_view bytes() const { return {data_, size()}; }
  // Everything after the header; compressed, if the batch is.
  std::string_view record_bytes() const { return {data_ + batch_header_size, size() - batch_header_size}; }
  // Shares this batch's part of `owner`, the buffer in which it was found.
  sim::Bytes slice_of(const sim::Bytes& owner) const {
    return owner.slice(static_cast<size_t>(data_ - as_chars(owner).data()), size());
  }

  Offset base_offset() const { return Offset{at<int64_t>(batch_layout::base_offset)}; }
  int32_t last_offset_delta() const { return at<int32_t>(batch_layout::last_offset_delta); }
  Offset last_offset() const { return Offset{wrapping_add(base_offset().value, last_offset_delta())}; }
  Offset next_offset() const { return Offset{wrapping_add(last_offset().value, 1)}; }
  int32_t record_count() const { return at<int32_t>(batch_layout::record_count); }
  LeaderEpoch leader_epoch() const { return LeaderEpoch{at<int32_t>(batch_layout::leader_epoch)}; }

  Timestamp base_timestamp() const { return at<int64_t>(batch_layout::base_timestamp); }
  Timestamp max_timestamp() const { return at<int64_t>(batch_layout::max_timestamp); }

  uint16_t attributes() const { return at<uint16_t>(batch_layout::attributes); }
  // In damaged bytes this may be none of the named codecs.
  Compression compression() const {
    return static_cast<Compression>(attributes() & batch_layout::compression_bits);
  }
  bool has_log_append_time() const { return (attributes() & batch_layout::log_append_time_bit) != 0; }
  bool is_transactional() const { return (attributes() & batch_layout::transactional_bit) != 0; }
  bool is_control() const { return (attributes() & batch_layout::control_bit) != 0; }
  bool has_delete_horizon() const { return (attributes() & batch_layout::delete_horizon_bit) != 0; }

  ProducerId producer_id() const { return ProducerId{at<int64_t>(batch_layout::producer_id)}; }
  bool has_producer_id() const { return producer_id().value >= 0; }
  ProducerEpoch producer_epoch() const { return ProducerEpoch{at<int16_t>(batch_layout::producer_epoch)}; }
  int32_t base_sequence() const { return at<int32_t>(batch_layout::base_sequence); }
  int32_t last_sequence() const {
    const int32_t base = base_sequence();
    return base == no_sequence ? no_sequence : advance_sequence(base, last_offset_delta());
  }

  uint32_t stored_crc() const { return at<uint32_t>(batch_layout::crc); }
  uint32_t computed_crc() const { return crc32c(bytes().substr(batch_layout::attributes)); }
  bool has_valid_crc() const { return stored_crc() == computed_crc(); }

 private:
  friend class Batches;
  friend class MutableBatch;

  explicit BatchView(const char* checked) : data_(checked) {}

  template <class T>
  T at(size_t position) const {
    return load_big_endian<T>(data_ + position);
  }

  const char* data_;
};

// The batches in a buffer, up to the first whose frame is not whole. A single pass:
//
//   Batches batches(bytes);
//   for (BatchView batch : batches) ...
//   if (batches.error() != BatchError::none) ...  // The damage is at batches.position().
class Batches {
 public:
  explicit Batches(std::string_view bytes) : rest_(bytes), total_(bytes.size()) {}
  explicit Batches(const sim::Bytes& bytes) : Batches(as_chars(bytes)) {}

  struct Iterator {
    Batches* owner;

    BatchView operator*() const { return BatchView(owner->rest_.data()); }
    void operator++() { owner->rest_.remove_prefix((**this).size()); }
    bool operator==(std::default_sentinel_t) const {
      return BatchView::check_frame(owner->rest_) != BatchError::none;
    }
  };
  Iterator begin() { return {this}; }
  static std::default_sentinel_t end() { return {}; }

  // Where the current batch starts; after the loop, where the whole batches end.
  size_t position() const { return total_ - rest_.size(); }
  BatchError error() const { return rest_.empty() ? BatchError::none : BatchView::check_frame(rest_); }

 private:
  std::string_view rest_;
  size_t total_;
};

// Calls visit(BatchView, const sim::Bytes& owner) for each batch, and stops at the first broken frame.
// No batch may span two slices.
BatchError for_each_batch(const sim::ByteChain& chain, auto&& visit) {
  for (const sim::Bytes& slice : chain) {
    Batches batches(slice);
    for (const BatchView batch : batches) visit(batch, slice);
    if (batches.error() != BatchError::none) return batches.error();
  }
  return BatchError::none;
}

}  // namespace ksim
