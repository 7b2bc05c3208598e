#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "broker/protocol/messages/common.hpp"

namespace ksim {

enum class ConfigResourceType : int8_t { topic = 2, broker = 4 };

struct IncrementalAlterConfigsResponse;

// Changes settings while the cluster runs.
struct IncrementalAlterConfigsRequest {
  static constexpr ApiKey api = ApiKey::incremental_alter_configs;
  static constexpr Versions versions{.oldest = 0, .newest = 1, .flexible_since = 1};
  using Response = IncrementalAlterConfigsResponse;

  enum class Operation : int8_t { set = 0, remove = 1, append = 2, subtract = 3 };

  struct Config {
    std::string name;
    Operation config_operation = Operation::set;
    std::optional<std::string> value;

    static void describe(auto& field) {
      using S = Config;
      field("name", &S::name);
      field("config_operation", &S::config_operation);
      field("value", &S::value);
    }
  };

  struct Resource {
    ConfigResourceType resource_type = ConfigResourceType::topic;
    std::string resource_name;  // A topic, a broker id, or empty for every broker.
    std::vector<Config> configs;

    static void describe(auto& field) {
      using S = Resource;
      field("resource_type", &S::resource_type);
      field("resource_name", &S::resource_name);
      field("configs", &S::configs);
    }
  };

  std::vector<Resource> resources;
  bool validate_only = false;

  static void describe(auto& field) {
    using S = IncrementalAlterConfigsRequest;
    field("resources", &S::resources);
    field("validate_only", &S::validate_only);
  }
};

struct IncrementalAlterConfigsResponse {
  static constexpr ApiKey api = ApiKey::incremental_alter_configs;
  static constexpr Versions versions = IncrementalAlterConfigsRequest::versions;

  struct Resource {
    ErrorCode error_code = ErrorCode::none;
    std::optional<std::string> error_message;
    ConfigResourceType resource_type = ConfigResourceType::topic;
    std::string resource_name;

    static void describe(auto& field) {
      using S = Resource;
      field("error_code", &S::error_code);
      field("error_message", &S::error_message);
      field("resource_type", &S::resource_type);
      field("resource_name", &S::resource_name);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Resource> responses;

  static void describe(auto& field) {
    using S = IncrementalAlterConfigsResponse;
    field("throttle_time_ms", &S::throttle_time_ms);
    field("responses", &S::responses);
  }
};

}  // namespace ksim
