#pragma once

// Kafka's partition and replica state machines. Each change reads the partition's znode, decides from that,
// and writes it back on condition that its version is the same, or else starts again. Then brokers are told.
// Every such write raises the leader epoch.

#include "broker/controller/zookeeper/controller/term.hpp"

namespace ksim {

enum class ElectionStrategy : std::uint8_t {
  /// From the ISR; failing that, uncleanly if the topic allows it.
  offline,
  /// The same, whatever the topic allows.
  forced,
  preferred,
  controlled_shutdown,
  /// From the ISR, which stays as it is.
  reassignment,
};

/// Returns the partitions that got a leader.
ControlledPartitions elect(ControllerTerm& term, const ControlledPartitions& partitions,
                           ElectionStrategy strategy, ChangeCause cause);
/// Gives each partition that has no state yet its first leader, if it has a live replica.
void create_new_partitions(ControllerTerm& term);
/// That, and elections for the partitions that are offline.
void bring_partitions_online(ControllerTerm& term, ChangeCause cause);
/// Changes nothing else, so that the replicas take in a new assignment.
void raise_leader_epoch(ControllerTerm& term, ControlledPartition& partition);

/// Sends these brokers the roles of all their replicas.
void bring_replicas_online(ControllerTerm& term, const BrokerList& brokers);
/// Stops the brokers' replicas of these partitions, and takes them out of the ISRs.
void take_replicas_offline(ControllerTerm& term, const ControlledPartitions& partitions,
                           const BrokerList& brokers, ChangeReason reason);

}  // namespace ksim
