#include "broker/releases/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "broker/releases/kafka_keys.hpp"
#include "broker/releases/producer_rules.hpp"
#include "broker/releases/setting_history.hpp"
#include "broker/releases/setting_row.hpp"
#include "broker/releases/setting_table.hpp"
#include "broker/releases/spelling.hpp"

namespace ksim {
namespace {

using setting_rows::Row;
using setting_rows::rows;

// Ignoring one of these would give an answer that Kafka would not, so only its harmless value is accepted.
struct Unsupported {
  SettingScope scope;
  std::string_view name;
  std::string_view harmless;
  std::string_view feature;
};

constexpr auto unsupported = std::to_array<Unsupported>({
    {SettingScope::broker, "zookeeper.metadata.migration.enable", "false",
     "migration from ZooKeeper to KRaft"},
    {SettingScope::broker, "log.cleanup.policy", "delete", "a cleanup policy other than delete"},
    {SettingScope::broker, "remote.log.storage.system.enable", "false", "tiered storage"},
    {SettingScope::broker, "replica.selector.class", "null", "fetching from followers"},
    {SettingScope::topic, "cleanup.policy", "delete", "a cleanup policy other than delete"},
    {SettingScope::topic, "remote.storage.enable", "false", "tiered storage"},
    {SettingScope::producer, "transactional.id", "null", "a transactional producer"},
    {SettingScope::producer, "transaction.two.phase.commit.enable", "false", "a transactional producer"},
    {SettingScope::producer, "partitioner.rack.aware", "false", "rack-aware partitioning"},
    {SettingScope::consumer, "group.id", "null", "a consumer group"},
    {SettingScope::consumer, "group.instance.id", "null", "a consumer group"},
});

[[noreturn]] void refuse(std::string_view name, const std::string& cause) {
  throw SettingError(std::string(name), cause);
}

template <class Visitor>
auto visit_scope(SettingScope scope, const Visitor& visitor) {
  switch (scope) {
    case SettingScope::broker: return visitor(BrokerConfig{});
    case SettingScope::topic: return visitor(TopicConfig{});
    case SettingScope::producer: return visitor(ProducerConfig{});
    case SettingScope::consumer: return visitor(ConsumerConfig{});
    case SettingScope::admin: break;
  }
  return visitor(AdminConfig{});
}

template <class Config>
const Row<Config>* find_row(std::string_view name) {
  const auto row = std::ranges::find(rows<Config>(), name, &Row<Config>::name);
  return row == rows<Config>().end() ? nullptr : &*row;
}

const Unsupported* find_unsupported(SettingScope scope, std::string_view name) {
  const auto* found = std::ranges::find_if(
      unsupported, [&](const Unsupported& entry) { return entry.scope == scope && entry.name == name; });
  return found == unsupported.end() ? nullptr : found;
}

void require_known(SettingScope scope, std::string_view name) {
  if (is_kafka_setting(scope, name)) return;
  const std::string near = suggestion(name, kafka_keys(scope));
  for (const SettingScope other : all_setting_scopes) {
    if (is_kafka_setting(other, name)) {
      refuse(name, fmt::format("{} belongs in {} settings, not in {} settings{}", in_quotes(name),
                               scope_name(other), scope_name(scope), near));
    }
  }
  refuse(name, fmt::format("unknown {} setting {}{}", scope_name(scope), in_quotes(name), near));
}

void require_supported(SettingScope scope, std::string_view name, std::string_view value) {
  require_known(scope, name);
  value = trimmed(value);
  if (const auto* entry = find_unsupported(scope, name); entry && !same_letters(value, entry->harmless)) {
    refuse(name, fmt::format("{}: {} is not supported yet", name, entry->feature));
  }
  if (name == "auto.offset.reset" && value.starts_with("by_duration:")) {
    refuse(name, "auto.offset.reset: by_duration is not supported yet");
  }
}

template <class Config>
void set(const Row<Config>& row, Config& config, std::string_view value) {
  value = trimmed(value);
  if (!row.default_value && value == "null") return;
  if (!row.set(config, value)) {
    refuse(row.name, fmt::format("{} must be {}, not {}", row.name, row.accepts, in_quotes(value)));
  }
}

template <class Config>
Config applied(Config config, const Settings& settings) {
  for (const Row<Config>& row : rows<Config>()) {
    if (const auto found = settings.find(row.name); found != settings.end()) set(row, config, found->second);
  }
  return config;
}

// The settings that the software reads. Like Kafka, it passes over the others.
Settings read_by(SettingScope scope, const Settings& settings, const Software& software) {
  Settings read;
  for (const auto& [name, value] : settings) {
    require_supported(scope, name, value);
    setting_history::require_value(scope, name, trimmed(value), software);
    if (setting_history::is_read(scope, name, software)) read.emplace(name, value);
  }
  return read;
}

template <class Config>
Config defaults_of(SettingScope scope, const Software& software) {
  Config config;
  config.has = switches_of(software);
  for (const Row<Config>& row : rows<Config>()) {
    if (const auto value = setting_history::older_default(scope, row.name, software.release))
      set(row, config, *value);
  }
  return config;
}

// Whoever sets only the reconnect backoff gets that constant backoff.
template <class Config>
Config client_config(SettingScope scope, const Settings& settings, const Software& software) {
  Config config = applied(defaults_of<Config>(scope, software), settings);
  if (settings.contains("reconnect.backoff.ms") && !settings.contains("reconnect.backoff.max.ms")) {
    config.reconnect_backoff_max = config.reconnect_backoff;
  }
  return config;
}

// A default that is too short grows; a value that the user chose is an error.
void raise_to(sim::Duration& timeout, sim::Duration least, std::string_view name, std::string_view least_name,
              const Settings& settings) {
  if (timeout >= least) return;
  if (settings.contains(name)) {
    refuse(name, fmt::format("{} must be at least {} ({})", name, least_name, sim::to_millis(least)));
  }
  timeout = least;
}

}  // namespace

bool ThrottledReplicas::contains(int32_t partition, int32_t broker) const {
  return all || std::ranges::binary_search(listed, std::pair(partition, broker));
}

std::string_view scope_name(SettingScope scope) {
  constexpr std::array<std::string_view, 5> names{"broker", "topic", "producer", "consumer", "admin"};
  return names.at(static_cast<size_t>(scope));
}

std::vector<SettingInfo> modelled_settings(Release release) {
  std::vector<SettingInfo> all;
  for (const SettingScope scope : all_setting_scopes) {
    if (!setting_history::has_scope(scope, release)) continue;
    visit_scope(scope, [&]<class Config>(const Config&) {
      for (const auto& row : rows<Config>()) {
        if (!setting_history::absence(scope, row.name, release).empty()) continue;
        const auto older = setting_history::older_default(scope, row.name, release);
        all.push_back({row.name, scope, older ? older : row.default_value, row.accepts});
      }
    });
  }
  std::ranges::sort(all, {}, [](const SettingInfo& info) { return std::tuple(info.scope, info.name); });
  return all;
}

bool is_kafka_setting(SettingScope scope, std::string_view name) {
  if (scope == SettingScope::broker && name.starts_with("listener.name.")) return true;
  if (scope != SettingScope::topic && name.starts_with("config.providers.")) return true;
  return std::ranges::binary_search(kafka_keys(scope), name);
}

bool is_ignored_setting(SettingScope scope, std::string_view name) {
  return is_kafka_setting(scope, name) && !find_unsupported(scope, name) &&
         !setting_history::is_message_format(name) &&
         visit_scope(scope, [&]<class Config>(const Config&) { return !find_row<Config>(name); });
}

bool has_effect(SettingScope scope, std::string_view name, const Software& software) {
  return !is_ignored_setting(scope, name) && !setting_history::is_message_format(name) &&
         setting_history::is_read(scope, name, software);
}

void check_setting(SettingScope scope, std::string_view name, std::string_view value) {
  require_supported(scope, name, value);
  visit_scope(scope, [&]<class Config>(Config scratch) {
    if (const auto* row = find_row<Config>(name)) set(*row, scratch, value);
  });
}

BrokerConfig make_broker_config(const Settings& given, const Software& software) {
  const Settings settings = read_by(SettingScope::broker, given, software);
  BrokerConfig config = applied(defaults_of<BrokerConfig>(SettingScope::broker, software), settings);
  config.coordinator = software.coordinator;
  config.release = software.release;
  if (const auto own = settings.find("zookeeper.connection.timeout.ms");
      own == settings.end() || own->second == "null")
    config.zookeeper_connection_timeout = config.zookeeper_session_timeout;
  if (!settings.contains("log.flush.interval.ms"))
    config.topic_defaults.flush = config.log_flush_scheduler_interval;
  if (config.topic_defaults.retention == sim::Duration::zero()) {
    refuse("log.retention.ms", "a broker's log retention time must be -1 (no limit) or at least 1 ms");
  }
  if (config.replica_fetch_wait_max > config.replica_socket_timeout) {
    refuse("replica.socket.timeout.ms",
           "replica.socket.timeout.ms must be at least replica.fetch.wait.max.ms");
  }
  if (config.replica_fetch_wait_max > config.replica_lag_time_max) {
    refuse("replica.lag.time.max.ms", "replica.lag.time.max.ms must be at least replica.fetch.wait.max.ms");
  }
  if (!software.release.includes("0.10.1.0") &&
      config.replica_fetch_max_bytes < config.topic_defaults.max_message_bytes) {
    refuse("replica.fetch.max.bytes",
           "before 0.10.1, replica.fetch.max.bytes must be at least message.max.bytes");
  }
  return config;
}

TopicConfig make_topic_config(const BrokerConfig& broker, const Settings& overrides) {
  return overrides.empty() ? broker.topic_defaults : applied(broker.topic_defaults, overrides);
}

// Unlike brokers and clients, a topic is refused if it has a key that the release does not know.
void check_topic_settings(const BrokerConfig& broker, const Settings& overrides) {
  for (const auto& [name, value] : overrides) {
    check_setting(SettingScope::topic, name, value);
    if (const std::string why = setting_history::absence(SettingScope::topic, name, broker.release);
        !why.empty()) {
      refuse(name, fmt::format("{} {}, and this is {}", name, why, broker.release.name()));
    }
    setting_history::require_value(SettingScope::topic, name, trimmed(value),
                                   {broker.release, broker.coordinator});
  }
}

ProducerConfig make_producer_config(const Settings& given, const Software& software) {
  const Settings settings = read_by(SettingScope::producer, given, software);
  auto config = client_config<ProducerConfig>(SettingScope::producer, settings, software);
  apply_producer_rules(config, settings, software.release);
  const sim::Duration longest = std::chrono::milliseconds(std::numeric_limits<int32_t>::max());
  config.linger = std::min(config.linger, longest);
  raise_to(config.delivery_timeout, std::min(config.linger + config.request_timeout, longest),
           "delivery.timeout.ms", "linger.ms + request.timeout.ms", settings);
  return config;
}

ConsumerConfig make_consumer_config(const Settings& given, const Software& software) {
  const Settings settings = read_by(SettingScope::consumer, given, software);
  auto config = client_config<ConsumerConfig>(SettingScope::consumer, settings, software);
  if (!software.release.includes("2.0.0") && config.request_timeout <= config.fetch_max_wait) {
    refuse("request.timeout.ms", "before Kafka 2.0, request.timeout.ms must be above fetch.max.wait.ms");
  }
  return config;
}

AdminConfig make_admin_config(const Settings& given, const Software& software) {
  const Settings settings = read_by(SettingScope::admin, given, software);
  auto config = client_config<AdminConfig>(SettingScope::admin, settings, software);
  if (!has_effect(SettingScope::admin, "default.api.timeout.ms", software))
    config.default_api_timeout = config.request_timeout;
  raise_to(config.default_api_timeout, config.request_timeout, "default.api.timeout.ms", "request.timeout.ms",
           settings);
  return config;
}

}  // namespace ksim
