#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "broker/protocol/messages/common.hpp"

namespace ksim {

struct ListOffsetsResponse;

// Finds the offset for a timestamp, or either end of a partition.
struct ListOffsetsRequest {
  static constexpr ApiKey api = ApiKey::list_offsets;
  static constexpr Versions versions{.oldest = 1, .newest = 11, .flexible_since = 6};
  using Response = ListOffsetsResponse;

  // Timestamps with a special meaning.
  static constexpr Timestamp latest_timestamp = -1;
  static constexpr Timestamp earliest_timestamp = -2;
  static constexpr Timestamp max_timestamp = -3;

  struct Partition {
    int32_t partition_index = 0;
    LeaderEpoch current_leader_epoch;
    Timestamp timestamp = 0;

    static void describe(auto& field) {
      using S = Partition;
      field("partition_index", &S::partition_index);
      field("current_leader_epoch", &S::current_leader_epoch, since(4));
      field("timestamp", &S::timestamp);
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

  BrokerId replica_id;
  IsolationLevel isolation_level = IsolationLevel::read_uncommitted;
  std::vector<Topic> topics;
  int32_t timeout_ms = 0;

  static void describe(auto& field) {
    using S = ListOffsetsRequest;
    field("replica_id", &S::replica_id);
    field("isolation_level", &S::isolation_level, since(2));
    field("topics", &S::topics);
    field("timeout_ms", &S::timeout_ms, since(10));
  }
};

struct ListOffsetsResponse {
  static constexpr ApiKey api = ApiKey::list_offsets;
  static constexpr Versions versions = ListOffsetsRequest::versions;

  struct Partition {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    Timestamp timestamp = -1;
    Offset offset;
    LeaderEpoch leader_epoch;

    static void describe(auto& field) {
      using S = Partition;
      field("partition_index", &S::partition_index);
      field("error_code", &S::error_code);
      field("timestamp", &S::timestamp);
      field("offset", &S::offset);
      field("leader_epoch", &S::leader_epoch, since(4));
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
    using S = ListOffsetsResponse;
    field("throttle_time_ms", &S::throttle_time_ms, since(2));
    field("topics", &S::topics);
  }
};

}  // namespace ksim
