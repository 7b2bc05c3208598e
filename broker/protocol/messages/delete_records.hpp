#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "broker/protocol/messages/common.hpp"

namespace ksim {

struct DeleteRecordsResponse;

// Moves the log start offset of partitions forward.
struct DeleteRecordsRequest {
  static constexpr ApiKey api = ApiKey::delete_records;
  static constexpr Versions versions{.oldest = 0, .newest = 2, .flexible_since = 2};
  using Response = DeleteRecordsResponse;

  struct Partition {
    int32_t partition_index = 0;
    Offset offset;  // -1 means the high watermark.

    static void describe(auto& field) {
      using S = Partition;
      field("partition_index", &S::partition_index);
      field("offset", &S::offset);
    }
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void describe(auto& field) {
      using S = Topic;
      field("name", &S::name);
      field("partitions", &S::partitions);
    }
  };

  std::vector<Topic> topics;
  int32_t timeout_ms = 0;

  static void describe(auto& field) {
    using S = DeleteRecordsRequest;
    field("topics", &S::topics);
    field("timeout_ms", &S::timeout_ms);
  }
};

struct DeleteRecordsResponse {
  static constexpr ApiKey api = ApiKey::delete_records;
  static constexpr Versions versions = DeleteRecordsRequest::versions;

  struct Partition {
    int32_t partition_index = 0;
    Offset low_watermark;
    ErrorCode error_code = ErrorCode::none;

    static void describe(auto& field) {
      using S = Partition;
      field("partition_index", &S::partition_index);
      field("low_watermark", &S::low_watermark);
      field("error_code", &S::error_code);
    }
  };

  struct Topic {
    std::string name;
    std::vector<Partition> partitions;

    static void describe(auto& field) {
      using S = Topic;
      field("name", &S::name);
      field("partitions", &S::partitions);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  static void describe(auto& field) {
    using S = DeleteRecordsResponse;
    field("throttle_time_ms", &S::throttle_time_ms);
    field("topics", &S::topics);
  }
};

}  // namespace ksim
