#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "broker/protocol/records/compression.hpp"
#include "broker/releases/software.hpp"
#include "sim/kernel/time.hpp"

// Kafka's settings as typed values. A field is Kafka's key with underscores, less any time unit. A
// default-constructed struct has the defaults of Kafka 4.4. "Never" and "no limit" are sim::forever.
// Every setting has a row in setting_table.cpp.
namespace ksim {

enum class TimestampSetting : int8_t { create_time, log_append_time };
enum class OffsetReset : int8_t { latest, earliest, none };
enum class Partitioner : int8_t { built_in, round_robin };
enum class MetadataRecovery : int8_t { rebootstrap, none };
enum class IsolationSetting : int8_t { read_uncommitted, read_committed };

// A topic's replicas whose replication counts against a broker's throttled rate.
struct ThrottledReplicas {
  bool all = false;
  std::vector<std::pair<int32_t, int32_t>> listed;  // partition and broker, sorted

  bool contains(int32_t partition, int32_t broker) const;
  bool operator==(const ThrottledReplicas&) const = default;
};

struct TopicConfig {
  int32_t min_insync_replicas = 1;
  bool unclean_leader_election_enable = false;

  int32_t segment_bytes = 1 << 30;  // internal.segment.bytes sets it too, and may be below 1 MiB
  sim::Duration segment = std::chrono::hours(168);
  sim::Duration segment_jitter{};
  int32_t segment_index_bytes = 10 << 20;
  int32_t index_interval_bytes = 4096;
  int64_t flush_messages = std::numeric_limits<int64_t>::max();
  sim::Duration flush = sim::forever;

  sim::Duration retention = std::chrono::hours(168);
  int64_t retention_bytes = -1;  // negative: no limit

  int32_t max_message_bytes = 1048588;
  std::optional<Compression> compression_type;  // else as the producer sent it
  TimestampSetting message_timestamp_type = TimestampSetting::create_time;
  sim::Duration message_timestamp_before_max = sim::forever;
  sim::Duration message_timestamp_after_max = std::chrono::hours(1);

  ThrottledReplicas leader_replication_throttled_replicas;
  ThrottledReplicas follower_replication_throttled_replicas;

  bool operator==(const TopicConfig&) const = default;
};

// The settings of a broker or a controller.
struct BrokerConfig {
  Switches has;
  CoordinatorMode coordinator = CoordinatorMode::kraft;
  Release release;  // for the settings of its topics; behaviour follows `has`
  std::optional<Release> inter_broker_protocol_version;
  // What log.retention.hours, min.insync.replicas and the other synonyms of topic settings come to.
  TopicConfig topic_defaults;
  std::string broker_rack;  // empty: none

  // Requests and connections
  int32_t num_io_threads = 8;
  sim::Duration connections_max_idle = std::chrono::minutes(10);
  sim::Duration request_timeout = std::chrono::seconds(30);
  sim::Duration socket_connection_setup_timeout = std::chrono::seconds(10);
  sim::Duration socket_connection_setup_timeout_max = std::chrono::seconds(30);
  int32_t fetch_max_bytes = 55 << 20;
  int32_t max_incremental_fetch_session_cache_slots = 1000;

  // Replication
  int32_t num_replica_fetchers = 1;
  sim::Duration replica_lag_time_max = std::chrono::seconds(30);
  int64_t replica_lag_max_messages = 4000;
  sim::Duration replica_fetch_wait_max = std::chrono::milliseconds(500);
  int32_t replica_fetch_min_bytes = 1;
  int32_t replica_fetch_max_bytes = 1 << 20;
  int32_t replica_fetch_response_max_bytes = 10 << 20;
  sim::Duration replica_fetch_backoff = std::chrono::seconds(1);
  sim::Duration replica_socket_timeout = std::chrono::seconds(30);
  sim::Duration replica_high_watermark_checkpoint_interval = std::chrono::seconds(5);

  // Replication throttles, in bytes a second
  int64_t leader_replication_throttled_rate = std::numeric_limits<int64_t>::max();
  int64_t follower_replication_throttled_rate = std::numeric_limits<int64_t>::max();
  int32_t replication_quota_window_num = 11;
  sim::Duration replication_quota_window_size = std::chrono::seconds(1);

  // Log housekeeping
  sim::Duration log_initial_task_delay = std::chrono::seconds(30);
  sim::Duration log_retention_check_interval = std::chrono::minutes(5);
  sim::Duration log_flush_scheduler_interval = sim::forever;
  sim::Duration log_flush_offset_checkpoint_interval = std::chrono::seconds(60);
  sim::Duration log_flush_start_offset_checkpoint_interval = std::chrono::seconds(60);
  sim::Duration producer_id_expiration = std::chrono::hours(24);
  sim::Duration producer_id_expiration_check_interval = std::chrono::minutes(10);

  // Membership
  sim::Duration broker_heartbeat_interval = std::chrono::seconds(2);
  sim::Duration broker_session_timeout = std::chrono::seconds(9);
  sim::Duration initial_broker_registration_timeout = std::chrono::seconds(60);
  bool controlled_shutdown_enable = true;
  sim::Duration controller_socket_timeout = std::chrono::seconds(30);

  // ZooKeeper mode
  sim::Duration zookeeper_session_timeout = std::chrono::seconds(18);
  sim::Duration zookeeper_connection_timeout = std::chrono::seconds(18);
  int32_t controlled_shutdown_max_retries = 3;
  sim::Duration controlled_shutdown_retry_backoff = std::chrono::seconds(5);
  int32_t leader_imbalance_per_broker_percentage = 10;

  // Elections and topics
  bool auto_leader_rebalance_enable = true;
  sim::Duration leader_imbalance_check_interval = std::chrono::seconds(300);
  sim::Duration unclean_leader_election_interval = std::chrono::minutes(5);
  int32_t num_partitions = 1;
  int32_t default_replication_factor = 1;
  bool auto_create_topics_enable = true;
  bool delete_topic_enable = true;

  // The quorum and its metadata log
  sim::Duration controller_quorum_fetch_timeout = std::chrono::seconds(2);
  sim::Duration controller_quorum_election_timeout = std::chrono::seconds(1);
  sim::Duration controller_quorum_election_backoff_max = std::chrono::seconds(1);
  sim::Duration controller_quorum_append_linger = std::chrono::milliseconds(25);
  sim::Duration controller_quorum_request_timeout = std::chrono::seconds(2);
  sim::Duration controller_quorum_retry_backoff = std::chrono::milliseconds(20);
  int32_t controller_quorum_fetch_max_bytes = 1 << 20;
  int32_t controller_quorum_fetch_snapshot_max_bytes = 1 << 20;
  sim::Duration metadata_max_idle_interval = std::chrono::milliseconds(500);  // zero: no no-op records
  int64_t metadata_log_max_record_bytes_between_snapshots = 20 << 20;
  sim::Duration metadata_log_max_snapshot_interval = std::chrono::hours(1);  // zero: never by time
  int32_t metadata_log_segment_bytes = 1 << 30;
  sim::Duration metadata_log_segment = std::chrono::hours(168);
  int64_t metadata_max_retention_bytes = 100 << 20;  // negative: no limit
  sim::Duration metadata_max_retention = std::chrono::hours(168);

  bool operator==(const BrokerConfig&) const = default;
};

// What the three clients share.
struct ClientConfig {
  Switches has;
  // Host names, such as "broker-1". If it is empty, whoever builds the client picks.
  std::vector<std::string> bootstrap_servers;
  sim::Duration request_timeout = std::chrono::seconds(30);
  sim::Duration retry_backoff = std::chrono::milliseconds(100);
  sim::Duration retry_backoff_max = std::chrono::seconds(1);
  sim::Duration reconnect_backoff = std::chrono::milliseconds(50);
  sim::Duration reconnect_backoff_max = std::chrono::seconds(1);
  sim::Duration socket_connection_setup_timeout = std::chrono::seconds(10);
  sim::Duration socket_connection_setup_timeout_max = std::chrono::seconds(30);
  sim::Duration connections_max_idle = std::chrono::minutes(9);
  sim::Duration metadata_max_age = std::chrono::minutes(5);
  MetadataRecovery metadata_recovery_strategy = MetadataRecovery::rebootstrap;
  sim::Duration metadata_recovery_rebootstrap_trigger = std::chrono::minutes(5);

  bool operator==(const ClientConfig&) const = default;
};

struct ProducerConfig : ClientConfig {
  int16_t acks = -1;  // -1 is "all"
  bool enable_idempotence = true;
  int32_t retries = std::numeric_limits<int32_t>::max();
  int32_t max_in_flight_requests_per_connection = 5;
  sim::Duration delivery_timeout = std::chrono::minutes(2);

  sim::Duration linger = std::chrono::milliseconds(5);
  int32_t batch_size = 16384;
  int64_t buffer_memory = 32 << 20;
  sim::Duration max_block = std::chrono::seconds(60);
  int32_t max_request_size = 1 << 20;
  Compression compression_type = Compression::none;
  sim::Duration metadata_max_idle = std::chrono::minutes(5);

  Partitioner partitioner_class = Partitioner::built_in;
  bool partitioner_ignore_keys = false;
  bool partitioner_adaptive_partitioning_enable = true;
  sim::Duration partitioner_availability_timeout{};  // zero: off

  bool operator==(const ProducerConfig&) const = default;
};

struct ConsumerConfig : ClientConfig {
  OffsetReset auto_offset_reset = OffsetReset::latest;
  IsolationSetting isolation_level = IsolationSetting::read_uncommitted;
  int32_t fetch_min_bytes = 1;
  int32_t fetch_max_bytes = 50 << 20;
  sim::Duration fetch_max_wait = std::chrono::milliseconds(500);
  int32_t max_partition_fetch_bytes = 1 << 20;
  int32_t max_poll_records = 500;
  bool check_crcs = true;
  bool allow_auto_create_topics = true;

  bool operator==(const ConsumerConfig&) const = default;
};

struct AdminConfig : ClientConfig {
  AdminConfig() { connections_max_idle = std::chrono::minutes(5); }

  int32_t retries = std::numeric_limits<int32_t>::max();
  sim::Duration default_api_timeout = std::chrono::seconds(60);

  bool operator==(const AdminConfig&) const = default;
};

// Settings as a properties file has them: Kafka's key, and the value as text.
using Settings = std::map<std::string, std::string, std::less<>>;

inline constexpr std::string_view protocol_setting = "inter.broker.protocol.version";

// An unknown or unsupported setting, a bad value, or values that contradict each other.
class SettingError : public std::runtime_error {
 public:
  SettingError(std::string name, const std::string& cause)
      : std::runtime_error(cause), name_(std::move(name)) {}

  const std::string& name() const { return name_; }

 private:
  std::string name_;
};

// Each applies `settings` over the software's defaults, then Kafka's rules between settings (the producer's
// idempotence, for one). Real settings that ksim does not model are skipped. They throw SettingError.
BrokerConfig make_broker_config(const Settings& settings, const Software& software = {});
TopicConfig make_topic_config(const BrokerConfig& broker, const Settings& overrides);
// What the release requires of a topic's settings when they are given. A topic keeps them over an upgrade.
void check_topic_settings(const BrokerConfig& broker, const Settings& overrides);
ProducerConfig make_producer_config(const Settings& settings, const Software& software = {});
ConsumerConfig make_consumer_config(const Settings& settings, const Software& software = {});
AdminConfig make_admin_config(const Settings& settings, const Software& software = {});

}  // namespace ksim
