#pragma once

// A reassignment first adds the new replicas. Once every target replica is in the ISR, it moves the leader if
// it must, deletes the others, and only then records the target in ZooKeeper.

#include "broker/controller/zookeeper/controller/term.hpp"
#include "broker/protocol/messages/alter_partition_reassignments.hpp"
#include "broker/protocol/messages/list_partition_reassignments.hpp"

namespace ksim {

AlterPartitionReassignmentsResponse decide(ControllerTerm& term,
                                           const AlterPartitionReassignmentsRequest& request);
ListPartitionReassignmentsResponse decide(ControllerTerm& term,
                                          const ListPartitionReassignmentsRequest& request);

/// Those that have one of these brokers in their target; with no brokers, all.
void resume_reassignments(ControllerTerm& term, const BrokerList& brokers);
/// After their ISRs have changed.
void complete_reassignments(ControllerTerm& term, const ControlledPartitions& partitions);

}  // namespace ksim
