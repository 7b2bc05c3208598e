#pragma once

#include "broker/controller/cluster_state.hpp"
#include "broker/controller/decision.hpp"
#include "broker/protocol/messages/create_partitions.hpp"
#include "broker/protocol/messages/create_topics.hpp"
#include "broker/protocol/messages/delete_topics.hpp"
#include "sim/kernel/random.hpp"

namespace ksim {

/// `random` gives topic ids and placements.
Decision create_topics(const ClusterState& cluster, sim::Random& random, const CreateTopicsRequest& request,
                       CreateTopicsResponse& response);
Decision create_partitions(const ClusterState& cluster, sim::Random& random,
                           const CreatePartitionsRequest& request, CreatePartitionsResponse& response);
Decision delete_topics(const ClusterState& cluster, const DeleteTopicsRequest& request,
                       DeleteTopicsResponse& response);

/// Never one of the ids that Kafka reserves.
Uuid random_uuid(sim::Random& random);

}  // namespace ksim
