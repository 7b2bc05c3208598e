#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "broker/protocol/messages/common.hpp"
#include "sim/kernel/bytes.hpp"
#include "sim/kernel/small_vector.hpp"

namespace ksim {

struct ProduceResponse;

// Appends record batches to partitions.
struct ProduceRequest {
  static constexpr ApiKey api = ApiKey::produce;
  static constexpr Versions versions{.oldest = 3, .newest = 13, .flexible_since = 9};
  using Response = ProduceResponse;

  struct Partition {
    int32_t index = 0;
    sim::ByteChain records;

    static void describe(auto& field) {
      using S = Partition;
      field("index", &S::index);
      field("records", &S::records);
    }
  };

  struct Topic {
    std::string name;  // Replaced by topic_id.
    Uuid topic_id;
    sim::SmallVector<Partition, 3> partition_data;

    static void describe(auto& field) {
      using S = Topic;
      field("name", &S::name, since(0).until(12));
      field("topic_id", &S::topic_id, since(13));
      field("partition_data", &S::partition_data);
    }
  };

  std::optional<std::string> transactional_id;
  int16_t acks = 0;  // 0, 1, or -1 for all.
  int32_t timeout_ms = 0;
  sim::SmallVector<Topic, 1> topic_data;

  static void describe(auto& field) {
    using S = ProduceRequest;
    field("transactional_id", &S::transactional_id);
    field("acks", &S::acks);
    field("timeout_ms", &S::timeout_ms);
    field("topic_data", &S::topic_data);
  }
};

struct ProduceResponse {
  static constexpr ApiKey api = ApiKey::produce;
  static constexpr Versions versions = ProduceRequest::versions;

  struct RecordError {
    int32_t batch_index = 0;
    std::optional<std::string> batch_index_error_message;

    static void describe(auto& field) {
      using S = RecordError;
      field("batch_index", &S::batch_index);
      field("batch_index_error_message", &S::batch_index_error_message);
    }
  };

  struct Partition {
    int32_t index = 0;
    ErrorCode error_code = ErrorCode::none;
    Offset base_offset;
    Timestamp log_append_time_ms = -1;
    Offset log_start_offset;
    std::vector<RecordError> record_errors;
    std::optional<std::string> error_message;
    LeaderIdAndEpoch current_leader;

    static void describe(auto& field) {
      using S = Partition;
      field("index", &S::index);
      field("error_code", &S::error_code);
      field("base_offset", &S::base_offset);
      field("log_append_time_ms", &S::log_append_time_ms);
      field("log_start_offset", &S::log_start_offset, since(5));
      field("record_errors", &S::record_errors, since(8));
      field("error_message", &S::error_message, since(8));
      field("current_leader", &S::current_leader, since(10).tag(0));
    }
  };

  struct Topic {
    std::string name;  // Replaced by topic_id.
    Uuid topic_id;
    sim::SmallVector<Partition, 3> partition_responses;

    static void describe(auto& field) {
      using S = Topic;
      field("name", &S::name, since(0).until(12));
      field("topic_id", &S::topic_id, since(13));
      field("partition_responses", &S::partition_responses);
    }
  };

  sim::SmallVector<Topic, 1> responses;
  int32_t throttle_time_ms = 0;
  std::vector<NodeEndpoint> node_endpoints;

  static void describe(auto& field) {
    using S = ProduceResponse;
    field("responses", &S::responses);
    field("throttle_time_ms", &S::throttle_time_ms);
    field("node_endpoints", &S::node_endpoints, since(10).tag(0));
  }
};

}  // namespace ksim
