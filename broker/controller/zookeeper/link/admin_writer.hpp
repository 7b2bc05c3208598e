#pragma once

#include <functional>

#include "broker/controller/cluster_state.hpp"
#include "broker/controller/zookeeper/broker_context.hpp"
#include "broker/metadata/coordinator_link.hpp"

namespace ksim {

/// Changes topics and settings by writing to ZooKeeper, where the controller and the brokers notice it.
/// Requests are checked against this broker's image, and a change to topics is answered once the image shows
/// it. Every call BLOCKS, and throws ZkSessionEnded.
class AdminWriter {
 public:
  /// `updated` is notified when the image changes.
  AdminWriter(ZkBrokerContext& self, sim::Signal& updated)
      : self_(self), updated_(updated), random_(self.process.random("topics")) {}

  CreateTopicsResponse answer(const CreateTopicsRequest& request);
  CreatePartitionsResponse answer(const CreatePartitionsRequest& request);
  DeleteTopicsResponse answer(const DeleteTopicsRequest& request);
  IncrementalAlterConfigsResponse answer(const IncrementalAlterConfigsRequest& request);

 private:
  void describe_cluster(ClusterState& cluster) const;
  void store_settings(const std::string& path, const Settings& settings);
  ErrorCode create_topic(const std::string& name, const znode::Topic& topic, const Settings& settings);
  ErrorCode await(sim::Time began, const std::function<bool()>& shown);
  bool has_leaders(const std::string& topic, std::size_t partitions) const;

  ZkBrokerContext& self_;
  sim::Signal& updated_;
  sim::Random random_;
};

}  // namespace ksim
