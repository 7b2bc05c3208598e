#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "broker/protocol/messages/common.hpp"

namespace ksim {

struct MetadataResponse;

// Asks for the brokers, and for the leaders and replicas of topics.
struct MetadataRequest {
  static constexpr ApiKey api = ApiKey::metadata;
  static constexpr Versions versions{.oldest = 0, .newest = 13, .flexible_since = 9};
  using Response = MetadataResponse;

  struct Topic {
    Uuid topic_id;
    std::optional<std::string> name;

    static void describe(auto& field) {
      using S = Topic;
      field("topic_id", &S::topic_id, since(10));
      field("name", &S::name, since(0).nullable_since(10));
    }
  };

  std::optional<std::vector<Topic>> topics;  // Null asks for every topic.
  bool allow_auto_topic_creation = true;
  bool include_cluster_authorized_operations = false;
  bool include_topic_authorized_operations = false;

  static void describe(auto& field) {
    using S = MetadataRequest;
    field("topics", &S::topics, since(0).nullable_since(1));
    field("allow_auto_topic_creation", &S::allow_auto_topic_creation, since(4));
    field("include_cluster_authorized_operations", &S::include_cluster_authorized_operations,
          since(8).until(10));
    field("include_topic_authorized_operations", &S::include_topic_authorized_operations, since(8));
  }
};

struct MetadataResponse {
  static constexpr ApiKey api = ApiKey::metadata;
  static constexpr Versions versions = MetadataRequest::versions;

  struct Broker {
    BrokerId node_id;
    std::string host;
    int32_t port = 0;
    std::optional<std::string> rack;

    static void describe(auto& field) {
      using S = Broker;
      field("node_id", &S::node_id);
      field("host", &S::host);
      field("port", &S::port);
      field("rack", &S::rack, since(1));
    }
  };

  struct Partition {
    ErrorCode error_code = ErrorCode::none;
    int32_t partition_index = 0;
    BrokerId leader_id;
    LeaderEpoch leader_epoch;
    BrokerList replica_nodes;
    BrokerList isr_nodes;
    BrokerList offline_replicas;

    static void describe(auto& field) {
      using S = Partition;
      field("error_code", &S::error_code);
      field("partition_index", &S::partition_index);
      field("leader_id", &S::leader_id);
      field("leader_epoch", &S::leader_epoch, since(7));
      field("replica_nodes", &S::replica_nodes);
      field("isr_nodes", &S::isr_nodes);
      field("offline_replicas", &S::offline_replicas, since(5));
    }
  };

  struct Topic {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> name;
    Uuid topic_id;
    bool is_internal = false;
    std::vector<Partition> partitions;
    int32_t topic_authorized_operations = std::numeric_limits<int32_t>::min();

    static void describe(auto& field) {
      using S = Topic;
      field("error_code", &S::error_code);
      field("name", &S::name, since(0).nullable_since(12));
      field("topic_id", &S::topic_id, since(10));
      field("is_internal", &S::is_internal, since(1));
      field("partitions", &S::partitions);
      field("topic_authorized_operations", &S::topic_authorized_operations, since(8));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Broker> brokers;
  std::optional<std::string> cluster_id;
  BrokerId controller_id;
  std::vector<Topic> topics;
  int32_t cluster_authorized_operations = std::numeric_limits<int32_t>::min();
  ErrorCode error_code = ErrorCode::none;

  static void describe(auto& field) {
    using S = MetadataResponse;
    field("throttle_time_ms", &S::throttle_time_ms, since(3));
    field("brokers", &S::brokers);
    field("cluster_id", &S::cluster_id, since(2));
    field("controller_id", &S::controller_id, since(1));
    field("topics", &S::topics);
    field("cluster_authorized_operations", &S::cluster_authorized_operations, since(8).until(10));
    field("error_code", &S::error_code, since(13));
  }
};

}  // namespace ksim
