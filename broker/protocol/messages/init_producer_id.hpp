#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "broker/protocol/messages/common.hpp"

namespace ksim {

struct InitProducerIdResponse;

// Gets the id and epoch that make a producer idempotent.
struct InitProducerIdRequest {
  static constexpr ApiKey api = ApiKey::init_producer_id;
  static constexpr Versions versions{.oldest = 0, .newest = 5, .flexible_since = 2};
  using Response = InitProducerIdResponse;

  std::optional<std::string> transactional_id;
  int32_t transaction_timeout_ms = 0;
  ProducerId producer_id;
  ProducerEpoch producer_epoch;

  static void describe(auto& field) {
    using S = InitProducerIdRequest;
    field("transactional_id", &S::transactional_id);
    field("transaction_timeout_ms", &S::transaction_timeout_ms);
    field("producer_id", &S::producer_id, since(3));
    field("producer_epoch", &S::producer_epoch, since(3));
  }
};

struct InitProducerIdResponse {
  static constexpr ApiKey api = ApiKey::init_producer_id;
  static constexpr Versions versions = InitProducerIdRequest::versions;

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  ProducerId producer_id;
  ProducerEpoch producer_epoch;

  static void describe(auto& field) {
    using S = InitProducerIdResponse;
    field("throttle_time_ms", &S::throttle_time_ms);
    field("error_code", &S::error_code);
    field("producer_id", &S::producer_id);
    field("producer_epoch", &S::producer_epoch);
  }
};

}  // namespace ksim
