#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "broker/protocol/messages/common.hpp"

namespace ksim {

struct ElectLeadersResponse;

// Asks the controller for preferred or unclean elections.
struct ElectLeadersRequest {
  static constexpr ApiKey api = ApiKey::elect_leaders;
  static constexpr Versions versions{.oldest = 0, .newest = 2, .flexible_since = 2};
  using Response = ElectLeadersResponse;

  struct Topic {
    std::string topic;
    std::vector<int32_t> partitions;

    static void describe(auto& field) {
      using S = Topic;
      field("topic", &S::topic);
      field("partitions", &S::partitions);
    }
  };

  ElectionType election_type = ElectionType::preferred;
  std::optional<std::vector<Topic>> topic_partitions;  // Null means every partition.
  int32_t timeout_ms = 60000;

  static void describe(auto& field) {
    using S = ElectLeadersRequest;
    field("election_type", &S::election_type, since(1));
    field("topic_partitions", &S::topic_partitions);
    field("timeout_ms", &S::timeout_ms);
  }
};

struct ElectLeadersResponse {
  static constexpr ApiKey api = ApiKey::elect_leaders;
  static constexpr Versions versions = ElectLeadersRequest::versions;

  struct Partition {
    int32_t partition_id = 0;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void describe(auto& field) {
      using S = Partition;
      field("partition_id", &S::partition_id);
      field("error_code", &S::error_code);
      field("error_message", &S::error_message);
    }
  };

  struct Topic {
    std::string topic;
    std::vector<Partition> partition_result;

    static void describe(auto& field) {
      using S = Topic;
      field("topic", &S::topic);
      field("partition_result", &S::partition_result);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<Topic> replica_election_results;

  static void describe(auto& field) {
    using S = ElectLeadersResponse;
    field("throttle_time_ms", &S::throttle_time_ms);
    field("error_code", &S::error_code, since(1));
    field("replica_election_results", &S::replica_election_results);
  }
};

}  // namespace ksim
