#include "broker/server/server_context.hpp"

#include <algorithm>

namespace ksim {

void ServerContext::point_to_leader(const PartitionId& id, LeaderIdAndEpoch& leader,
                                    std::vector<NodeEndpoint>& endpoints) const {
  if (!config.has.leader_hints) return;
  const MetadataImage& image = coordinator.image();
  if (const Partition* partition = replicas.find(id).partition) {
    leader = {partition->leader(), partition->leader_epoch()};
  } else if (const PartitionState* state = image.partition(id)) {
    leader = {state->leader, state->leader_epoch};
  }
  const BrokerImage* broker = image.broker(leader.leader_id);
  if (broker != nullptr && !broker->fenced &&
      std::ranges::find(endpoints, broker->id, &NodeEndpoint::node_id) == endpoints.end()) {
    endpoints.push_back({broker->id, broker->host, broker->port, rack_of(*broker)});
  }
}

}  // namespace ksim
