#pragma once

// Starts, cancels and lists reassignments. PartitionChange ends them.

#include "broker/controller/cluster_state.hpp"
#include "broker/controller/decision.hpp"
#include "broker/protocol/messages/alter_partition_reassignments.hpp"
#include "broker/protocol/messages/list_partition_reassignments.hpp"

namespace ksim {

Decision alter_reassignments(const ClusterState& cluster, const AlterPartitionReassignmentsRequest& request,
                             AlterPartitionReassignmentsResponse& response);
ListPartitionReassignmentsResponse list_reassignments(const MetadataImage& image,
                                                      const ListPartitionReassignmentsRequest& request);

}  // namespace ksim
