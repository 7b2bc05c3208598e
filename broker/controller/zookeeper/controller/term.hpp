#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "broker/controller/zookeeper/broker_context.hpp"
#include "broker/controller/zookeeper/controller/broker_queue.hpp"

namespace ksim {

/// ZooKeeper has refused a write because a later controller has been elected.
struct ControllerMoved : std::exception {};

struct ControlledTopic;

struct ControlledPartition {
  ControlledTopic* topic = nullptr;
  std::int32_t index = 0;
  znode::Assignment assignment;
  /// As last read or written. Empty until the partition has had a live replica.
  std::optional<znode::State> state;
  std::int32_t version = 0;
  /// False while it needs an election.
  bool online = false;

  PartitionId id() const;
  std::string path() const;
  BrokerId leader() const { return state ? state->leader : BrokerId(); }
};

using ControlledPartitions = std::vector<ControlledPartition*>;

struct ControlledTopic {
  std::string name;
  Uuid id;
  std::deque<ControlledPartition> partitions;
  /// Deleting a marked topic begins once none of its partitions is being reassigned.
  bool marked = false;
  bool deleting = false;
  /// The brokers that have been asked to delete their replicas, and those that have.
  std::set<BrokerId> told_to_delete;
  std::set<BrokerId> deleted_on;
};

struct LiveBroker {
  NodeEndpoint endpoint;
  BrokerEpoch epoch;
  bool shutting_down = false;
  std::unique_ptr<BrokerQueue> queue;
};

/// What a controller knows, from its election until it resigns. Only its event fiber touches this. Whatever
/// talks to ZooKeeper, here and in the functions that take a term, BLOCKS, and may throw ZkSessionEnded or
/// ControllerMoved.
struct ControllerTerm {
  using Task = std::function<void(ControllerTerm&)>;

  ZkBrokerContext& self;
  ControllerEpoch epoch;
  /// Of /controller_epoch, as this controller wrote it.
  std::int32_t epoch_version = 0;
  /// Queues an event, which is dropped unless there is a controller here when its turn comes.
  std::function<void(Task)> later;
  std::map<BrokerId, LiveBroker> brokers;
  std::map<std::string, ControlledTopic, std::less<>> topics;

  const Switches& has() const { return self.config.has; }
  bool is_registered(BrokerId broker) const { return brokers.contains(broker); }
  /// Registered, and not shutting down.
  bool is_live(BrokerId broker) const { return is_registered(broker) && !brokers.at(broker).shutting_down; }

  /// Null if unknown.
  ControlledPartition* find(std::string_view topic, std::int32_t index);
  ControlledPartition* find(PartitionId id);
  /// Those that are `wanted`, except in topics that are being deleted.
  ControlledPartitions select(const std::function<bool(const ControlledPartition&)>& wanted);

  /// As the controller: each write holds only while the epoch is this one's, where the release checks that.
  std::vector<ZkOutcome> write(std::vector<ZkMulti> writes);
  std::vector<ZkAnswer> read_states(const ControlledPartitions& partitions, bool watch = false);
  /// Takes their states from ZooKeeper.
  void refresh(const ControlledPartitions& partitions);
  bool allows_unclean_election(const ControlledTopic& topic);
};

}  // namespace ksim
