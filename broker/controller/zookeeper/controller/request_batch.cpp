#include "broker/controller/zookeeper/controller/request_batch.hpp"

#include <utility>

namespace ksim {
namespace {

std::vector<ControlTopic> control_topics(
    const std::map<PartitionId, const ControlledPartition*>& partitions) {
  std::vector<ControlTopic> topics;
  for (const auto& [id, partition] : partitions) {
    if (!partition->state) continue;
    if (topics.empty() || topics.back().topic_id != id.topic)
      topics.push_back({partition->topic->name, id.topic});
    const znode::State& state = *partition->state;
    topics.back().partitions.push_back(
        {.partition_index = id.index,
         .controller_epoch = state.controller_epoch,
         .leader = partition->topic->deleting ? BrokerId(during_delete) : state.leader,
         .leader_epoch = state.leader_epoch,
         .isr = state.isr,
         .partition_epoch = PartitionEpoch(partition->version),
         .replicas = partition->assignment.replicas});
  }
  return topics;
}

}  // namespace

void ControlBatch::give_role(const ControlledPartition& partition, const BrokerList& brokers) {
  for (const BrokerId broker : brokers) roles_[broker][partition.id()] = &partition;
  announced_[partition.id()] = &partition;
  for_all_ = true;
}

void ControlBatch::stop_replica(const ControlledPartition& partition, BrokerId broker, bool remove) {
  const bool with_epoch = term_.has().stop_replica_epochs && partition.state && !partition.topic->deleting;
  stops_[broker].push_back({partition.topic->id, partition.index,
                            with_epoch ? partition.state->leader_epoch : LeaderEpoch(), remove});
}

void ControlBatch::announce(const ControlledPartitions& partitions, BrokerId broker) {
  for (const ControlledPartition* partition : partitions) announced_[partition->id()] = partition;
  audience_.push_back(broker);
  for_all_ = for_all_ || !broker.valid();
}

void ControlBatch::send(const std::function<void(BrokerId)>& on_stopped) {
  const auto update = std::make_shared<UpdateMetadataRequest>();
  update->topics = control_topics(announced_);
  for (const auto& [id, broker] : term_.brokers) update->live_brokers.push_back(broker.endpoint);

  for (const auto& [id, broker] : term_.brokers) {
    const ControlHeader header{term_.self.id, term_.epoch,
                               term_.has().broker_epochs ? broker.epoch : BrokerEpoch()};
    if (roles_.contains(id)) {
      broker.queue->send(
          [request = LeaderAndIsrRequest{header, control_topics(roles_[id])}] { return request; });
    }
    if (for_all_ || contains(audience_, id)) {
      broker.queue->send(
          [header, update] { return UpdateMetadataRequest{header, update->topics, update->live_brokers}; });
    }
    if (!stops_.contains(id)) continue;
    broker.queue->send([request = StopReplicaRequest{header, std::move(stops_[id])}] { return request; },
                       [on_stopped, stopped = id](ErrorCode error) {
                         if (on_stopped && error == ErrorCode::none) on_stopped(stopped);
                       });
  }
}

void announce(ControllerTerm& term, const ControlledPartitions& partitions, BrokerId broker) {
  ControlBatch batch(term);
  batch.announce(partitions, broker);
  batch.send();
}

}  // namespace ksim
