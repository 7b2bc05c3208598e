#pragma once

#include <map>
#include <vector>

#include "broker/controller/zookeeper/controller/term.hpp"

namespace ksim {

/// Collects what brokers must be told, and queues it for each as at most one LeaderAndIsr, one UpdateMetadata
/// and one StopReplica, in that order. Brokers that are not registered get nothing.
class ControlBatch {
 public:
  explicit ControlBatch(ControllerTerm& term) : term_(term) {}

  /// LeaderAndIsr for these, and UpdateMetadata for all.
  void give_role(const ControlledPartition& partition, const BrokerList& brokers);
  void stop_replica(const ControlledPartition& partition, BrokerId broker, bool remove);
  /// UpdateMetadata for all; or, with a broker, for that one.
  void announce(const ControlledPartitions& partitions, BrokerId broker = {});
  /// Does not block. `on_stopped` is told of each broker that has carried out its StopReplica.
  void send(const std::function<void(BrokerId)>& on_stopped = nullptr);

 private:
  using Listed = std::map<PartitionId, const ControlledPartition*>;

  ControllerTerm& term_;
  std::map<BrokerId, Listed> roles_;
  std::map<BrokerId, std::vector<StopReplicaRequest::Partition>> stops_;
  Listed announced_;
  BrokerList audience_;
  bool for_all_ = false;
};

/// An UpdateMetadata by itself. With no partitions, it still says which brokers are alive.
void announce(ControllerTerm& term, const ControlledPartitions& partitions = {}, BrokerId broker = {});

}  // namespace ksim
