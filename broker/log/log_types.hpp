#pragma once

#include <cstdint>

#include "broker/protocol/errors.hpp"
#include "broker/protocol/ids.hpp"
#include "sim/kernel/bytes.hpp"

namespace ksim {

// An offset and where it is stored: Kafka's LogOffsetMetadata.
struct LogPosition {
  Offset offset;
  Offset segment_base;  // -1 if only the offset is known.
  std::int64_t byte = -1;

  bool offset_only() const { return !segment_base.valid(); }
  bool on_same_segment(const LogPosition& other) const {
    return !offset_only() && segment_base == other.segment_base;
  }
  bool on_older_segment(const LogPosition& other) const {
    return !offset_only() && !other.offset_only() && segment_base < other.segment_base;
  }
  // Only for positions on the same segment.
  std::int64_t bytes_after(const LogPosition& earlier) const { return byte - earlier.byte; }
};

// Clients' batches are checked for sequence, and may be neither control batches nor based at an
// offset other than 0. Batches that the server itself made skip those checks.
enum class AppendOrigin { client, server };

struct AppendResult {
  ErrorCode error = ErrorCode::none;
  // The offsets of a duplicate are those of its first copy. Both are -1 if there was nothing to append.
  Offset first_offset;
  Offset last_offset;
  // For the produce response: -1 with CreateTime, but a duplicate reports its stored timestamp.
  Timestamp log_append_time = -1;
  LeaderEpoch last_leader_epoch;
  std::int64_t bytes = 0;  // Written to the log.
  bool duplicate = false;
};

enum class ReadLimit { log_end, high_watermark };

struct ReadResult {
  // offset_out_of_range, or corrupt_message if the stored batches cannot be told apart.
  ErrorCode error = ErrorCode::none;
  // Of the batch that holds the requested offset, or of the end of the log.
  LogPosition position;
  // One whole batch a slice, all from one segment.
  sim::ByteChain records;
  std::int64_t bytes = 0;
};

struct EpochEnd {
  LeaderEpoch epoch;
  Offset end_offset;
  bool operator==(const EpochEnd&) const = default;
};

struct TimestampedOffset {
  Timestamp timestamp = -1;
  Offset offset;
  LeaderEpoch leader_epoch;  // -1 if unknown.
  bool operator==(const TimestampedOffset&) const = default;
};

// What a log directory's checkpoints say about one log.
struct RecoveryHints {
  Offset log_start{0};
  Offset recovery_point{0};
  Offset high_watermark{0};
  bool clean_shutdown = false;
};

}  // namespace ksim
