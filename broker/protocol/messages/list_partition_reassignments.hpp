#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "broker/protocol/messages/common.hpp"

namespace ksim {

struct ListPartitionReassignmentsResponse;

// Asks which partitions are being moved.
struct ListPartitionReassignmentsRequest {
  static constexpr ApiKey api = ApiKey::list_partition_reassignments;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};
  using Response = ListPartitionReassignmentsResponse;

  struct Topic {
    std::string name;
    std::vector<int32_t> partition_indexes;

    static void describe(auto& field) {
      using S = Topic;
      field("name", &S::name);
      field("partition_indexes", &S::partition_indexes);
    }
  };

  int32_t timeout_ms = 60000;
  std::optional<std::vector<Topic>> topics;  // Null means every partition.

  static void describe(auto& field) {
    using S = ListPartitionReassignmentsRequest;
    field("timeout_ms", &S::timeout_ms);
    field("topics", &S::topics);
  }
};

struct ListPartitionReassignmentsResponse {
  static constexpr ApiKey api = ApiKey::list_partition_reassignments;
  static constexpr Versions versions = ListPartitionReassignmentsRequest::versions;

  struct Partition {
    int32_t partition_index = 0;
    BrokerList replicas;
    BrokerList adding_replicas;
    BrokerList removing_replicas;

    static void describe(auto& field) {
      using S = Partition;
      field("partition_index", &S::partition_index);
      field("replicas", &S::replicas);
      field("adding_replicas", &S::adding_replicas);
      field("removing_replicas", &S::removing_replicas);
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
  ErrorCode error_code = ErrorCode::none;
  std::optional<std::string> error_message;
  std::vector<Topic> topics;

  static void describe(auto& field) {
    using S = ListPartitionReassignmentsResponse;
    field("throttle_time_ms", &S::throttle_time_ms);
    field("error_code", &S::error_code);
    field("error_message", &S::error_message);
    field("topics", &S::topics);
  }
};

}  // namespace ksim
