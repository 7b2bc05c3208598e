#pragma once

#include <cstdint>
#include <vector>

#include "broker/protocol/messages/common.hpp"

namespace ksim {

struct AlterPartitionResponse;

// A leader proposes a new ISR to the controller.
struct AlterPartitionRequest {
  static constexpr ApiKey api = ApiKey::alter_partition;
  static constexpr Versions versions{.oldest = 2, .newest = 3, .flexible_since = 0};
  using Response = AlterPartitionResponse;

  struct BrokerState {
    BrokerId broker_id;
    BrokerEpoch broker_epoch;

    static void describe(auto& field) {
      using S = BrokerState;
      field("broker_id", &S::broker_id);
      field("broker_epoch", &S::broker_epoch);
    }
  };

  struct Partition {
    int32_t partition_index = 0;
    LeaderEpoch leader_epoch;
    BrokerList new_isr;  // Replaced by new_isr_with_epochs.
    std::vector<BrokerState> new_isr_with_epochs;
    LeaderRecoveryState leader_recovery_state = LeaderRecoveryState::recovered;
    PartitionEpoch partition_epoch;

    static void describe(auto& field) {
      using S = Partition;
      field("partition_index", &S::partition_index);
      field("leader_epoch", &S::leader_epoch);
      field("new_isr", &S::new_isr, since(0).until(2));
      field("new_isr_with_epochs", &S::new_isr_with_epochs, since(3));
      field("leader_recovery_state", &S::leader_recovery_state);
      field("partition_epoch", &S::partition_epoch);
    }
  };

  struct Topic {
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void describe(auto& field) {
      using S = Topic;
      field("topic_id", &S::topic_id);
      field("partitions", &S::partitions);
    }
  };

  BrokerId broker_id;
  BrokerEpoch broker_epoch;
  std::vector<Topic> topics;

  static void describe(auto& field) {
    using S = AlterPartitionRequest;
    field("broker_id", &S::broker_id);
    field("broker_epoch", &S::broker_epoch);
    field("topics", &S::topics);
  }
};

struct AlterPartitionResponse {
  static constexpr ApiKey api = ApiKey::alter_partition;
  static constexpr Versions versions = AlterPartitionRequest::versions;

  struct Partition {
    int32_t partition_index = 0;
    ErrorCode error_code = ErrorCode::none;
    BrokerId leader_id;
    LeaderEpoch leader_epoch;
    BrokerList isr;
    LeaderRecoveryState leader_recovery_state = LeaderRecoveryState::recovered;
    PartitionEpoch partition_epoch;

    static void describe(auto& field) {
      using S = Partition;
      field("partition_index", &S::partition_index);
      field("error_code", &S::error_code);
      field("leader_id", &S::leader_id);
      field("leader_epoch", &S::leader_epoch);
      field("isr", &S::isr);
      field("leader_recovery_state", &S::leader_recovery_state);
      field("partition_epoch", &S::partition_epoch);
    }
  };

  struct Topic {
    Uuid topic_id;
    std::vector<Partition> partitions;

    static void describe(auto& field) {
      using S = Topic;
      field("topic_id", &S::topic_id);
      field("partitions", &S::partitions);
    }
  };

  int32_t throttle_time_ms = 0;
  ErrorCode error_code = ErrorCode::none;
  std::vector<Topic> topics;

  static void describe(auto& field) {
    using S = AlterPartitionResponse;
    field("throttle_time_ms", &S::throttle_time_ms);
    field("error_code", &S::error_code);
    field("topics", &S::topics);
  }
};

}  // namespace ksim
