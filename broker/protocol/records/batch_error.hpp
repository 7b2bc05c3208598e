#pragma once

#include <cstdint>
#include <string_view>

namespace ksim {

enum class BatchError : uint8_t {
  none,
  truncated,
  bad_length,
  unsupported_magic,
  bad_crc,
  unknown_compression,
  bad_compression,
  too_large,
  bad_record,
  wrong_record_count,
};

constexpr std::string_view explain(BatchError error) {
  switch (error) {
    case BatchError::none: break;
    case BatchError::truncated: return "the bytes end inside a batch";
    case BatchError::bad_length: return "the batch's length is too small for its header";
    case BatchError::unsupported_magic: return "the batch is not in message format v2";
    case BatchError::bad_crc: return "the batch's checksum does not match its contents";
    case BatchError::unknown_compression: return "the batch names an unknown compression codec";
    case BatchError::bad_compression: return "the batch's records cannot be decompressed";
    case BatchError::too_large: return "the batch's records decompress to more than the limit";
    case BatchError::bad_record: return "a record is malformed";
    case BatchError::wrong_record_count: return "the batch's record count does not match its records";
  }
  return "no error";
}

}  // namespace ksim
