#pragma once

#include <set>

#include "broker/controller/zookeeper/broker_context.hpp"
#include "broker/metadata/coordinator_link.hpp"

namespace ksim {

/// Before AlterPartition: a leader writes its ISR to ZooKeeper itself, on condition that the znode has the
/// version that it knows. The controller, and so the clients, hear of it seconds later.
class IsrWriter {
 public:
  IsrWriter(ZkBrokerContext& self, CoordinatorListener& listener) : self_(self), listener_(listener) {}

  /// Begins to notify the controller.
  void start();
  void stop() { stopped_ = true; }
  /// False if the partition has a write under way.
  bool propose(IsrProposal proposal, ControllerEpoch controller_epoch);

 private:
  IsrResult write(const std::string& path, const znode::State& state, PartitionEpoch version);
  void notify_controller();

  ZkBrokerContext& self_;
  CoordinatorListener& listener_;
  std::set<PartitionId> writing_;
  std::set<std::pair<std::string, std::int32_t>> untold_;
  sim::Time last_change_;
  bool stopped_ = false;
};

}  // namespace ksim
