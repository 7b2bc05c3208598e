#pragma once

#include <cstdint>
#include <vector>

#include "broker/protocol/messages/common.hpp"

namespace ksim {

struct AssignReplicasToDirsResponse;

// A broker tells the controller which of its log directories holds each replica.
struct AssignReplicasToDirsRequest {
  static constexpr ApiKey api = ApiKey::assign_replicas_to_dirs;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};
  using Response = AssignReplicasToDirsResponse;

  struct Partition {
    int32_t partition_index = 0;

    static void describe(auto& field) { field("partition_index", &Partition::partition_index); }
  };

  struct Topic {
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void describe(auto& field) {
      field("topic_id", &Topic::topic_id);
      field("partitions", &Topic::partitions);
    }
  };

  struct Directory {
    Uuid id;
    std::vector<Topic> topics;

    static void describe(auto& field) {
      field("id", &Directory::id);
      field("topics", &Directory::topics);
    }
  };

  BrokerId broker_id;
  BrokerEpoch broker_epoch;
  std::vector<Directory> directories;

  static void describe(auto& field) {
    using S = AssignReplicasToDirsRequest;
    field("broker_id", &S::broker_id);
    field("broker_epoch", &S::broker_epoch);
    field("directories", &S::directories);
  }
};

struct AssignReplicasToDirsResponse {
  static constexpr ApiKey api = ApiKey::assign_replicas_to_dirs;
  static constexpr Versions versions = AssignReplicasToDirsRequest::versions;

  struct Partition {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;

    static void describe(auto& field) {
      field("partition_index", &Partition::partition_index);
      field("error_code", &Partition::error_code);
    }
  };

  struct Topic {
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void describe(auto& field) {
      field("topic_id", &Topic::topic_id);
      field("partitions", &Topic::partitions);
    }
  };

  struct Directory {
    Uuid id;
    std::vector<Topic> topics;

    static void describe(auto& field) {
      field("id", &Directory::id);
      field("topics", &Directory::topics);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<Directory> directories;

  static void describe(auto& field) {
    using S = AssignReplicasToDirsResponse;
    field("throttle_time_ms", &S::throttle_time_ms);
    field("error_code", &S::error_code);
    field("directories", &S::directories);
  }
};

}  // namespace ksim
