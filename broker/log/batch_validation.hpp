#pragma once

#include <cstdint>

#include "broker/log/log_types.hpp"
#include "broker/protocol/records/batch_view.hpp"
#include "broker/releases/settings.hpp"

namespace ksim {

// What a leader adds to a batch.
struct LeaderStamp {
  Offset base_offset;
  LeaderEpoch epoch;
  Timestamp now;
};

struct StampedBatch {
  ErrorCode error = ErrorCode::none;
  sim::Bytes batch;
};

// Checks one produced batch and makes the copy that goes into the log: Kafka's LogValidator.
StampedBatch validate_and_stamp(const sim::ByteChain& records, const LeaderStamp& stamp, AppendOrigin origin,
                                const TopicConfig& config);

// The leading batches of a fetch response that a follower may append.
struct ReplicatedBatches {
  ErrorCode error = ErrorCode::none;
  sim::ByteChain batches;  // One a slice.
  std::int64_t bytes = 0;
  Timestamp max_timestamp = no_timestamp;
};

// Stops before a batch that is cut short, or newer than `epoch`. In the old formats, only last offsets must
// rise.
ReplicatedBatches validate_replicated(const sim::ByteChain& records, LeaderEpoch epoch, bool old_format);

// A batch of just the records from offset `from` up to `to`, of which there must be some.
sim::Bytes part_of_batch(BatchView batch, Offset from, Offset to);

}  // namespace ksim
