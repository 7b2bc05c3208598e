#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "broker/protocol/messages/common.hpp"

namespace ksim {

struct CreatePartitionsResponse;

// Adds partitions to topics.
struct CreatePartitionsRequest {
  static constexpr ApiKey api = ApiKey::create_partitions;
  static constexpr Versions versions{.oldest = 0, .newest = 3, .flexible_since = 2};
  using Response = CreatePartitionsResponse;

  struct Assignment {
    BrokerList broker_ids;

    static void describe(auto& field) {
      using S = Assignment;
      field("broker_ids", &S::broker_ids);
    }
  };

  struct Topic {
    std::string name;
    int32_t count = 0;                                   // The new total.
    std::optional<std::vector<Assignment>> assignments;  // Null lets the controller place them.

    static void describe(auto& field) {
      using S = Topic;
      field("name", &S::name);
      field("count", &S::count);
      field("assignments", &S::assignments);
    }
  };

  std::vector<Topic> topics;
  int32_t timeout_ms = 0;
  bool validate_only = false;

  static void describe(auto& field) {
    using S = CreatePartitionsRequest;
    field("topics", &S::topics);
    field("timeout_ms", &S::timeout_ms);
    field("validate_only", &S::validate_only);
  }
};

struct CreatePartitionsResponse {
  static constexpr ApiKey api = ApiKey::create_partitions;
  static constexpr Versions versions = CreatePartitionsRequest::versions;

  struct Topic {
    std::string name;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void describe(auto& field) {
      using S = Topic;
      field("name", &S::name);
      field("error_code", &S::error_code);
      field("error_message", &S::error_message);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Topic> results;

  static void describe(auto& field) {
    using S = CreatePartitionsResponse;
    field("throttle_time_ms", &S::throttle_time_ms);
    field("results", &S::results);
  }
};

}  // namespace ksim
