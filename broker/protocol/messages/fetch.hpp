#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "broker/protocol/messages/common.hpp"
#include "sim/kernel/bytes.hpp"
#include "sim/kernel/small_vector.hpp"

namespace ksim {

struct FetchResponse;

// Reads record batches: for consumers, for followers, and from the metadata log.
struct FetchRequest {
  static constexpr ApiKey api = ApiKey::fetch;
  static constexpr Versions versions{.oldest = 4, .newest = 18, .flexible_since = 12};
  using Response = FetchResponse;

  struct ReplicaState {
    BrokerId replica_id;
    BrokerEpoch replica_epoch;

    bool operator==(const ReplicaState&) const = default;

    static void describe(auto& field) {
      using S = ReplicaState;
      field("replica_id", &S::replica_id);
      field("replica_epoch", &S::replica_epoch);
    }
  };

  struct Partition {
    int32_t partition = 0;
    LeaderEpoch current_leader_epoch;
    Offset fetch_offset;
    LeaderEpoch last_fetched_epoch;
    Offset log_start_offset;
    int32_t partition_max_bytes = 0;
    Uuid replica_directory_id;
    Offset high_watermark{std::numeric_limits<int64_t>::max()};  // As the fetcher knows it.

    static void describe(auto& field) {
      using S = Partition;
      field("partition", &S::partition);
      field("current_leader_epoch", &S::current_leader_epoch, since(9));
      field("fetch_offset", &S::fetch_offset);
      field("last_fetched_epoch", &S::last_fetched_epoch, since(12));
      field("log_start_offset", &S::log_start_offset, since(5));
      field("partition_max_bytes", &S::partition_max_bytes);
      field("replica_directory_id", &S::replica_directory_id, since(17).tag(0));
      field("high_watermark", &S::high_watermark, since(18).tag(1));
    }
  };

  struct Topic {
    std::string topic;  // Replaced by topic_id.
    Uuid topic_id;
    sim::SmallVector<Partition, 3> partitions;

    static void describe(auto& field) {
      using S = Topic;
      field("topic", &S::topic, since(0).until(12));
      field("topic_id", &S::topic_id, since(13));
      field("partitions", &S::partitions);
    }
  };

  struct ForgottenTopic {
    std::string topic;  // Replaced by topic_id.
    Uuid topic_id;
    std::vector<int32_t> partitions;

    static void describe(auto& field) {
      using S = ForgottenTopic;
      field("topic", &S::topic, since(7).until(12));
      field("topic_id", &S::topic_id, since(13));
      field("partitions", &S::partitions);
    }
  };

  std::optional<std::string> cluster_id;
  BrokerId replica_id;  // Replaced by replica_state.
  ReplicaState replica_state;
  int32_t max_wait_ms = 0;
  int32_t min_bytes = 0;
  int32_t max_bytes = std::numeric_limits<int32_t>::max();
  IsolationLevel isolation_level = IsolationLevel::read_uncommitted;
  int32_t session_id = 0;
  int32_t session_epoch = -1;  // 0 opens a session; -1 uses none.
  sim::SmallVector<Topic, 1> topics;
  std::vector<ForgottenTopic> forgotten_topics_data;
  std::string rack_id;

  static void describe(auto& field) {
    using S = FetchRequest;
    field("cluster_id", &S::cluster_id, since(12).tag(0));
    field("replica_id", &S::replica_id, since(0).until(14));
    field("replica_state", &S::replica_state, since(15).tag(1));
    field("max_wait_ms", &S::max_wait_ms);
    field("min_bytes", &S::min_bytes);
    field("max_bytes", &S::max_bytes);
    field("isolation_level", &S::isolation_level);
    field("session_id", &S::session_id, since(7));
    field("session_epoch", &S::session_epoch, since(7));
    field("topics", &S::topics);
    field("forgotten_topics_data", &S::forgotten_topics_data, since(7));
    field("rack_id", &S::rack_id, since(11));
  }
};

struct FetchResponse {
  static constexpr ApiKey api = ApiKey::fetch;
  static constexpr Versions versions = FetchRequest::versions;

  struct DivergingEpoch {
    LeaderEpoch epoch;
    Offset end_offset;

    bool operator==(const DivergingEpoch&) const = default;

    static void describe(auto& field) {
      using S = DivergingEpoch;
      field("epoch", &S::epoch);
      field("end_offset", &S::end_offset);
    }
  };

  struct AbortedTransaction {
    ProducerId producer_id;
    Offset first_offset;

    static void describe(auto& field) {
      using S = AbortedTransaction;
      field("producer_id", &S::producer_id);
      field("first_offset", &S::first_offset);
    }
  };

  struct Partition {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    Offset high_watermark;
    Offset last_stable_offset;
    Offset log_start_offset;
    DivergingEpoch diverging_epoch;
    LeaderIdAndEpoch current_leader;
    SnapshotId snapshot_id;
    std::optional<std::vector<AbortedTransaction>> aborted_transactions;
    BrokerId preferred_read_replica;
    sim::ByteChain records;

    static void describe(auto& field) {
      using S = Partition;
      field("partition_index", &S::partition_index);
      field("error_code", &S::error_code);
      field("high_watermark", &S::high_watermark);
      field("last_stable_offset", &S::last_stable_offset);
      field("log_start_offset", &S::log_start_offset, since(5));
      field("diverging_epoch", &S::diverging_epoch, since(12).tag(0));
      field("current_leader", &S::current_leader, since(12).tag(1));
      field("snapshot_id", &S::snapshot_id, since(12).tag(2));
      field("aborted_transactions", &S::aborted_transactions);
      field("preferred_read_replica", &S::preferred_read_replica, since(11));
      field("records", &S::records);
    }
  };

  struct Topic {
    std::string topic;  // Replaced by topic_id.
    Uuid topic_id;
    sim::SmallVector<Partition, 3> partitions;

    static void describe(auto& field) {
      using S = Topic;
      field("topic", &S::topic, since(0).until(12));
      field("topic_id", &S::topic_id, since(13));
      field("partitions", &S::partitions);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  int32_t session_id = 0;
  sim::SmallVector<Topic, 1> responses;
  std::vector<NodeEndpoint> node_endpoints;

  static void describe(auto& field) {
    using S = FetchResponse;
    field("throttle_time_ms", &S::throttle_time_ms);
    field("error_code", &S::error_code, since(7));
    field("session_id", &S::session_id, since(7));
    field("responses", &S::responses);
    field("node_endpoints", &S::node_endpoints, since(16).tag(0));
  }
};

}  // namespace ksim
