// How a broker's replicas obey the controller in ZooKeeper mode.

#include "broker/events/zookeeper_events.hpp"
#include "broker/replication/replica_manager.hpp"

namespace ksim {

bool ReplicaManager::take_pushed_role(const PartitionId& id, const PartitionState& state) {
  const MetadataImage& image = context_.coordinator.image();
  if (!contains(state.replicas, context_.self)) return false;
  // The log of an earlier topic of this name stays, and keeps the new one out.
  const std::shared_ptr<Log> log = context_.logs.find(image.topic(id.topic)->name, id.index);
  if (log != nullptr && log->id() != id) return false;
  if (state.leader_epoch <= host(image, id).partition->leader_epoch()) return false;
  // With nobody to follow, a replica stays what it was, even a leader.
  const BrokerImage* leader = image.broker(state.leader);
  if (state.leader != context_.self && (leader == nullptr || leader->fenced)) return false;
  take_role(image, id, state);
  return true;
}

void ReplicaManager::stop_replica(const PartitionId& id, LeaderEpoch epoch, bool remove) {
  const auto found = partitions_.find(id);
  if (found != partitions_.end()) {
    Hosted& hosted = found->second;
    const LeaderEpoch own = hosted.partition->leader_epoch();
    if (epoch.valid() && (context_.config.has.stop_replica_same_epoch ? epoch < own : epoch <= own)) return;
    const bool was_fetching = hosted.fetcher != nullptr;
    stop_fetching(hosted);
    if (was_fetching && !remove && !in_controlled_shutdown_) context_.process.emit(ReplicaStopped{id});
  }
  if (remove) remove_replicas({id});
}

}  // namespace ksim
