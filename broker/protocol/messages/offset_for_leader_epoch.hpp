#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "broker/protocol/messages/common.hpp"

namespace ksim {

struct OffsetForLeaderEpochResponse;

// Asks where a leader epoch ended, which shows whether the log was truncated.
struct OffsetForLeaderEpochRequest {
  static constexpr ApiKey api = ApiKey::offset_for_leader_epoch;
  static constexpr Versions versions{.oldest = 2, .newest = 4, .flexible_since = 4};
  using Response = OffsetForLeaderEpochResponse;

  struct Partition {
    int32_t partition = 0;
    LeaderEpoch current_leader_epoch;
    LeaderEpoch leader_epoch;

    static void describe(auto& field) {
      using S = Partition;
      field("partition", &S::partition);
      field("current_leader_epoch", &S::current_leader_epoch);
      field("leader_epoch", &S::leader_epoch);
    }
  };

  struct Topic {
    std::string topic;
    std::vector<Partition> partitions;

    static void describe(auto& field) {
      using S = Topic;
      field("topic", &S::topic);
      field("partitions", &S::partitions);
    }
  };

  BrokerId replica_id{-2};
  std::vector<Topic> topics;

  static void describe(auto& field) {
    using S = OffsetForLeaderEpochRequest;
    field("replica_id", &S::replica_id, since(3));
    field("topics", &S::topics);
  }
};

struct OffsetForLeaderEpochResponse {
  static constexpr ApiKey api = ApiKey::offset_for_leader_epoch;
  static constexpr Versions versions = OffsetForLeaderEpochRequest::versions;

  struct Partition {
    ErrorCode error_code = ErrorCode::none;
    int32_t partition = 0;
    LeaderEpoch leader_epoch;
    Offset end_offset;

    static void describe(auto& field) {
      using S = Partition;
      field("error_code", &S::error_code);
      field("partition", &S::partition);
      field("leader_epoch", &S::leader_epoch);
      field("end_offset", &S::end_offset);
    }
  };

  struct Topic {
    std::string topic;
    std::vector<Partition> partitions;

    static void describe(auto& field) {
      using S = Topic;
      field("topic", &S::topic);
      field("partitions", &S::partitions);
    }
  };

  int32_t throttle_time_ms = 0;
  std::vector<Topic> topics;

  static void describe(auto& field) {
    using S = OffsetForLeaderEpochResponse;
    field("throttle_time_ms", &S::throttle_time_ms);
    field("topics", &S::topics);
  }
};

}  // namespace ksim
