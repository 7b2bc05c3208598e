#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "broker/protocol/messages/common.hpp"

namespace ksim {

struct BrokerRegistrationResponse;

// Announces one incarnation of a broker to the controller.
struct BrokerRegistrationRequest {
  static constexpr ApiKey api = ApiKey::broker_registration;
  static constexpr Versions versions{.oldest = 0, .newest = 4, .flexible_since = 0};
  using Response = BrokerRegistrationResponse;

  struct Listener {
    std::string name;
    std::string host;
    uint16_t port = 0;
    int16_t security_protocol = 0;

    static void describe(auto& field) {
      using S = Listener;
      field("name", &S::name);
      field("host", &S::host);
      field("port", &S::port);
      field("security_protocol", &S::security_protocol);
    }
  };

  struct Feature {
    std::string name;
    int16_t min_supported_version = 0;
    int16_t max_supported_version = 0;

    static void describe(auto& field) {
      using S = Feature;
      field("name", &S::name);
      field("min_supported_version", &S::min_supported_version);
      field("max_supported_version", &S::max_supported_version);
    }
  };

  BrokerId broker_id;
  std::string cluster_id;
  Uuid incarnation_id;
  std::vector<Listener> listeners;
  std::vector<Feature> features;
  std::optional<std::string> rack;
  bool is_migrating_zk_broker = false;
  std::vector<Uuid> log_dirs;
  BrokerEpoch previous_broker_epoch;  // -1 unless the shutdown was clean.

  static void describe(auto& field) {
    using S = BrokerRegistrationRequest;
    field("broker_id", &S::broker_id);
    field("cluster_id", &S::cluster_id);
    field("incarnation_id", &S::incarnation_id);
    field("listeners", &S::listeners);
    field("features", &S::features);
    field("rack", &S::rack);
    field("is_migrating_zk_broker", &S::is_migrating_zk_broker, since(1));
    field("log_dirs", &S::log_dirs, since(2));
    field("previous_broker_epoch", &S::previous_broker_epoch, since(3));
  }
};

struct BrokerRegistrationResponse {
  static constexpr ApiKey api = ApiKey::broker_registration;
  static constexpr Versions versions = BrokerRegistrationRequest::versions;

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  BrokerEpoch broker_epoch;

  static void describe(auto& field) {
    using S = BrokerRegistrationResponse;
    field("throttle_time_ms", &S::throttle_time_ms);
    field("error_code", &S::error_code);
    field("broker_epoch", &S::broker_epoch);
  }
};

}  // namespace ksim
