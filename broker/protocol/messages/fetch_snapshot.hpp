#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "broker/protocol/messages/common.hpp"
#include "sim/kernel/bytes.hpp"

namespace ksim {

struct FetchSnapshotResponse;

// Reads part of a snapshot of the metadata log.
struct FetchSnapshotRequest {
  static constexpr ApiKey api = ApiKey::fetch_snapshot;
  static constexpr Versions versions{.oldest = 0, .newest = 1, .flexible_since = 0};
  using Response = FetchSnapshotResponse;

  struct Partition {
    int32_t partition = 0;
    LeaderEpoch current_leader_epoch;
    SnapshotId snapshot_id;
    int64_t position = 0;
    Uuid replica_directory_id;

    static void describe(auto& field) {
      using S = Partition;
      field("partition", &S::partition);
      field("current_leader_epoch", &S::current_leader_epoch);
      field("snapshot_id", &S::snapshot_id);
      field("position", &S::position);
      field("replica_directory_id", &S::replica_directory_id, since(1).tag(0));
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

  std::optional<std::string> cluster_id;
  BrokerId replica_id;
  int32_t max_bytes = std::numeric_limits<int32_t>::max();
  std::vector<Topic> topics;

  static void describe(auto& field) {
    using S = FetchSnapshotRequest;
    field("cluster_id", &S::cluster_id, since(0).tag(0));
    field("replica_id", &S::replica_id);
    field("max_bytes", &S::max_bytes);
    field("topics", &S::topics);
  }
};

struct FetchSnapshotResponse {
  static constexpr ApiKey api = ApiKey::fetch_snapshot;
  static constexpr Versions versions = FetchSnapshotRequest::versions;

  struct Partition {
    int32_t index = 0;
    ErrorCode error_code = ErrorCode::none;
    SnapshotId snapshot_id;
    LeaderIdAndEpoch current_leader{BrokerId{0}, LeaderEpoch{0}};  // Kafka's default, unlike elsewhere.
    int64_t size = 0;
    int64_t position = 0;
    sim::ByteChain unaligned_records;

    static void describe(auto& field) {
      using S = Partition;
      field("index", &S::index);
      field("error_code", &S::error_code);
      field("snapshot_id", &S::snapshot_id);
      field("current_leader", &S::current_leader, since(0).tag(0));
      field("size", &S::size);
      field("position", &S::position);
      field("unaligned_records", &S::unaligned_records);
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
  ErrorCode error_code = ErrorCode::none;
  std::vector<Topic> topics;
  std::vector<VoterEndpoint> node_endpoints;

  static void describe(auto& field) {
    using S = FetchSnapshotResponse;
    field("throttle_time_ms", &S::throttle_time_ms);
    field("error_code", &S::error_code);
    field("topics", &S::topics);
    field("node_endpoints", &S::node_endpoints, since(1).tag(0));
  }
};

}  // namespace ksim
