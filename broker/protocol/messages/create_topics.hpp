#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "broker/protocol/messages/common.hpp"

namespace ksim {

struct CreateTopicsResponse;

// Creates topics, with given or automatic placement.
struct CreateTopicsRequest {
  static constexpr ApiKey api = ApiKey::create_topics;
  static constexpr Versions versions{.oldest = 2, .newest = 7, .flexible_since = 5};
  using Response = CreateTopicsResponse;

  struct Assignment {
    int32_t partition_index = 0;
    BrokerList broker_ids;

    static void describe(auto& field) {
      using S = Assignment;
      field("partition_index", &S::partition_index);
      field("broker_ids", &S::broker_ids);
    }
  };

  struct Config {
    std::string name;
    std::optional<std::string> value;

    static void describe(auto& field) {
      using S = Config;
      field("name", &S::name);
      field("value", &S::value);
    }
  };

  struct Topic {
    std::string name;
    int32_t num_partitions = 0;
    int16_t replication_factor = 0;
    std::vector<Assignment> assignments;
    std::vector<Config> configs;

    static void describe(auto& field) {
      using S = Topic;
      field("name", &S::name);
      field("num_partitions", &S::num_partitions);
      field("replication_factor", &S::replication_factor);
      field("assignments", &S::assignments);
      field("configs", &S::configs);
    }
  };

  std::vector<Topic> topics;
  int32_t timeout_ms = 60000;
  bool validate_only = false;

  static void describe(auto& field) {
    using S = CreateTopicsRequest;
    field("topics", &S::topics);
    field("timeout_ms", &S::timeout_ms);
    field("validate_only", &S::validate_only);
  }
};

struct CreateTopicsResponse {
  static constexpr ApiKey api = ApiKey::create_topics;
  static constexpr Versions versions = CreateTopicsRequest::versions;

  struct Config {
    std::string name;
    std::optional<std::string> value;
    bool read_only = false;
    int8_t config_source = -1;
    bool is_sensitive = false;

    static void describe(auto& field) {
      using S = Config;
      field("name", &S::name);
      field("value", &S::value);
      field("read_only", &S::read_only);
      field("config_source", &S::config_source);
      field("is_sensitive", &S::is_sensitive);
    }
  };

  struct Topic {
    std::string name;
    Uuid topic_id;
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    ErrorCode topic_config_error_code = ErrorCode::none;
    int32_t num_partitions = -1;
    int16_t replication_factor = -1;
    std::optional<std::vector<Config>> configs;

    static void describe(auto& field) {
      using S = Topic;
      field("name", &S::name);
      field("topic_id", &S::topic_id, since(7));
      field("error_code", &S::error_code);
      field("error_message", &S::error_message);
      field("topic_config_error_code", &S::topic_config_error_code, since(5).tag(0));
      field("num_partitions", &S::num_partitions, since(5));
      field("replication_factor", &S::replication_factor, since(5));
      field("configs", &S::configs, since(5));
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  static void describe(auto& field) {
    using S = CreateTopicsResponse;
    field("throttle_time_ms", &S::throttle_time_ms);
    field("topics", &S::topics);
  }
};

}  // namespace ksim
