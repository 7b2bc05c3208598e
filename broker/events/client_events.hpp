#pragma once

// What clients tell their applications. The stamp's host says which client.

#include <cstdint>

#include "broker/protocol/errors.hpp"
#include "broker/protocol/ids.hpp"
#include "sim/kernel/bytes.hpp"
#include "sim/trace/event.hpp"

namespace ksim {

/// A producer closed a batch, to send it for the first time or to fail it unsent. Its records now count as
/// sent, and exactly one BatchFinished or BatchSplit follows, unless the process dies first.
struct BatchSealed {
  /// Counts up from 0 in each producer process, in the order in which batches were opened.
  std::int64_t serial = 0;
  PartitionId partition;
  std::int32_t records = 0;
  std::int16_t acks = -1;
  bool idempotent = false;
  sim::ByteSpan batch;
  /// How many records this process had been given for the partition before the batch's first. Unlike
  /// `serial`, it gives the order of sends after a split too.
  std::int64_t first_record = 0;
};
KSIM_EVENT(BatchSealed, serial, partition, records, acks, idempotent, batch, first_record)

/// The batch was too large, or its topic was re-created; its records come again in new BatchSealed events.
struct BatchSplit {
  std::int64_t serial = 0;
};
KSIM_EVENT(BatchSplit, serial)

struct BatchRetried {
  std::int64_t serial = 0;
  PartitionId partition;
  ErrorCode error;
};
KSIM_EVENT(BatchRetried, serial, partition, error)

/// Whether an attempt that ended so may have stored the batch all the same.
constexpr bool leaves_doubt(ErrorCode error) {
  switch (error) {
    case ErrorCode::request_timed_out:
    case ErrorCode::network_exception:
    case ErrorCode::not_leader_or_follower:
    case ErrorCode::not_enough_replicas_after_append:
    case ErrorCode::kafka_storage_error:
    case ErrorCode::unknown_server_error: return true;
    default: return false;
  }
}

BOOST_DEFINE_ENUM_CLASS(SendOutcome, acked, failed, unknown)

struct BatchFinished {
  std::int64_t serial = 0;
  PartitionId partition;
  std::int32_t records = 0;
  SendOutcome outcome = SendOutcome::acked;
  ErrorCode error;
  /// Invalid unless a broker acknowledged it.
  Offset base_offset;
  BrokerId broker;
};
KSIM_EVENT(BatchFinished, serial, partition, records, outcome, error, base_offset, broker)

/// Records failed before reaching any batch: too large, no metadata, or a full buffer.
struct SendRefused {
  std::int32_t records = 1;
  ErrorCode error;
};
KSIM_EVENT(SendRefused, records, error)

/// An idempotent producer got its id, or bumped its epoch to start its sequences again.
struct ProducerIdentityChanged {
  ProducerId producer;
  ProducerEpoch epoch;
};
KSIM_EVENT(ProducerIdentityChanged, producer, epoch)

struct PartitionAssigned {
  PartitionId partition;
};
KSIM_EVENT(PartitionAssigned, partition)

/// poll() handed over the records [from, to) of this batch; the position is now `to`.
struct BatchConsumed {
  PartitionId partition;
  Offset from;
  Offset to;
  /// Who served it.
  BrokerId broker;
  sim::ByteSpan batch;
};
KSIM_EVENT(BatchConsumed, partition, from, to, broker, batch)

BOOST_DEFINE_ENUM_CLASS(PositionReason, initial, out_of_range, truncation_detected)

/// The consumer's position jumped. `from` is invalid when it had none.
struct PositionReset {
  PartitionId partition;
  Offset from;
  Offset to;
  PositionReason reason;
};
KSIM_EVENT(PositionReset, partition, from, to, reason)

/// A new leader has confirmed that its log reaches the consumer's position in the epoch of its last record.
struct PositionValidated {
  PartitionId partition;
};
KSIM_EVENT(PositionValidated, partition)

BOOST_DEFINE_ENUM_CLASS(StuckReason, no_offset, offset_out_of_range, log_truncation, corrupt_record)

/// The consumer cannot read this partition any further: Java's poll() would throw.
struct ConsumerStuck {
  PartitionId partition;
  Offset position;
  StuckReason reason;
};
KSIM_EVENT(ConsumerStuck, partition, position, reason)

}  // namespace ksim
