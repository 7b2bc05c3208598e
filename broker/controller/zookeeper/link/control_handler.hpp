#pragma once

#include <map>
#include <set>
#include <string>

#include "broker/controller/zookeeper/broker_context.hpp"
#include "broker/metadata/coordinator_link.hpp"

namespace ksim {

/// Keeps the broker's image and its replicas in step with the controller's requests, and with the settings in
/// ZooKeeper. One change is made at a time. Every call BLOCKS.
class ControlHandler {
 public:
  ControlHandler(ZkBrokerContext& self, CoordinatorListener& listener);

  /// Reads every topic's settings, and has the logs loaded. Throws ZkSessionEnded.
  void load();
  /// Applies the settings that have changed since the last call. True if that enabled unclean elections.
  /// Throws ZkSessionEnded.
  bool follow_settings();
  /// Waits for the change in progress, and allows no other.
  void stop();

  ErrorCode handle(const LeaderAndIsrRequest& request);
  ErrorCode handle(const UpdateMetadataRequest& request);
  ErrorCode handle(const StopReplicaRequest& request);

  /// Of the controller that wrote the state by which this broker leads the partition.
  ControllerEpoch appointed_in(PartitionId partition) const { return appointed_in_.at(partition); }
  /// Notified after each UpdateMetadata.
  sim::Signal& updated() { return updated_; }

 private:
  template <class Request>
  ErrorCode admit(const Request& request);

  void learn_topic(const std::string& name, Uuid id);
  void learn_brokers(const std::vector<NodeEndpoint>& live);
  bool read_settings(const std::vector<std::string>& paths, MetadataDelta& delta);

  ZkBrokerContext& self_;
  CoordinatorListener& listener_;
  sim::Mutex changing_;
  sim::Signal updated_;
  ControllerEpoch controller_epoch_;
  std::map<PartitionId, ControllerEpoch> appointed_in_;
  std::set<Uuid> configured_;
  std::string last_notice_;
  bool stopped_ = false;
};

}  // namespace ksim
