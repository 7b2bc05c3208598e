#include "broker/protocol/records/legacy_message.hpp"

#include <isa-l/crc.h>
#include <xxhash.h>

namespace ksim {
namespace {

namespace legacy_layout {
constexpr size_t crc = 12;  // Covers all that follows it.
constexpr size_t attributes = 17;
constexpr size_t timestamp = 18;
}  // namespace legacy_layout

bool take_sized(std::string_view& from, NullableBytes& bytes) {
  if (from.size() < sizeof(int32_t)) return false;
  const auto size = load_big_endian<int32_t>(from.data());
  from.remove_prefix(sizeof size);
  bytes.reset();
  if (size < 0) return true;
  if (static_cast<size_t>(size) > from.size()) return false;
  bytes = from.substr(0, size);
  from.remove_prefix(size);
  return true;
}

bool read_key_and_value(const LegacyMessage& message, RecordView& record) {
  std::string_view from = message.key_and_value;
  return take_sized(from, record.key) && take_sized(from, record.value) && from.empty();
}

// In v0, Kafka's checksum of the LZ4 frame descriptor wrongly covers the magic number too. Other clients
// wrote the right one, so Kafka accepts any.
std::string with_mended_lz4_header(std::string_view packed) {
  constexpr size_t descriptor = 4;
  constexpr int content_size_flag = 0x08;
  std::string frame(packed);
  if (frame.size() <= descriptor) return frame;
  const size_t size = (frame[descriptor] & content_size_flag) != 0 ? 10 : 2;
  if (frame.size() > descriptor + size) {
    frame[descriptor + size] = static_cast<char>(XXH32(&frame[descriptor], size, 0) >> 8);
  }
  return frame;
}

}  // namespace

std::optional<LegacyMessage> LegacyMessage::parse(std::string_view bytes) {
  if (bytes.size() < smallest_size) return std::nullopt;
  LegacyMessage message;
  message.magic = load_big_endian<int8_t>(&bytes[batch_layout::magic]);
  if (message.magic != 0 && message.magic != 1) return std::nullopt;
  const size_t timestamp_size = message.magic == 1 ? sizeof(Timestamp) : 0;
  const size_t size = batch_prefix_size + load_big_endian<uint32_t>(&bytes[batch_layout::length]);
  if (size < smallest_size + timestamp_size || size > bytes.size()) return std::nullopt;

  const auto attributes = load_big_endian<uint8_t>(&bytes[legacy_layout::attributes]);
  message.bytes = bytes.substr(0, size);
  message.offset = Offset{load_big_endian<int64_t>(bytes.data())};
  message.stored_crc = load_big_endian<uint32_t>(&bytes[legacy_layout::crc]);
  message.compression = static_cast<Compression>(attributes & batch_layout::compression_bits);
  if (message.magic == 1) {
    message.has_log_append_time = (attributes & batch_layout::log_append_time_bit) != 0;
    message.timestamp = load_big_endian<Timestamp>(&bytes[legacy_layout::timestamp]);
  }
  message.key_and_value = message.bytes.substr(legacy_layout::timestamp + timestamp_size);
  return message;
}

bool LegacyMessage::has_valid_crc() const {
  const std::string_view covered = bytes.substr(batch_layout::magic);
  return stored_crc == crc32_gzip_refl(0, reinterpret_cast<const uint8_t*>(covered.data()), covered.size());
}

LegacyRecordReader::LegacyRecordReader(const LegacyMessage& message)
    : outer_(message), base_offset_(message.offset) {
  if (message.compression == Compression::none) {
    count_ = 1;
    rest_ = message.bytes;
    return;
  }
  error_ = unwrap();
  if (error_ == BatchError::none) error_ = survey();
}

BatchError LegacyRecordReader::unwrap() {
  if (outer_.compression == Compression::zstd) return BatchError::unknown_compression;  // It came after v2.
  RecordView wrapper;
  if (!read_key_and_value(outer_, wrapper) || !wrapper.value) return BatchError::bad_record;
  if (outer_.magic == 0 && outer_.compression == Compression::lz4) {
    return decompress(outer_.compression, with_mended_lz4_header(*wrapper.value), inflated_);
  }
  return decompress(outer_.compression, *wrapper.value, inflated_);
}

// Only the last inner message tells what the relative offsets are relative to.
BatchError LegacyRecordReader::survey() {
  Offset first;
  Offset last;
  int32_t count = 0;
  for (std::string_view rest = inflated_; count == 0 || !rest.empty(); ++count) {
    const auto inner = LegacyMessage::parse(rest);
    if (!inner || inner->compression != Compression::none || inner->offset.value < 0) {
      return BatchError::bad_record;
    }
    if (count == 0) first = inner->offset;
    last = inner->offset;
    rest.remove_prefix(inner->bytes.size());
  }
  // Some clients leave a wrapper's offset at 0, and Kafka then takes the inner ones as they are.
  if (outer_.magic == 1 && outer_.offset.value != 0) {
    if (outer_.offset < last) return BatchError::bad_record;
    offset_shift_ = outer_.offset.value - last.value;
  }
  base_offset_ = Offset{wrapping_add(first.value, offset_shift_)};
  count_ = count;
  rest_ = inflated_;
  return BatchError::none;
}

bool LegacyRecordReader::next(RecordView& record) {
  const auto message = LegacyMessage::parse(rest_);
  if (!message) return false;
  if (!read_key_and_value(*message, record)) {
    error_ = BatchError::bad_record;
    return false;
  }
  rest_.remove_prefix(message->bytes.size());
  if (outer_.compression != Compression::none && !message->has_valid_crc()) error_ = BatchError::bad_crc;
  record.offset = Offset{wrapping_add(message->offset.value, offset_shift_)};
  record.timestamp = outer_.has_log_append_time ? outer_.timestamp : message->timestamp;
  record.header_count = 0;
  record.header_bytes = {};
  return true;
}

}  // namespace ksim
