#pragma once

// Elections that are asked for or that a timer starts. Membership holds those that follow a broker's fate.

#include <cstddef>

#include "broker/controller/cluster_state.hpp"
#include "broker/controller/decision.hpp"
#include "broker/protocol/messages/elect_leaders.hpp"

namespace ksim {

/// A periodic task that reaches this many records runs again soon.
inline constexpr std::size_t max_periodic_elections = 1000;

Decision elect_preferred_leaders(const ClusterState& cluster);
/// For the leaderless partitions of topics that allow it.
Decision elect_unclean_leaders(const ClusterState& cluster);
Decision elect_leaders(const ClusterState& cluster, const ElectLeadersRequest& request,
                       ElectLeadersResponse& response);

}  // namespace ksim
