#pragma once

#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/protocol/primitives.hpp"
#include "broker/protocol/records/batch_view.hpp"

namespace ksim {

// Kafka tells a null key or value from an empty one.
using NullableBytes = std::optional<std::string_view>;

struct RecordHeader {
  std::string_view key;
  NullableBytes value;

  bool operator==(const RecordHeader&) const = default;
};

// Points into its batch or, if that is compressed, into the RecordReader.
struct RecordView {
  Offset offset;
  Timestamp timestamp = no_timestamp;  // The batch's log append time, if it has one.
  NullableBytes key;
  NullableBytes value;
  int32_t header_count = 0;
  std::string_view header_bytes;

  std::vector<RecordHeader> headers() const;
};

// The records of one batch, up to the first that is malformed. A single pass:
//
//   RecordReader records(batch);
//   for (const RecordView& record : records) ...
//   if (records.error() != BatchError::none) ...
class RecordReader {
 public:
  explicit RecordReader(BatchView batch)
      : base_offset_(batch.base_offset().value),
        base_timestamp_(batch.has_log_append_time() ? batch.max_timestamp() : batch.base_timestamp()),
        timestamp_delta_mask_(batch.has_log_append_time() ? 0 : -1),
        remaining_(batch.record_count()) {
    const std::string_view bytes =
        batch.compression() == Compression::none ? batch.record_bytes() : inflate(batch);
    next_ = bytes.data();
    end_ = next_ + bytes.size();
  }
  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;

  // False after the last record, or at an error.
  [[gnu::always_inline]] bool next(RecordView& record) {
    if (remaining_ <= 0 || next_ == end_) {
      return stop(remaining_ == 0 && next_ == end_ ? BatchError::none : BatchError::wrong_record_count);
    }
    --remaining_;
    return parse(record) || stop(BatchError::bad_record);
  }

  BatchError error() const { return error_; }

  struct Iterator {
    RecordReader* reader;
    RecordView record;
    bool valid;

    const RecordView& operator*() const { return record; }
    [[gnu::always_inline]] void operator++() { valid = reader->next(record); }
    bool operator==(std::default_sentinel_t) const { return !valid; }
  };
  [[gnu::always_inline]] Iterator begin() {
    Iterator first{this, {}, false};
    ++first;
    return first;
  }
  static std::default_sentinel_t end() { return {}; }

 private:
  friend struct RecordView;

  [[gnu::always_inline]] static bool read_bytes(const char*& from, const char* end, NullableBytes& bytes) {
    int64_t size = 0;
    if (!read_varint(from, end, size) || size > end - from) return false;
    if (size < 0) {
      bytes.reset();
    } else {
      bytes.emplace(from, static_cast<size_t>(size));
      from += size;
    }
    return true;
  }
  static bool read_header(const char*& from, const char* end, RecordHeader& header);
  static bool are_headers(const char* from, const char* end, int64_t count);

  [[gnu::always_inline]] bool parse(RecordView& record) {
    const char* from = next_;
    int64_t size = 0;
    if (!read_varint(from, end_, size) || size < 1 || size > end_ - from) return false;
    const char* const end = next_ = from + size;
    ++from;  // A record's attributes are unused.
    int64_t timestamp_delta = 0;
    int64_t offset_delta = 0;
    int64_t header_count = 0;
    if (!read_varint(from, end, timestamp_delta) || !read_varint(from, end, offset_delta) ||
        !read_bytes(from, end, record.key) || !read_bytes(from, end, record.value) ||
        !read_varint(from, end, header_count)) {
      return false;
    }
    record.offset = Offset{wrapping_add(base_offset_, offset_delta)};
    record.timestamp = wrapping_add(base_timestamp_, timestamp_delta & timestamp_delta_mask_);
    record.header_count = static_cast<int32_t>(header_count);
    record.header_bytes = {from, static_cast<size_t>(end - from)};
    return header_count == 0 ? from == end : are_headers(from, end, header_count);
  }

  bool stop(BatchError error) {
    if (error_ == BatchError::none) error_ = error;
    remaining_ = 0;
    next_ = end_;
    return false;
  }

  std::string_view inflate(BatchView batch);

  const char* next_ = nullptr;
  const char* end_ = nullptr;
  int64_t base_offset_;
  Timestamp base_timestamp_;
  int64_t timestamp_delta_mask_;  // Zero under log append time, which all records share.
  int32_t remaining_;
  BatchError error_ = BatchError::none;
  std::string inflated_;
};

// Examines the checksum and every record.
BatchError verify(BatchView batch);

}  // namespace ksim
