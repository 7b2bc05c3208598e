#pragma once

// What the controller of a ZooKeeper-mode cluster and its brokers say to each other. These have only the
// fields that the simulation reads, so they are not byte for byte Kafka's.

#include <cstdint>
#include <string>
#include <vector>

#include "broker/protocol/messages/common.hpp"

namespace ksim {

using ControllerEpoch = Strong<struct ControllerEpochTag, int32_t>;

// Stands for the leader and its epoch while a topic is being deleted.
inline constexpr int32_t during_delete = -2;

// Who sends a control request, and which life of the broker it is for (-1 before KIP-380).
struct ControlHeader {
  BrokerId controller_id;
  ControllerEpoch controller_epoch;
  BrokerEpoch broker_epoch;

  static void describe(auto& field) {
    using S = ControlHeader;
    field("controller_id", &S::controller_id);
    field("controller_epoch", &S::controller_epoch);
    field("broker_epoch", &S::broker_epoch);
  }
};

struct ControlPartition {
  int32_t partition_index = 0;
  ControllerEpoch controller_epoch;  // Of the controller that last wrote this state.
  BrokerId leader;
  LeaderEpoch leader_epoch;
  BrokerList isr;
  PartitionEpoch partition_epoch;  // The version of the state's znode.
  BrokerList replicas;
  LeaderRecoveryState leader_recovery_state = LeaderRecoveryState::recovered;

  static void describe(auto& field) {
    using S = ControlPartition;
    field("partition_index", &S::partition_index);
    field("controller_epoch", &S::controller_epoch);
    field("leader", &S::leader);
    field("leader_epoch", &S::leader_epoch);
    field("isr", &S::isr);
    field("partition_epoch", &S::partition_epoch);
    field("replicas", &S::replicas);
    field("leader_recovery_state", &S::leader_recovery_state);
  }
};

struct ControlTopic {
  std::string topic_name;
  Uuid topic_id;
  std::vector<ControlPartition> partitions;

  static void describe(auto& field) {
    using S = ControlTopic;
    field("topic_name", &S::topic_name);
    field("topic_id", &S::topic_id);
    field("partitions", &S::partitions);
  }
};

template <ApiKey Api>
struct ControlResponse {
  static constexpr ApiKey api = Api;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};

  ErrorCode error_code = ErrorCode::none;

  static void describe(auto& field) { field("error_code", &ControlResponse::error_code); }
};

using LeaderAndIsrResponse = ControlResponse<ApiKey::leader_and_isr>;
using UpdateMetadataResponse = ControlResponse<ApiKey::update_metadata>;
using StopReplicaResponse = ControlResponse<ApiKey::stop_replica>;

// Gives a broker's replicas their roles.
struct LeaderAndIsrRequest {
  static constexpr ApiKey api = ApiKey::leader_and_isr;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};
  using Response = LeaderAndIsrResponse;

  ControlHeader header;
  std::vector<ControlTopic> topics;

  static void describe(auto& field) {
    using S = LeaderAndIsrRequest;
    field("header", &S::header);
    field("topics", &S::topics);
  }
};

// Changes what a broker tells clients. It lists every live broker, but only some partitions.
struct UpdateMetadataRequest {
  static constexpr ApiKey api = ApiKey::update_metadata;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};
  using Response = UpdateMetadataResponse;

  ControlHeader header;
  std::vector<ControlTopic> topics;
  std::vector<NodeEndpoint> live_brokers;

  static void describe(auto& field) {
    using S = UpdateMetadataRequest;
    field("header", &S::header);
    field("topics", &S::topics);
    field("live_brokers", &S::live_brokers);
  }
};

// Stops replicas from fetching, or deletes them.
struct StopReplicaRequest {
  static constexpr ApiKey api = ApiKey::stop_replica;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};
  using Response = StopReplicaResponse;

  struct Partition {
    Uuid topic_id;
    int32_t partition_index = 0;
    LeaderEpoch leader_epoch;  // Negative: whatever the replica's epoch.
    bool delete_partition = false;

    static void describe(auto& field) {
      using S = Partition;
      field("topic_id", &S::topic_id);
      field("partition_index", &S::partition_index);
      field("leader_epoch", &S::leader_epoch);
      field("delete_partition", &S::delete_partition);
    }
  };

  ControlHeader header;
  std::vector<Partition> partitions;

  static void describe(auto& field) {
    using S = StopReplicaRequest;
    field("header", &S::header);
    field("partitions", &S::partitions);
  }
};

struct ControlledShutdownResponse;

// A broker asks the controller to move its leaderships away.
struct ControlledShutdownRequest {
  static constexpr ApiKey api = ApiKey::controlled_shutdown;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};
  using Response = ControlledShutdownResponse;

  BrokerId broker_id;
  BrokerEpoch broker_epoch;

  static void describe(auto& field) {
    using S = ControlledShutdownRequest;
    field("broker_id", &S::broker_id);
    field("broker_epoch", &S::broker_epoch);
  }
};

struct ControlledShutdownResponse {
  static constexpr ApiKey api = ControlledShutdownRequest::api;
  static constexpr Versions versions = ControlledShutdownRequest::versions;

  ErrorCode error_code = ErrorCode::none;
  int32_t remaining_partitions = 0;

  static void describe(auto& field) {
    using S = ControlledShutdownResponse;
    field("error_code", &S::error_code);
    field("remaining_partitions", &S::remaining_partitions);
  }
};

}  // namespace ksim
