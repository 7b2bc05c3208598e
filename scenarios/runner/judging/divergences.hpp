#pragma once

#include <map>
#include <utility>

#include "scenarios/checks/cluster_view.hpp"
#include "sim/kernel/simulation.hpp"

namespace ksim::runner {

// A follower ignores the high watermark in a fetch reply that tells it to truncate, yet the leader's fetch
// session counts that value as delivered. Real Kafka so leaves the follower's HW behind until the next write
// or leader change, which may be never. This remembers the truncations, to tell that case from a bug.
class Divergences {
 public:
  explicit Divergences(sim::Simulation& simulation) {
    simulation.events().subscribe<TruncationDecided>(
        [this](const sim::Stamp& stamp, const TruncationDecided& event) {
          if (event.reason == TruncationReason::diverged) latest_[{event.partition, stamp.host}] = event;
        });
  }
  Divergences(const Divergences&) = delete;
  Divergences& operator=(const Divergences&) = delete;

  // The follower truncated under the present leader, and has been sent no record since.
  bool explain_stale_hw(const PartitionView& partition, const ReplicaView& follower, sim::HostId host) const {
    const auto found = latest_.find({partition.id, host});
    return found != latest_.end() && found->second.leader_epoch == partition.roles.leader_epoch &&
           follower.leo <= found->second.target;
  }

 private:
  std::map<std::pair<PartitionId, sim::HostId>, TruncationDecided> latest_;
};

}  // namespace ksim::runner
