#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "broker/protocol/messages/common.hpp"

namespace ksim {

struct AlterPartitionReassignmentsResponse;

// Starts or cancels moves of partitions to other brokers.
struct AlterPartitionReassignmentsRequest {
  static constexpr ApiKey api = ApiKey::alter_partition_reassignments;
  static constexpr Versions versions{.oldest = 0, .newest = 1, .flexible_since = 0};
  using Response = AlterPartitionReassignmentsResponse;

  struct Partition {
    int32_t partition_index = 0;
    std::optional<BrokerList> replicas;  // Null cancels.

    static void describe(auto& field) {
      using S = Partition;
      field("partition_index", &S::partition_index);
      field("replicas", &S::replicas);
    }
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void describe(auto& field) {
      using S = Topic;
      field("name", &S::name);
      field("partitions", &S::partitions);
    }
  };

  int32_t timeout_ms = 60000;
  bool allow_replication_factor_change = true;
  std::vector<Topic> topics;

  static void describe(auto& field) {
    using S = AlterPartitionReassignmentsRequest;
    field("timeout_ms", &S::timeout_ms);
    field("allow_replication_factor_change", &S::allow_replication_factor_change, since(1));
    field("topics", &S::topics);
  }
};

struct AlterPartitionReassignmentsResponse {
  static constexpr ApiKey api = ApiKey::alter_partition_reassignments;
  static constexpr Versions versions = AlterPartitionReassignmentsRequest::versions;

  struct Partition {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void describe(auto& field) {
      using S = Partition;
      field("partition_index", &S::partition_index);
      field("error_code", &S::error_code);
      field("error_message", &S::error_message);
    }
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void describe(auto& field) {
      using S = Topic;
      field("name", &S::name);
      field("partitions", &S::partitions);
    }
  };

  int32_t throttle_time_ms = 0;
  bool allow_replication_factor_change = true;
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  std::vector<Topic> responses;

  static void describe(auto& field) {
    using S = AlterPartitionReassignmentsResponse;
    field("throttle_time_ms", &S::throttle_time_ms);
    field("allow_replication_factor_change", &S::allow_replication_factor_change, since(1));
    field("error_code", &S::error_code);
    field("error_message", &S::error_message);
    field("responses", &S::responses);
  }
};

}  // namespace ksim
