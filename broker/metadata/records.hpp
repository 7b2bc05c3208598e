#pragma once

// The records of the metadata log, with Kafka's fields and wire format.

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "broker/protocol/ids.hpp"
#include "broker/protocol/messages/broker_registration.hpp"
#include "broker/protocol/messages/common.hpp"
#include "broker/protocol/messages/incremental_alter_configs.hpp"
#include "broker/protocol/schema.hpp"

namespace ksim {

using DirectoryList = sim::SmallVector<Uuid, 3>;

struct RegisterBrokerRecord {
  static constexpr std::uint32_t type = 0;
  static constexpr Versions versions{.oldest = 0, .newest = 4, .flexible_since = 0};

  BrokerId broker_id;
  bool is_migrating_zk_broker = false;
  Uuid incarnation_id;
  BrokerEpoch broker_epoch;
  std::vector<BrokerRegistrationRequest::Listener> end_points;
  std::vector<BrokerRegistrationRequest::Feature> features;
  std::optional<std::string> rack;
  bool fenced = true;
  bool in_controlled_shutdown = false;
  std::vector<Uuid> log_dirs;

  static void describe(auto& field) {
    using S = RegisterBrokerRecord;
    field("broker_id", &S::broker_id);
    field("is_migrating_zk_broker", &S::is_migrating_zk_broker, since(2));
    field("incarnation_id", &S::incarnation_id);
    field("broker_epoch", &S::broker_epoch);
    field("end_points", &S::end_points);
    field("features", &S::features);
    field("rack", &S::rack);
    field("fenced", &S::fenced);
    field("in_controlled_shutdown", &S::in_controlled_shutdown, since(1));
    field("log_dirs", &S::log_dirs, since(3).tag(0));
  }
};

struct TopicRecord {
  static constexpr std::uint32_t type = 2;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};

  std::string name;
  Uuid topic_id;

  static void describe(auto& field) {
    using S = TopicRecord;
    field("name", &S::name);
    field("topic_id", &S::topic_id);
  }
};

struct PartitionRecord {
  static constexpr std::uint32_t type = 3;
  static constexpr Versions versions{.oldest = 0, .newest = 2, .flexible_since = 0};

  std::int32_t partition_id = -1;
  Uuid topic_id;
  BrokerList replicas;
  BrokerList isr;
  BrokerList removing_replicas;
  BrokerList adding_replicas;
  BrokerId leader;
  LeaderRecoveryState leader_recovery_state = LeaderRecoveryState::recovered;
  LeaderEpoch leader_epoch;
  PartitionEpoch partition_epoch;
  DirectoryList directories;
  std::optional<BrokerList> eligible_leader_replicas;
  std::optional<BrokerList> last_known_elr;

  static void describe(auto& field) {
    using S = PartitionRecord;
    field("partition_id", &S::partition_id);
    field("topic_id", &S::topic_id);
    field("replicas", &S::replicas);
    field("isr", &S::isr);
    field("removing_replicas", &S::removing_replicas);
    field("adding_replicas", &S::adding_replicas);
    field("leader", &S::leader);
    field("leader_recovery_state", &S::leader_recovery_state, since(0).tag(0));
    field("leader_epoch", &S::leader_epoch);
    field("partition_epoch", &S::partition_epoch);
    field("directories", &S::directories, since(1));
    field("eligible_leader_replicas", &S::eligible_leader_replicas, since(2).tag(1));
    field("last_known_elr", &S::last_known_elr, since(2).tag(2));
  }
};

struct ConfigRecord {
  static constexpr std::uint32_t type = 4;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};

  using Resource = ConfigResourceType;

  Resource resource_type = Resource::topic;
  std::string resource_name;  // Empty for the default of all brokers.
  std::string name;
  std::optional<std::string> value;  // Null removes the setting.

  static void describe(auto& field) {
    using S = ConfigRecord;
    field("resource_type", &S::resource_type);
    field("resource_name", &S::resource_name);
    field("name", &S::name);
    field("value", &S::value);
  }
};

/// Holds only what changed.
struct PartitionChangeRecord {
  static constexpr std::uint32_t type = 5;
  static constexpr Versions versions{.oldest = 0, .newest = 2, .flexible_since = 0};

  static constexpr BrokerId same_leader{-2};
  static constexpr auto same_recovery_state = static_cast<LeaderRecoveryState>(-1);

  std::int32_t partition_id = -1;
  Uuid topic_id;
  std::optional<BrokerList> isr;
  BrokerId leader = same_leader;
  std::optional<BrokerList> replicas;
  std::optional<BrokerList> removing_replicas;
  std::optional<BrokerList> adding_replicas;
  LeaderRecoveryState leader_recovery_state = same_recovery_state;
  std::optional<BrokerList> eligible_leader_replicas;
  std::optional<BrokerList> last_known_elr;
  std::optional<DirectoryList> directories;

  PartitionId partition() const { return {topic_id, partition_id}; }

  static void describe(auto& field) {
    using S = PartitionChangeRecord;
    field("partition_id", &S::partition_id);
    field("topic_id", &S::topic_id);
    field("isr", &S::isr, since(0).tag(0));
    field("leader", &S::leader, since(0).tag(1));
    field("replicas", &S::replicas, since(0).tag(2));
    field("removing_replicas", &S::removing_replicas, since(0).tag(3));
    field("adding_replicas", &S::adding_replicas, since(0).tag(4));
    field("leader_recovery_state", &S::leader_recovery_state, since(0).tag(5));
    field("eligible_leader_replicas", &S::eligible_leader_replicas, since(2).tag(6));
    field("last_known_elr", &S::last_known_elr, since(2).tag(7));
    field("directories", &S::directories, since(1).tag(8));
  }
};

struct RemoveTopicRecord {
  static constexpr std::uint32_t type = 9;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};

  Uuid topic_id;

  static void describe(auto& field) { field("topic_id", &RemoveTopicRecord::topic_id); }
};

struct FeatureLevelRecord {
  static constexpr std::uint32_t type = 12;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};

  std::string name;
  std::int16_t feature_level = 0;

  static void describe(auto& field) {
    using S = FeatureLevelRecord;
    field("name", &S::name);
    field("feature_level", &S::feature_level);
  }
};

struct ProducerIdsRecord {
  static constexpr std::uint32_t type = 15;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};

  BrokerId broker_id;
  BrokerEpoch broker_epoch;
  ProducerId next_producer_id{0};

  static void describe(auto& field) {
    using S = ProducerIdsRecord;
    field("broker_id", &S::broker_id);
    field("broker_epoch", &S::broker_epoch);
    field("next_producer_id", &S::next_producer_id);
  }
};

struct BrokerRegistrationChangeRecord {
  static constexpr std::uint32_t type = 17;
  static constexpr Versions versions{.oldest = 0, .newest = 1, .flexible_since = 0};

  enum class Fencing : std::int8_t { unfence = -1, unchanged = 0, fence = 1 };

  BrokerId broker_id;
  BrokerEpoch broker_epoch;
  Fencing fenced = Fencing::unchanged;
  bool in_controlled_shutdown = false;  // False leaves it as it is.

  static void describe(auto& field) {
    using S = BrokerRegistrationChangeRecord;
    field("broker_id", &S::broker_id);
    field("broker_epoch", &S::broker_epoch);
    field("fenced", &S::fenced, since(0).tag(0));
    field("in_controlled_shutdown", &S::in_controlled_shutdown, since(1).tag(1));
  }
};

struct NoOpRecord {
  static constexpr std::uint32_t type = 20;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};

  static void describe(auto& /*field*/) {}
};

/// Empties the ELR and the last known ELR of a topic's partitions.
struct ClearElrRecord {
  static constexpr std::uint32_t type = 28;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};

  std::string topic_name;  // Empty for every topic.

  static void describe(auto& field) { field("topic_name", &ClearElrRecord::topic_name); }
};

using MetadataRecord =
    std::variant<NoOpRecord, RegisterBrokerRecord, BrokerRegistrationChangeRecord, TopicRecord,
                 RemoveTopicRecord, ConfigRecord, PartitionRecord, PartitionChangeRecord, FeatureLevelRecord,
                 ProducerIdsRecord, ClearElrRecord>;
using MetadataRecords = std::vector<MetadataRecord>;

}  // namespace ksim
