#pragma once

#include <cstdint>

#include "broker/protocol/messages/common.hpp"

namespace ksim {

struct AllocateProducerIdsResponse;

// A broker asks the controller for a block of producer ids.
struct AllocateProducerIdsRequest {
  static constexpr ApiKey api = ApiKey::allocate_producer_ids;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};
  using Response = AllocateProducerIdsResponse;

  BrokerId broker_id;
  BrokerEpoch broker_epoch;

  static void describe(auto& field) {
    using S = AllocateProducerIdsRequest;
    field("broker_id", &S::broker_id);
    field("broker_epoch", &S::broker_epoch);
  }
};

struct AllocateProducerIdsResponse {
  static constexpr ApiKey api = ApiKey::allocate_producer_ids;
  static constexpr Versions versions = AllocateProducerIdsRequest::versions;

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  ProducerId producer_id_start;
  int32_t producer_id_len = 0;

  static void describe(auto& field) {
    using S = AllocateProducerIdsResponse;
    field("throttle_time_ms", &S::throttle_time_ms);
    field("error_code", &S::error_code);
    field("producer_id_start", &S::producer_id_start);
    field("producer_id_len", &S::producer_id_len);
  }
};

}  // namespace ksim
