#pragma once

// What happens to one replica's log. The stamp's host says whose it is.

#include <cstdint>
#include <span>

#include "broker/protocol/ids.hpp"
#include "sim/kernel/bytes.hpp"
#include "sim/trace/event.hpp"

namespace ksim {

/// Offsets from `begin` up to, but not including, `end`.
struct OffsetGap {
  Offset begin;
  Offset end;
};
BOOST_DESCRIBE_STRUCT(OffsetGap, (), (begin, end))

/// The log was created, or loaded from disk. Everything known about it before is void.
struct LogOpened {
  PartitionId partition;
  Offset log_start;
  Offset high_watermark;
  Offset log_end;
  bool created = false;
  /// Rebuilt after an unclean shutdown.
  bool recovered = false;
  std::int64_t discarded_bytes = 0;
  /// Found by recovery: a segment ends cleanly, but short of the next one. Kafka does not notice.
  std::span<const OffsetGap> gaps;
};
KSIM_EVENT(LogOpened, partition, log_start, high_watermark, log_end, created, recovered, discarded_bytes,
           gaps)

/// One event a batch; `batch` is exactly what was written.
struct BatchAppended {
  PartitionId partition;
  Offset base_offset;
  Offset log_end;
  LeaderEpoch leader_epoch;
  bool as_leader = false;
  sim::ByteSpan batch;
};
KSIM_EVENT(BatchAppended, partition, base_offset, log_end, leader_epoch, as_leader, batch)

/// In the old message formats an uncompressed batch was separate messages, so a replica can keep a part of
/// one.
struct BatchCut {
  PartitionId partition;
  sim::ByteSpan whole;
  sim::ByteSpan part;
};
KSIM_EVENT(BatchCut, partition, whole, part)

struct HighWatermarkMoved {
  PartitionId partition;
  Offset high_watermark;
};
KSIM_EVENT(HighWatermarkMoved, partition, high_watermark)

/// Gives all three offsets afterwards, since truncation can lower each.
struct LogTruncated {
  PartitionId partition;
  Offset old_log_end;
  Offset log_start;
  Offset high_watermark;
  Offset log_end;
  /// Everything was dropped, and the log starts afresh at `log_end`.
  bool fully = false;
};
KSIM_EVENT(LogTruncated, partition, old_log_end, log_start, high_watermark, log_end, fully)

BOOST_DEFINE_ENUM_CLASS(LogStartReason, delete_records, retention, leader, snapshot)

struct LogStartMoved {
  PartitionId partition;
  Offset log_start;
  LogStartReason reason;
};
KSIM_EVENT(LogStartMoved, partition, log_start, reason)

struct SegmentRolled {
  PartitionId partition;
  Offset base_offset;
};
KSIM_EVENT(SegmentRolled, partition, base_offset)

struct LogFlushed {
  PartitionId partition;
  Offset recovery_point;
};
KSIM_EVENT(LogFlushed, partition, recovery_point)

struct LogDeleted {
  PartitionId partition;
};
KSIM_EVENT(LogDeleted, partition)

}  // namespace ksim
