#pragma once

#include "broker/protocol/messages/common.hpp"
#include "broker/replication/replica_manager.hpp"

namespace ksim {

/// What a broker's request handlers work with.
struct ServerContext : ReplicaContext {
  ReplicaManager& replicas;

  /// Tells a client that asked the wrong broker who leads, as far as this one knows (KIP-951).
  void point_to_leader(const PartitionId& id, LeaderIdAndEpoch& leader,
                       std::vector<NodeEndpoint>& endpoints) const;
};

inline std::optional<std::string> rack_of(const BrokerImage& broker) {
  return broker.rack.empty() ? std::nullopt : std::optional(broker.rack);
}

}  // namespace ksim
