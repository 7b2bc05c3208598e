#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "broker/protocol/messages/common.hpp"

namespace ksim {

struct BrokerHeartbeatResponse;

// Renews a broker's lease, and negotiates fencing and controlled shutdown.
struct BrokerHeartbeatRequest {
  static constexpr ApiKey api = ApiKey::broker_heartbeat;
  static constexpr Versions versions{.oldest = 0, .newest = 2, .flexible_since = 0};
  using Response = BrokerHeartbeatResponse;

  BrokerId broker_id;
  BrokerEpoch broker_epoch;
  Offset current_metadata_offset;
  bool want_fence = false;
  bool want_shut_down = false;
  std::vector<Uuid> offline_log_dirs;
  std::optional<std::vector<Uuid>> cordoned_log_dirs;

  static void describe(auto& field) {
    using S = BrokerHeartbeatRequest;
    field("broker_id", &S::broker_id);
    field("broker_epoch", &S::broker_epoch);
    field("current_metadata_offset", &S::current_metadata_offset);
    field("want_fence", &S::want_fence);
    field("want_shut_down", &S::want_shut_down);
    field("offline_log_dirs", &S::offline_log_dirs, since(1).tag(0));
    field("cordoned_log_dirs", &S::cordoned_log_dirs, since(2).tag(1));
  }
};

struct BrokerHeartbeatResponse {
  static constexpr ApiKey api = ApiKey::broker_heartbeat;
  static constexpr Versions versions = BrokerHeartbeatRequest::versions;

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  bool is_caught_up = false;
  bool is_fenced = true;
  bool should_shut_down = false;

  static void describe(auto& field) {
    using S = BrokerHeartbeatResponse;
    field("throttle_time_ms", &S::throttle_time_ms);
    field("error_code", &S::error_code);
    field("is_caught_up", &S::is_caught_up);
    field("is_fenced", &S::is_fenced);
    field("should_shut_down", &S::should_shut_down);
  }
};

}  // namespace ksim
