#pragma once

// What one broker believes and decides. The stamp's host says which.

#include <cstdint>

#include "broker/protocol/errors.hpp"
#include "broker/protocol/ids.hpp"
#include "sim/trace/event.hpp"

namespace ksim {

/// The broker has recovered its logs, is unfenced, and accepts connections.
struct BrokerServing {
  BrokerEpoch epoch;
};
KSIM_EVENT(BrokerServing, epoch)

/// The broker has taken on every role that the metadata up to this offset gives it. Compare with the last
/// MetadataCommitted, using >=.
struct MetadataApplied {
  Offset offset;
};
KSIM_EVENT(MetadataApplied, offset)

/// A replica took this state from metadata, or from the reply to its own ISR proposal. It leads if
/// `leader` is its broker.
struct ReplicaStateApplied {
  PartitionId partition;
  BrokerId leader;
  LeaderEpoch leader_epoch;
  PartitionEpoch partition_epoch;
  BrokerSpan replicas;
  BrokerSpan isr;
};
KSIM_EVENT(ReplicaStateApplied, partition, leader, leader_epoch, partition_epoch, replicas, isr)

/// A fetch told the leader of a new log start on this follower, which the low watermark depends on.
struct FollowerLogStartReported {
  PartitionId partition;
  BrokerId follower;
  Offset log_start;
};
KSIM_EVENT(FollowerLogStartReported, partition, follower, log_start)

/// The leader has told a client where the partition ends.
struct LatestOffsetGiven {
  PartitionId partition;
  Offset offset;
};
KSIM_EVENT(LatestOffsetGiven, partition, offset)

struct IsrExpansionProposed {
  PartitionId partition;
  BrokerId follower;
  Offset follower_log_end;
  Offset high_watermark;
};
KSIM_EVENT(IsrExpansionProposed, partition, follower, follower_log_end, high_watermark)

/// One event for each follower that the proposal drops.
struct IsrShrinkProposed {
  PartitionId partition;
  BrokerId follower;
  Offset follower_log_end;
  Offset leader_log_end;
  sim::Duration since_caught_up;
  sim::Duration limit;
};
KSIM_EVENT(IsrShrinkProposed, partition, follower, follower_log_end, leader_log_end, since_caught_up, limit)

struct IsrProposalRefused {
  PartitionId partition;
  ErrorCode error;
};
KSIM_EVENT(IsrProposalRefused, partition, error)

BOOST_DEFINE_ENUM_CLASS(TruncationReason,
                        diverged,                 // a fetch reply said so
                        no_epoch_history,         // to the HW
                        beyond_leader_end,        // to the leader's LEO
                        before_leader_start,      // everything
                        epoch_ended,              // OffsetForLeaderEpoch said so
                        epoch_unknown_to_leader,  // to the HW
                        out_of_range)             // everything, though the leader's log has its offset again

/// Comes just before the LogTruncated that it causes.
struct TruncationDecided {
  PartitionId partition;
  BrokerId leader;
  LeaderEpoch leader_epoch;
  Offset target;
  TruncationReason reason;
};
KSIM_EVENT(TruncationDecided, partition, leader, leader_epoch, target, reason)

/// The follower has finished truncating, and its leader has served a fetch at its LEO. Once an epoch.
struct FollowerReconciled {
  PartitionId partition;
  BrokerId leader;
  LeaderEpoch leader_epoch;
  Offset log_end;
};
KSIM_EVENT(FollowerReconciled, partition, leader, leader_epoch, log_end)

/// The follower has given up fetching until a new leader epoch.
struct FollowerStopped {
  PartitionId partition;
  ErrorCode error;
};
KSIM_EVENT(FollowerStopped, partition, error)

/// An error in one partition has ended the thread that fetches it, and others, from that leader.
struct FetcherDied {
  PartitionId partition;
  BrokerId leader;
  ErrorCode error;
};
KSIM_EVENT(FetcherDied, partition, leader, error)

/// Places where a fault is especially telling; triggers can name them.
BOOST_DEFINE_ENUM_CLASS(Point,
                        after_append,           // the leader has stored a produce, and not yet replied
                        before_produce_reply,   // the acks are satisfied, and the reply is about to leave
                        after_follower_append,  // a follower has stored a fetch, and not yet reported it
                        after_truncation)       // a follower has truncated, and not yet fetched again

struct PointReached {
  Point point;
  PartitionId partition;
};
KSIM_EVENT(PointReached, point, partition)

}  // namespace ksim
