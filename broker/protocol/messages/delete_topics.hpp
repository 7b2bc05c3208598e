#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "broker/protocol/messages/common.hpp"

namespace ksim {

struct DeleteTopicsResponse;

// Deletes topics by name or id.
struct DeleteTopicsRequest {
  static constexpr ApiKey api = ApiKey::delete_topics;
  static constexpr Versions versions{.oldest = 1, .newest = 6, .flexible_since = 4};
  using Response = DeleteTopicsResponse;

  struct Topic {
    std::optional<std::string> name;
    Uuid topic_id;

    static void describe(auto& field) {
      using S = Topic;
      field("name", &S::name);
      field("topic_id", &S::topic_id);
    }
  };

  std::vector<Topic> topics;
  std::vector<std::string> topic_names;  // Replaced by topics.
  int32_t timeout_ms = 0;

  static void describe(auto& field) {
    using S = DeleteTopicsRequest;
    field("topics", &S::topics, since(6));
    field("topic_names", &S::topic_names, since(0).until(5));
    field("timeout_ms", &S::timeout_ms);
  }
};

struct DeleteTopicsResponse {
  static constexpr ApiKey api = ApiKey::delete_topics;
  static constexpr Versions versions = DeleteTopicsRequest::versions;

  struct Topic {
    std::optional<std::string> name;
    Uuid topic_id;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;

    static void describe(auto& field) {
      using S = Topic;
      field("name", &S::name, since(0).nullable_since(6));
      field("topic_id", &S::topic_id, since(6));
      field("error_code", &S::error_code);
      field("error_message", &S::error_message, since(5));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Topic> responses;

  static void describe(auto& field) {
    using S = DeleteTopicsResponse;
    field("throttle_time_ms", &S::throttle_time_ms);
    field("responses", &S::responses);
  }
};

}  // namespace ksim
