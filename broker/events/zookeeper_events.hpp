#pragma once

// What happens only in ZooKeeper mode. Changes to partitions and brokers are in controller_events.hpp.

#include <cstdint>
#include <string_view>

#include "broker/protocol/errors.hpp"
#include "broker/protocol/ids.hpp"
#include "sim/trace/event.hpp"

namespace ksim {

/// A majority follows this server, and it serves clients.
struct ZkLeading {
  std::int32_t epoch = 0;
};
KSIM_EVENT(ZkLeading, epoch)

/// This server has lost its leader or its majority, and has disconnected its clients.
struct ZkStoppedServing {};
KSIM_EVENT(ZkStoppedServing)

/// The ensemble goes on without transactions that it had committed. Later events need not follow from earlier
/// ones.
struct ZkHistoryLost {};
KSIM_EVENT(ZkHistoryLost)

/// This broker has heard that its session expired, and opens another.
struct ZkSessionLost {};
KSIM_EVENT(ZkSessionLost)

/// This broker waits to start, since the znode of a process that was killed stays until its session expires.
struct ZkOldRegistrationFound {};
KSIM_EVENT(ZkOldRegistrationFound)

/// ZooKeeper's /controller now names this broker, or nobody.
struct ZkControllerChanged {
  BrokerId broker;
};
KSIM_EVENT(ZkControllerChanged, broker)

/// This broker has read the cluster's state, and begins to act as controller.
struct ZkControllerStarted {
  std::int32_t epoch = 0;
};
KSIM_EVENT(ZkControllerStarted, epoch)

struct ZkControllerResigned {
  std::int32_t epoch = 0;
  /// It found out because ZooKeeper refused a write.
  bool write_refused = false;
};
KSIM_EVENT(ZkControllerResigned, epoch, write_refused)

/// This broker has turned down a request for its stale controller epoch or broker epoch.
struct ControlRequestRefused {
  std::string_view api;
  BrokerId sender;
  ErrorCode error;
};
KSIM_EVENT(ControlRequestRefused, api, sender, error)

/// StopReplica has stopped this broker's fetching, until a new leader epoch.
struct ReplicaStopped {
  PartitionId partition;
};
KSIM_EVENT(ReplicaStopped, partition)

/// UpdateMetadata has changed what this broker tells clients of a partition. No replicas: it is forgotten.
struct PartitionPushed {
  PartitionId partition;
  BrokerId leader;
  LeaderEpoch leader_epoch;
  PartitionEpoch partition_epoch;
  BrokerSpan replicas;
  BrokerSpan isr;
};
KSIM_EVENT(PartitionPushed, partition, leader, leader_epoch, partition_epoch, replicas, isr)

/// Closes the PartitionPushed events of one UpdateMetadata.
struct MetadataPushed {
  BrokerId controller;
  BrokerSpan live_brokers;
};
KSIM_EVENT(MetadataPushed, controller, live_brokers)

/// This broker has run out of attempts at a controlled shutdown, and stops anyway.
struct ControlledShutdownAbandoned {
  std::int32_t attempts = 0;
};
KSIM_EVENT(ControlledShutdownAbandoned, attempts)

}  // namespace ksim
