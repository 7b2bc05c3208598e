// One row for each setting that ksim models: its name, its field, its latest default, and its values.
// setting_history.cpp has what differs by release.
// Ranges are the widest that Kafka has had. Where Kafka states none, they leave out what no broker could run
// with.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <chrono>
#include <limits>

#include "broker/releases/setting_row.hpp"
#include "broker/releases/spelling.hpp"

namespace ksim::setting_rows {
namespace {

constexpr int64_t int_max = std::numeric_limits<int32_t>::max();
constexpr int64_t long_max = std::numeric_limits<int64_t>::max();
constexpr std::string_view long_max_text = "9223372036854775807";
constexpr int64_t max_threads = 1024;  // each is a fiber with a stack
constexpr auto null = std::nullopt;

Parser<int64_t> number(int64_t min, int64_t max = int_max, std::string_view unit = "") {
  return {fmt::format("a whole number{}{} from {}{}", unit.empty() ? "" : " of ", unit, min,
                      max == long_max ? " up" : fmt::format(" to {}", max)),
          [=](std::string_view text) -> std::optional<int64_t> {
            const auto value = parse_integer(text);
            return value && *value >= min && *value <= max ? value : std::nullopt;
          }};
}

// A negative time, where the range allows one, is "no limit".
Parser<sim::Duration> time_in(sim::Duration unit, std::string_view unit_name, int64_t min, int64_t max) {
  Parser<int64_t> count = number(min, max, unit_name);
  return {std::move(count.accepts),
          [unit, parse = std::move(count.parse)](std::string_view text) -> std::optional<sim::Duration> {
            const auto value = parse(text);
            if (!value) return std::nullopt;
            return *value < 0 || *value >= sim::forever / unit ? sim::forever : *value * unit;
          }};
}

auto millis(int64_t min, int64_t max = int_max) {
  return time_in(std::chrono::milliseconds(1), "milliseconds", min, max);
}
auto long_millis(int64_t min) { return millis(min, long_max); }
auto seconds(int64_t min) { return time_in(std::chrono::seconds(1), "seconds", min, long_max); }
auto minutes(int64_t min) { return time_in(std::chrono::minutes(1), "minutes", min, int_max); }
auto hours(int64_t min) { return time_in(std::chrono::hours(1), "hours", min, int_max); }

template <class Value>
Parser<Value> one_of(std::vector<std::pair<std::string_view, Value>> choices) {
  std::vector<std::string_view> words;
  words.reserve(choices.size());
  for (const auto& choice : choices) words.push_back(choice.first);
  return {fmt::format("one of {}", fmt::join(words, ", ")),
          [choices = std::move(choices)](std::string_view text) -> std::optional<Value> {
            for (const auto& [word, value] : choices) {
              if (same_letters(word, text)) return std::optional<Value>(std::in_place, value);
            }
            return std::nullopt;
          }};
}

auto boolean() { return one_of<bool>({{"true", true}, {"false", false}}); }

template <class Value>
Parser<Value> codec(std::vector<std::pair<std::string_view, Value>> choices) {
  for (const auto each : {Compression::gzip, Compression::snappy, Compression::lz4, Compression::zstd}) {
    choices.emplace_back(compression_name(each), each);
  }
  return one_of(std::move(choices));
}

auto topic_codec() {
  return codec<std::optional<Compression>>({{"producer", std::nullopt}, {"uncompressed", Compression::none}});
}

auto timestamp_type() {
  return one_of<TimestampSetting>(
      {{"CreateTime", TimestampSetting::create_time}, {"LogAppendTime", TimestampSetting::log_append_time}});
}

auto partitioner() {
  return one_of<Partitioner>(
      {{"org.apache.kafka.clients.producer.RoundRobinPartitioner", Partitioner::round_robin},
       {"org.apache.kafka.clients.producer.internals.DefaultPartitioner", Partitioner::built_in},
       {"RoundRobinPartitioner", Partitioner::round_robin}});
}

Parser<std::string> any_text() {
  return {"text", [](std::string_view text) { return std::string(text); }};
}

Parser<std::vector<std::string>> broker_hosts() {
  return {"brokers separated by commas, each as 2, broker-2 or broker-2:9092",
          [](std::string_view text) -> std::optional<std::vector<std::string>> {
            constexpr std::string_view prefix = "broker-";
            std::vector<std::string> hosts;
            for (std::string_view host : split_list(text)) {
              if (host.starts_with(prefix)) host.remove_prefix(prefix.size());
              const auto id = parse_integer(host.substr(0, host.find(':')));
              if (!id) return std::nullopt;
              hosts.push_back(fmt::format("{}{}", prefix, *id));
            }
            return hosts;
          }};
}

Parser<ThrottledReplicas> throttled_replicas() {
  return {"* for all, or pairs of partition and broker such as 0:1,0:2",
          [](std::string_view text) -> std::optional<ThrottledReplicas> {
            ThrottledReplicas replicas{.all = text == "*"};
            if (replicas.all) return replicas;
            for (const std::string_view pair : split_list(text)) {
              const size_t colon = pair.find(':');
              if (colon == std::string_view::npos) return std::nullopt;
              const auto partition = number(0).parse(pair.substr(0, colon));
              const auto broker = number(0).parse(pair.substr(colon + 1));
              if (!partition || !broker) return std::nullopt;
              replicas.listed.emplace_back(*partition, *broker);
            }
            std::ranges::sort(replicas.listed);
            return replicas;
          }};
}

// The steps within a release, such as -IV1, are not told apart.
Parser<Release> protocol_version() {
  return {"a release, such as 2.4 or 0.10.2-IV0", [](std::string_view text) -> std::optional<Release> {
            try {
              return Release::parse(text.substr(0, text.find("-IV")));
            } catch (const ReleaseError&) {
              return std::nullopt;
            }
          }};
}

template <class Config>
std::vector<Row<Config>> client_rows(std::string_view max_idle, std::vector<Row<Config>> own) {
  using C = ClientConfig;
  own.insert(own.end(), {
                            {"bootstrap.servers", &C::bootstrap_servers,
                             std::is_same_v<Config, AdminConfig> ? std::optional<std::string_view>("") : null,
                             broker_hosts()},
                            {"request.timeout.ms", &C::request_timeout, "30000", millis(0)},
                            {"retry.backoff.ms", &C::retry_backoff, "100", long_millis(0)},
                            {"retry.backoff.max.ms", &C::retry_backoff_max, "1000", long_millis(0)},
                            {"reconnect.backoff.ms", &C::reconnect_backoff, "50", long_millis(0)},
                            {"reconnect.backoff.max.ms", &C::reconnect_backoff_max, "1000", long_millis(0)},
                            {"socket.connection.setup.timeout.ms", &C::socket_connection_setup_timeout,
                             "10000", long_millis(1)},
                            {"socket.connection.setup.timeout.max.ms",
                             &C::socket_connection_setup_timeout_max, "30000", long_millis(1)},
                            {"connections.max.idle.ms", &C::connections_max_idle, max_idle, long_millis(-1)},
                            {"metadata.max.age.ms", &C::metadata_max_age, "300000", long_millis(0)},
                            {"metadata.recovery.strategy", &C::metadata_recovery_strategy, "rebootstrap",
                             one_of<MetadataRecovery>({{"rebootstrap", MetadataRecovery::rebootstrap},
                                                       {"none", MetadataRecovery::none}})},
                            {"metadata.recovery.rebootstrap.trigger.ms",
                             &C::metadata_recovery_rebootstrap_trigger, "300000", long_millis(0)},
                        });
  return own;
}

}  // namespace

template <>
const std::vector<Row<TopicConfig>>& rows() {
  using T = TopicConfig;
  static const std::vector<Row<T>> table{
      {"min.insync.replicas", &T::min_insync_replicas, "1", number(1)},
      {"unclean.leader.election.enable", &T::unclean_leader_election_enable, "false", boolean()},
      {"segment.bytes", &T::segment_bytes, "1073741824", number(14)},
      {"internal.segment.bytes", &T::segment_bytes, null, number(1)},
      {"segment.ms", &T::segment, "604800000", long_millis(1)},
      {"segment.jitter.ms", &T::segment_jitter, "0", long_millis(0)},
      {"segment.index.bytes", &T::segment_index_bytes, "10485760", number(4)},
      {"index.interval.bytes", &T::index_interval_bytes, "4096", number(0)},
      {"flush.messages", &T::flush_messages, long_max_text, number(1, long_max)},
      {"flush.ms", &T::flush, long_max_text, long_millis(0)},
      {"retention.ms", &T::retention, "604800000", long_millis(-1)},
      {"retention.bytes", &T::retention_bytes, "-1", number(-1, long_max)},
      {"max.message.bytes", &T::max_message_bytes, "1048588", number(0)},
      {"compression.type", &T::compression_type, "producer", topic_codec()},
      {"message.timestamp.type", &T::message_timestamp_type, "CreateTime", timestamp_type()},
      {"message.timestamp.before.max.ms", &T::message_timestamp_before_max, long_max_text, long_millis(0)},
      {"message.timestamp.after.max.ms", &T::message_timestamp_after_max, "3600000", long_millis(0)},
      {"leader.replication.throttled.replicas", &T::leader_replication_throttled_replicas, "",
       throttled_replicas()},
      {"follower.replication.throttled.replicas", &T::follower_replication_throttled_replicas, "",
       throttled_replicas()},
  };
  return table;
}

template <>
const std::vector<Row<BrokerConfig>>& rows() {
  using B = BrokerConfig;
  using T = TopicConfig;
  static const std::vector<Row<B>> table{
      // Synonyms of topic settings
      {"min.insync.replicas", &T::min_insync_replicas, "1", number(1)},
      {"unclean.leader.election.enable", &T::unclean_leader_election_enable, "false", boolean()},
      {"log.segment.bytes", &T::segment_bytes, "1073741824", number(14)},
      {"log.roll.hours", &T::segment, "168", hours(1)},
      {"log.roll.ms", &T::segment, null, long_millis(1)},
      {"log.roll.jitter.hours", &T::segment_jitter, "0", hours(0)},
      {"log.roll.jitter.ms", &T::segment_jitter, null, long_millis(0)},
      {"log.index.size.max.bytes", &T::segment_index_bytes, "10485760", number(4)},
      {"log.index.interval.bytes", &T::index_interval_bytes, "4096", number(0)},
      {"log.flush.interval.messages", &T::flush_messages, long_max_text, number(1, long_max)},
      {"log.flush.interval.ms", &T::flush, null, long_millis(0)},
      {"log.retention.hours", &T::retention, "168", hours(-1)},
      {"log.retention.minutes", &T::retention, null, minutes(-1)},
      {"log.retention.ms", &T::retention, null, long_millis(-1)},
      {"log.retention.bytes", &T::retention_bytes, "-1", number(-1, long_max)},
      {"message.max.bytes", &T::max_message_bytes, "1048588", number(0)},
      {"compression.type", &T::compression_type, "producer", topic_codec()},
      {"log.message.timestamp.type", &T::message_timestamp_type, "CreateTime", timestamp_type()},
      {"log.message.timestamp.before.max.ms", &T::message_timestamp_before_max, long_max_text,
       long_millis(0)},
      {"log.message.timestamp.after.max.ms", &T::message_timestamp_after_max, "3600000", long_millis(0)},

      {protocol_setting, &B::inter_broker_protocol_version, null, protocol_version()},
      {"broker.rack", &B::broker_rack, null, any_text()},
      {"num.io.threads", &B::num_io_threads, "8", number(1, max_threads)},
      {"connections.max.idle.ms", &B::connections_max_idle, "600000", long_millis(-1)},
      {"request.timeout.ms", &B::request_timeout, "30000", millis(1)},
      {"socket.connection.setup.timeout.ms", &B::socket_connection_setup_timeout, "10000", long_millis(1)},
      {"socket.connection.setup.timeout.max.ms", &B::socket_connection_setup_timeout_max, "30000",
       long_millis(1)},
      {"fetch.max.bytes", &B::fetch_max_bytes, "57671680", number(1024)},
      {"max.incremental.fetch.session.cache.slots", &B::max_incremental_fetch_session_cache_slots, "1000",
       number(0)},

      {"num.replica.fetchers", &B::num_replica_fetchers, "1", number(1, max_threads)},
      {"replica.lag.time.max.ms", &B::replica_lag_time_max, "30000", long_millis(2)},
      {"replica.lag.max.messages", &B::replica_lag_max_messages, "4000", number(0, long_max)},
      {"replica.fetch.wait.max.ms", &B::replica_fetch_wait_max, "500", millis(0)},
      {"replica.fetch.min.bytes", &B::replica_fetch_min_bytes, "1", number(0)},
      {"replica.fetch.max.bytes", &B::replica_fetch_max_bytes, "1048576", number(0)},
      {"replica.fetch.response.max.bytes", &B::replica_fetch_response_max_bytes, "10485760", number(0)},
      {"replica.fetch.backoff.ms", &B::replica_fetch_backoff, "1000", millis(0)},
      {"replica.socket.timeout.ms", &B::replica_socket_timeout, "30000", millis(1)},
      {"replica.high.watermark.checkpoint.interval.ms", &B::replica_high_watermark_checkpoint_interval,
       "5000", long_millis(1)},

      {"leader.replication.throttled.rate", &B::leader_replication_throttled_rate, long_max_text,
       number(0, long_max)},
      {"follower.replication.throttled.rate", &B::follower_replication_throttled_rate, long_max_text,
       number(0, long_max)},
      {"replication.quota.window.num", &B::replication_quota_window_num, "11", number(1)},
      {"replication.quota.window.size.seconds", &B::replication_quota_window_size, "1", seconds(1)},

      {"log.initial.task.delay.ms", &B::log_initial_task_delay, "30000", long_millis(0)},
      {"log.retention.check.interval.ms", &B::log_retention_check_interval, "300000", long_millis(1)},
      {"log.flush.scheduler.interval.ms", &B::log_flush_scheduler_interval, long_max_text, long_millis(1)},
      {"log.flush.offset.checkpoint.interval.ms", &B::log_flush_offset_checkpoint_interval, "60000",
       millis(1)},
      {"log.flush.start.offset.checkpoint.interval.ms", &B::log_flush_start_offset_checkpoint_interval,
       "60000", millis(1)},
      {"producer.id.expiration.ms", &B::producer_id_expiration, "86400000", millis(1)},
      {"transactional.id.expiration.ms", &B::producer_id_expiration, "604800000", millis(1)},
      {"producer.id.expiration.check.interval.ms", &B::producer_id_expiration_check_interval, "600000",
       millis(1)},

      {"broker.heartbeat.interval.ms", &B::broker_heartbeat_interval, "2000", millis(1)},
      {"broker.session.timeout.ms", &B::broker_session_timeout, "9000", millis(1)},
      {"initial.broker.registration.timeout.ms", &B::initial_broker_registration_timeout, "60000", millis(1)},
      {"controlled.shutdown.enable", &B::controlled_shutdown_enable, "true", boolean()},
      {"controller.socket.timeout.ms", &B::controller_socket_timeout, "30000", millis(1)},

      {"zookeeper.session.timeout.ms", &B::zookeeper_session_timeout, "18000", millis(1)},
      {"zookeeper.connection.timeout.ms", &B::zookeeper_connection_timeout, null, millis(1)},
      {"controlled.shutdown.max.retries", &B::controlled_shutdown_max_retries, "3", number(0)},
      {"controlled.shutdown.retry.backoff.ms", &B::controlled_shutdown_retry_backoff, "5000", long_millis(0)},
      {"leader.imbalance.per.broker.percentage", &B::leader_imbalance_per_broker_percentage, "10", number(0)},

      {"auto.leader.rebalance.enable", &B::auto_leader_rebalance_enable, "true", boolean()},
      {"leader.imbalance.check.interval.seconds", &B::leader_imbalance_check_interval, "300", seconds(1)},
      {"unclean.leader.election.interval.ms", &B::unclean_leader_election_interval, "300000", long_millis(1)},
      {"num.partitions", &B::num_partitions, "1", number(1)},
      {"default.replication.factor", &B::default_replication_factor, "1", number(1)},
      {"auto.create.topics.enable", &B::auto_create_topics_enable, "true", boolean()},
      {"delete.topic.enable", &B::delete_topic_enable, "true", boolean()},

      {"controller.quorum.fetch.timeout.ms", &B::controller_quorum_fetch_timeout, "2000", millis(1)},
      {"controller.quorum.election.timeout.ms", &B::controller_quorum_election_timeout, "1000", millis(1)},
      {"controller.quorum.election.backoff.max.ms", &B::controller_quorum_election_backoff_max, "1000",
       millis(0)},
      {"controller.quorum.append.linger.ms", &B::controller_quorum_append_linger, "25", millis(0)},
      {"controller.quorum.request.timeout.ms", &B::controller_quorum_request_timeout, "2000", millis(0)},
      {"controller.quorum.retry.backoff.ms", &B::controller_quorum_retry_backoff, "20", millis(0)},
      {"controller.quorum.fetch.max.bytes", &B::controller_quorum_fetch_max_bytes, "1048576", number(1)},
      {"controller.quorum.fetch.snapshot.max.bytes", &B::controller_quorum_fetch_snapshot_max_bytes,
       "1048576", number(1)},
      {"metadata.max.idle.interval.ms", &B::metadata_max_idle_interval, "500", millis(0)},
      {"metadata.log.max.record.bytes.between.snapshots", &B::metadata_log_max_record_bytes_between_snapshots,
       "20971520", number(1, long_max)},
      {"metadata.log.max.snapshot.interval.ms", &B::metadata_log_max_snapshot_interval, "3600000",
       long_millis(0)},
      {"metadata.log.segment.bytes", &B::metadata_log_segment_bytes, "1073741824", number(8 << 20)},
      {"metadata.log.segment.ms", &B::metadata_log_segment, "604800000", long_millis(1)},
      {"metadata.max.retention.bytes", &B::metadata_max_retention_bytes, "104857600", number(-1, long_max)},
      {"metadata.max.retention.ms", &B::metadata_max_retention, "604800000", long_millis(-1)},
  };
  return table;
}

template <>
const std::vector<Row<ProducerConfig>>& rows() {
  using P = ProducerConfig;
  static const auto table = client_rows<P>(
      "540000",
      {
          {"acks", &P::acks, "all", one_of<int>({{"all", -1}, {"-1", -1}, {"0", 0}, {"1", 1}})},
          {"enable.idempotence", &P::enable_idempotence, "true", boolean()},
          {"retries", &P::retries, "2147483647", number(0)},
          {"max.in.flight.requests.per.connection", &P::max_in_flight_requests_per_connection, "5",
           number(1)},
          {"delivery.timeout.ms", &P::delivery_timeout, "120000", millis(0)},
          {"linger.ms", &P::linger, "5", long_millis(0)},
          {"batch.size", &P::batch_size, "16384", number(0)},
          {"buffer.memory", &P::buffer_memory, "33554432", number(0, long_max)},
          {"max.block.ms", &P::max_block, "60000", long_millis(0)},
          {"metadata.fetch.timeout.ms", &P::max_block, "60000", long_millis(0)},
          {"timeout.ms", &P::request_timeout, "30000", millis(0)},
          {"max.request.size", &P::max_request_size, "1048576", number(0)},
          {"compression.type", &P::compression_type, "none",
           codec<Compression>({{"none", Compression::none}})},
          {"metadata.max.idle.ms", &P::metadata_max_idle, "300000", long_millis(5000)},
          {"partitioner.class", &P::partitioner_class, null, partitioner()},
          {"partitioner.ignore.keys", &P::partitioner_ignore_keys, "false", boolean()},
          {"partitioner.adaptive.partitioning.enable", &P::partitioner_adaptive_partitioning_enable, "true",
           boolean()},
          {"partitioner.availability.timeout.ms", &P::partitioner_availability_timeout, "0", long_millis(0)},
      });
  return table;
}

template <>
const std::vector<Row<ConsumerConfig>>& rows() {
  using C = ConsumerConfig;
  static const auto table = client_rows<C>(
      "540000", {
                    {"auto.offset.reset", &C::auto_offset_reset, "latest",
                     one_of<OffsetReset>({{"latest", OffsetReset::latest},
                                          {"earliest", OffsetReset::earliest},
                                          {"none", OffsetReset::none}})},
                    {"isolation.level", &C::isolation_level, "read_uncommitted",
                     one_of<IsolationSetting>({{"read_uncommitted", IsolationSetting::read_uncommitted},
                                               {"read_committed", IsolationSetting::read_committed}})},
                    {"fetch.min.bytes", &C::fetch_min_bytes, "1", number(0)},
                    {"fetch.max.bytes", &C::fetch_max_bytes, "52428800", number(0)},
                    {"fetch.max.wait.ms", &C::fetch_max_wait, "500", millis(0)},
                    {"max.partition.fetch.bytes", &C::max_partition_fetch_bytes, "1048576", number(0)},
                    {"max.poll.records", &C::max_poll_records, "500", number(1)},
                    {"check.crcs", &C::check_crcs, "true", boolean()},
                    {"allow.auto.create.topics", &C::allow_auto_create_topics, "true", boolean()},
                });
  return table;
}

template <>
const std::vector<Row<AdminConfig>>& rows() {
  using A = AdminConfig;
  static const auto table =
      client_rows<A>("300000", {
                                   {"retries", &A::retries, "2147483647", number(0)},
                                   {"default.api.timeout.ms", &A::default_api_timeout, "60000", millis(0)},
                               });
  return table;
}

}  // namespace ksim::setting_rows
