#include "broker/releases/dynamic_settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <string>

#include "broker/releases/setting_row.hpp"
#include "broker/releases/spelling.hpp"

namespace ksim {
namespace {

// Of a setting's synonyms, only the one in milliseconds is dynamic.
constexpr auto dynamic_broker_settings = std::to_array<std::string_view>(
    {"compression.type", "follower.replication.throttled.rate", "leader.replication.throttled.rate",
     "log.flush.interval.messages", "log.flush.interval.ms", "log.index.interval.bytes",
     "log.index.size.max.bytes", "log.message.timestamp.after.max.ms", "log.message.timestamp.before.max.ms",
     "log.message.timestamp.type", "log.retention.bytes", "log.retention.ms", "log.roll.jitter.ms",
     "log.roll.ms", "log.segment.bytes", "message.max.bytes", "min.insync.replicas",
     "unclean.leader.election.enable"});

constexpr auto dynamic_only_in_kafka = std::to_array<std::string_view>(
    {"log.cleanup.policy", "num.io.threads", "num.replica.fetchers", "producer.id.expiration.ms"});

[[noreturn]] void refuse_change(std::string_view name, std::string_view cause) {
  throw SettingError(std::string(name), fmt::format("{} {}", name, cause));
}

}  // namespace

void check_dynamic_setting(SettingScope scope, std::string_view name, std::optional<std::string_view> value) {
  if (value || !is_kafka_setting(scope, name)) check_setting(scope, name, value.value_or(""));
  if (is_ignored_setting(scope, name))
    refuse_change(name, "is not modelled, so changing it would do nothing");
  if (scope == SettingScope::topic || std::ranges::count(dynamic_broker_settings, name) > 0) return;
  refuse_change(name, std::ranges::count(dynamic_only_in_kafka, name) > 0
                          ? "is dynamic in Kafka, but in ksim it changes only with a restart"
                          : "is not dynamic in Kafka: it changes only with a restart");
}

void apply_dynamic_settings(BrokerConfig& config, const Settings& dynamic) {
  using Row = setting_rows::Row<BrokerConfig>;
  const std::vector<Row>& rows = setting_rows::rows<BrokerConfig>();
  for (const auto& [name, value] : dynamic) {
    const auto row = std::ranges::find(rows, name, &Row::name);
    if (row != rows.end()) row->set(config, trimmed(value));
  }
}

}  // namespace ksim
