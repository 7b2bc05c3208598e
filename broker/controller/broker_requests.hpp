#pragma once

// What registered brokers ask of the controller. Each refuses a sender with the wrong broker epoch.

#include "broker/controller/cluster_state.hpp"
#include "broker/controller/decision.hpp"
#include "broker/protocol/messages/allocate_producer_ids.hpp"
#include "broker/protocol/messages/alter_partition.hpp"
#include "broker/protocol/messages/assign_replicas_to_dirs.hpp"

namespace ksim {

Decision alter_partition(const ClusterState& cluster, const AlterPartitionRequest& request,
                         AlterPartitionResponse& response);
Decision assign_directories(const ClusterState& cluster, const AssignReplicasToDirsRequest& request,
                            AssignReplicasToDirsResponse& response);
Decision allocate_producer_ids(const ClusterState& cluster, const AllocateProducerIdsRequest& request,
                               AllocateProducerIdsResponse& response);

}  // namespace ksim
