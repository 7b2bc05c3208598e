#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "broker/protocol/messages/common.hpp"

namespace ksim {

struct ApiVersionsResponse;

// Asks which APIs and versions the peer speaks.
struct ApiVersionsRequest {
  static constexpr ApiKey api = ApiKey::api_versions;
  static constexpr Versions versions{.oldest = 0, .newest = 5, .flexible_since = 3};
  using Response = ApiVersionsResponse;

  std::string client_software_name;
  std::string client_software_version;
  std::optional<std::string> cluster_id;
  BrokerId node_id;

  static void describe(auto& field) {
    using S = ApiVersionsRequest;
    field("client_software_name", &S::client_software_name, since(3));
    field("client_software_version", &S::client_software_version, since(3));
    field("cluster_id", &S::cluster_id, since(5));
    field("node_id", &S::node_id, since(5));
  }
};

struct ApiVersionsResponse {
  static constexpr ApiKey api = ApiKey::api_versions;
  static constexpr Versions versions = ApiVersionsRequest::versions;

  struct Api {
    ApiKey api_key = ApiKey::produce;
    int16_t min_version = 0;
    int16_t max_version = 0;

    static void describe(auto& field) {
      using S = Api;
      field("api_key", &S::api_key);
      field("min_version", &S::min_version);
      field("max_version", &S::max_version);
    }
  };

  struct SupportedFeature {
    std::string name;
    int16_t min_version = 0;
    int16_t max_version = 0;

    static void describe(auto& field) {
      using S = SupportedFeature;
      field("name", &S::name);
      field("min_version", &S::min_version);
      field("max_version", &S::max_version);
    }
  };

  struct FinalizedFeature {
    std::string name;
    int16_t max_version_level = 0;
    int16_t min_version_level = 0;

    static void describe(auto& field) {
      using S = FinalizedFeature;
      field("name", &S::name);
      field("max_version_level", &S::max_version_level);
      field("min_version_level", &S::min_version_level);
    }
  };

  ErrorCode error_code = ErrorCode::none;
  std::vector<Api> api_keys;
  int32_t throttle_time_ms = 0;
  std::vector<SupportedFeature> supported_features;
  int64_t finalized_features_epoch = -1;
  std::vector<FinalizedFeature> finalized_features;
  bool zk_migration_ready = false;

  static void describe(auto& field) {
    using S = ApiVersionsResponse;
    field("error_code", &S::error_code);
    field("api_keys", &S::api_keys);
    field("throttle_time_ms", &S::throttle_time_ms, since(1));
    field("supported_features", &S::supported_features, since(3).tag(0));
    field("finalized_features_epoch", &S::finalized_features_epoch, since(3).tag(1));
    field("finalized_features", &S::finalized_features, since(3).tag(2));
    field("zk_migration_ready", &S::zk_migration_ready, since(3).tag(3));
  }
};

}  // namespace ksim
