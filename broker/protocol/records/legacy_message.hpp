#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "broker/protocol/records/record_reader.hpp"

// Message formats v0 and v1, which Kafka wrote before 0.11 and still reads. They keep the offset, length and
// magic byte where v2 does. A message is one record or, if compressed, a wrapper whose value is more
// messages.
namespace ksim {

// Points into bytes that must outlive it.
struct LegacyMessage {
  static constexpr size_t smallest_size = 26;

  // The first message of `bytes`, if its frame is whole and has room for the fields of its format.
  static std::optional<LegacyMessage> parse(std::string_view bytes);

  bool has_valid_crc() const;

  std::string_view bytes;
  Offset offset;  // A wrapper has that of its last record.
  uint32_t stored_crc = 0;
  int8_t magic = 0;
  Compression compression = Compression::none;
  bool has_log_append_time = false;
  Timestamp timestamp = no_timestamp;  // v0 has none.
  std::string_view key_and_value;
};

// The records of one message, up to the first that is malformed.
class LegacyRecordReader {
 public:
  explicit LegacyRecordReader(const LegacyMessage& message);
  LegacyRecordReader(const LegacyRecordReader&) = delete;
  LegacyRecordReader& operator=(const LegacyRecordReader&) = delete;

  // A wrapper's header has neither. If it cannot be unwrapped, they are its own offset and 0.
  Offset base_offset() const { return base_offset_; }
  int32_t record_count() const { return count_; }

  // False after the last record, or at an error.
  bool next(RecordView& record);
  BatchError error() const { return error_; }

 private:
  BatchError unwrap();
  BatchError survey();

  LegacyMessage outer_;
  Offset base_offset_;
  int32_t count_ = 0;
  int64_t offset_shift_ = 0;  // Offsets inside a v1 wrapper are relative.
  std::string inflated_;
  std::string_view rest_;
  BatchError error_ = BatchError::none;
};

}  // namespace ksim
