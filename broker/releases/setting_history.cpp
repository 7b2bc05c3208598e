// When settings came and went, and which defaults changed. Releases are named exactly.

#include "broker/releases/setting_history.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "broker/releases/features.hpp"
#include "broker/releases/spelling.hpp"

namespace ksim::setting_history {
namespace {

using Scopes = unsigned;

constexpr Scopes only_in(SettingScope scope) { return 1U << static_cast<unsigned>(scope); }

constexpr Scopes broker = only_in(SettingScope::broker), topic = only_in(SettingScope::topic),
                 producer = only_in(SettingScope::producer), consumer = only_in(SettingScope::consumer),
                 admin = only_in(SettingScope::admin), clients = producer | consumer | admin;

// Of a setting that not every release has, or that only one coordinator uses. The first that fits counts.
struct Life {
  Scopes scopes = 0;
  std::string_view name;  // a final '.' makes it a prefix
  std::string_view since;
  std::string_view removed_in;
  std::optional<CoordinatorMode> only;
  std::string_view switch_name;  // flipping this switch makes any release read it
};

constexpr auto kraft = CoordinatorMode::kraft, zookeeper = CoordinatorMode::zookeeper;

constexpr auto lives = std::to_array<Life>({
    {broker, "replica.lag.max.messages", {}, "0.9.0.0", {}, "isr-by-time"},
    {broker, "zookeeper.", {}, "4.0.0", zookeeper},
    {broker, "controlled.shutdown.max.retries", {}, "4.0.0", zookeeper},
    {broker, "controlled.shutdown.retry.backoff.ms", {}, "4.0.0", zookeeper},
    {broker, "leader.imbalance.per.broker.percentage", {}, "4.0.0", zookeeper},
    {broker, protocol_setting, "0.9.0.0", "4.0.0"},
    {broker | topic, "compression.type", "0.9.0.0"},
    {broker, "replica.fetch.backoff.ms", "0.9.0.0"},
    {broker | producer, "request.timeout.ms", "0.9.0.0", {}, {}, "producer-timeouts"},
    {broker, "broker.rack", "0.10.0.0"},
    {broker, "log.message.timestamp.type", "0.10.0.0"},
    {broker, "log.message.format.version", "0.10.0.0", "4.0.0"},
    {broker, "replica.fetch.response.max.bytes", "0.10.1.0"},
    {broker | topic, "leader.replication.throttled.", "0.10.1.0"},
    {broker | topic, "follower.replication.throttled.", "0.10.1.0"},
    {broker, "replication.quota.", "0.10.1.0"},
    {broker, "log.flush.start.offset.checkpoint.interval.ms", "0.11.0.0"},
    {broker, "transactional.id.expiration.ms", "0.11.0.0", "3.4.0"},  // since then, only for transactions
    {broker, "max.incremental.fetch.session.cache.slots", "1.1.0", {}, {}, "fetch-sessions"},
    {broker, "fetch.max.bytes", "2.5.0"},
    {broker | clients, "socket.connection.setup.", "2.7.0", {}, {}, "connection-setup-timeout"},
    {broker, "controller.quorum.fetch.max.bytes", "4.3.0"},
    {broker, "controller.quorum.fetch.snapshot.max.bytes", "4.3.0"},
    {broker, "controller.quorum.", "2.8.0", {}, kraft},
    {broker, "broker.heartbeat.interval.ms", "2.8.0", {}, kraft},
    {broker, "broker.session.timeout.ms", "2.8.0", {}, kraft},
    {broker, "initial.broker.registration.timeout.ms", "2.8.0", {}, kraft},
    {broker, "metadata.max.idle.interval.ms", "3.3.0", {}, kraft},
    {broker, "metadata.log.max.snapshot.interval.ms", "3.4.0", {}, kraft},
    {broker, "metadata.", "3.0.0", {}, kraft},
    {broker, "producer.id.expiration.", "3.4.0"},
    {broker, "log.message.timestamp.before.max.ms", "3.6.0"},
    {broker, "log.message.timestamp.after.max.ms", "3.6.0"},
    {broker, "log.initial.task.delay.ms", "3.8.0"},
    {broker, "unclean.leader.election.interval.ms", "3.9.0", {}, kraft, "kraft-unclean-elections"},

    {topic, "message.timestamp.type", "0.10.0.0"},
    {topic, "message.format.version", "0.10.0.0", "4.0.0"},
    {topic, "message.timestamp.difference.max.ms", "0.10.0.0", "4.0.0"},
    {topic, "message.downconversion.enable", "2.0.0", "4.0.0"},
    {topic, "message.timestamp.", "3.6.0"},
    {topic, "internal.segment.bytes", "4.1.0"},

    {producer, "timeout.ms", {}, "0.11.0.0"},
    {producer, "metadata.fetch.timeout.ms", {}, "0.11.0.0"},
    {producer, "connections.max.idle.ms", "0.9.0.0"},
    {producer, "max.block.ms", "0.9.0.0"},
    {producer, "partitioner.class", "0.9.0.0"},
    {producer, "enable.idempotence", "0.11.0.0"},
    {producer, "delivery.timeout.ms", "2.1.0", {}, {}, "delivery-timeout"},
    {producer, "metadata.max.idle.ms", "2.5.0"},
    {producer, "partitioner.", "3.3.0", {}, {}, "uniform-sticky-partitioner"},
    {consumer, "max.poll.records", "0.10.0.0"},
    {consumer, "fetch.max.bytes", "0.10.1.0"},
    {consumer, "isolation.level", "0.11.0.0"},
    {consumer, "allow.auto.create.topics", "2.3.0"},
    {admin, "default.api.timeout.ms", "2.5.0"},
    {clients, "reconnect.backoff.max.ms", "0.11.0.0", {}, {}, "growing-reconnect-backoff"},
    {clients, "retry.backoff.max.ms", "3.7.0", {}, {}, "growing-retry-backoff"},
    {clients, "metadata.recovery.strategy", "3.8.0", {}, {}, "rebootstrap"},
    {clients, "metadata.recovery.rebootstrap.trigger.ms", "4.0.0", {}, {}, "rebootstrap-trigger"},
});

// The first that fits counts, so a setting's rows go from old to new.
struct OlderDefault {
  Scopes scopes = 0;
  std::string_view name;
  std::string_view before;
  std::string_view value;
  std::string_view from;
};

constexpr std::string_view no_int_limit = "2147483647", no_long_limit = "9223372036854775807";

constexpr auto older_defaults = std::to_array<OlderDefault>({
    {broker | topic, "unclean.leader.election.enable", "0.11.0.0", "true"},
    {broker, "delete.topic.enable", "1.0.0", "false"},
    {broker, "replica.lag.time.max.ms", "2.5.0", "10000"},
    {broker, "zookeeper.session.timeout.ms", "2.5.0", "6000"},
    {broker, "message.max.bytes", "2.5.0", "1000012"},
    {topic, "max.message.bytes", "2.5.0", "1000012"},
    {broker | clients, "socket.connection.setup.timeout.max.ms", "2.8.0", "127000"},
    {broker, "metadata.max.retention.bytes", "3.4.0", "-1"},
    {broker, "log.message.timestamp.after.max.ms", "4.0.0", no_long_limit},
    {topic, "message.timestamp.after.max.ms", "4.0.0", no_long_limit},
    {producer, "reconnect.backoff.ms", "0.9.0.0", "10"},
    {producer, "retries", "2.1.0", "0"},
    {producer, "partitioner.class", "3.3.0",
     "org.apache.kafka.clients.producer.internals.DefaultPartitioner"},
    {producer, "acks", "3.0.0", "1"},
    {producer, "enable.idempotence", "3.0.0", "false"},
    {producer, "linger.ms", "4.0.0", "0"},
    {consumer, "fetch.min.bytes", "0.9.0.1", "1024", "0.9.0.0"},
    {consumer, "request.timeout.ms", "0.10.1.0", "40000"},
    {consumer, "request.timeout.ms", "2.0.0", "305000"},
    {consumer, "max.poll.records", "0.10.1.0", no_int_limit},
    {admin, "request.timeout.ms", "2.5.0", "120000", "0.11.0.0"},
    {admin, "retries", "2.5.0", "5", "0.11.0.0"},
    {clients, "metadata.recovery.strategy", "4.0.0", "none"},

    // What a release did before it had the setting
    {broker, "replica.fetch.backoff.ms", "0.9.0.0", "0"},
    {broker, "replica.fetch.response.max.bytes", "0.10.1.0", no_int_limit},
    {broker, "fetch.max.bytes", "2.5.0", no_int_limit},
    {broker, "metadata.log.max.record.bytes.between.snapshots", "3.0.0", no_long_limit},
    {broker, "metadata.max.retention.ms", "3.0.0", "-1"},
    {broker, "metadata.max.idle.interval.ms", "3.3.0", "0"},
    {broker, "metadata.log.max.snapshot.interval.ms", "3.4.0", "0"},
    {broker, "producer.id.expiration.ms", "3.4.0", "604800000"},
    {broker, "controller.quorum.fetch.max.bytes", "4.3.0", "8388608"},
    {broker, "controller.quorum.fetch.snapshot.max.bytes", "4.3.0", "8388608"},
    {producer, "connections.max.idle.ms", "0.9.0.0", "-1"},
    {consumer, "fetch.max.bytes", "0.10.1.0", no_int_limit},
});

struct FeatureValue {
  std::string_view name;
  std::string_view value;
  Feature feature;
};

constexpr auto feature_values = std::to_array<FeatureValue>({
    {"enable.idempotence", "true", {features::idempotence.name, features::idempotence.since}},
    {"compression.type", "zstd", features::zstd},
    {"isolation.level", "read_committed", features::read_committed},
    {"partitioner.class", "RoundRobinPartitioner", features::round_robin},
});

const Life& life_of(SettingScope scope, std::string_view name) {
  static constexpr Life always;
  const auto* found = std::ranges::find_if(lives, [&](const Life& life) {
    return (life.scopes & only_in(scope)) != 0 &&
           (life.name.ends_with('.') ? name.starts_with(life.name) : name == life.name);
  });
  return found == lives.end() ? always : *found;
}

}  // namespace

bool has_scope(SettingScope scope, Release release) {
  if (scope == SettingScope::admin) return release.includes("0.11.0.0");
  return scope != SettingScope::consumer || release.includes("0.9.0.0");
}

std::string absence(SettingScope scope, std::string_view name, Release release) {
  const Life& life = life_of(scope, name);
  if (!life.since.empty() && !release.includes(life.since))
    return fmt::format("came with Kafka {}", life.since);
  return release.includes(life.removed_in) ? fmt::format("was removed in Kafka {}", life.removed_in) : "";
}

bool is_read(SettingScope scope, std::string_view name, const Software& software) {
  const Life& life = life_of(scope, name);
  if (life.only && life.only != software.coordinator) return false;
  return software.flips.contains(life.switch_name) || absence(scope, name, software.release).empty();
}

std::optional<std::string_view> older_default(SettingScope scope, std::string_view name, Release release) {
  for (const OlderDefault& row : older_defaults) {
    if ((row.scopes & only_in(scope)) != 0 && row.name == name && !release.includes(row.before) &&
        (row.from.empty() || release.includes(row.from))) {
      return row.value;
    }
  }
  return std::nullopt;
}

void require_value(SettingScope scope, std::string_view name, std::string_view value,
                   const Software& software) {
  const auto refuse = [&](std::string_view cause) {
    throw SettingError(std::string(name), fmt::format("{}: {}", name, cause));
  };
  const std::string_view last_word = value.substr(value.rfind('.') + 1);
  for (const FeatureValue& asking : feature_values) {
    try {
      if (name == asking.name && same_letters(last_word, asking.value))
        require_feature(asking.feature, software);
    } catch (const ReleaseError& error) {
      refuse(error.what());
    }
  }
  const std::string_view floor_since = name == "log.segment.bytes" ? "4.0.0"
                                       : name == "segment.bytes"   ? "4.1.0"
                                                                   : "";
  if (software.release.includes(floor_since) && parse_integer(value).value_or(1 << 20) < 1 << 20) {
    refuse(fmt::format("from Kafka {} it must be at least 1048576{}", floor_since,
                       scope == SettingScope::topic ? "; internal.segment.bytes can be less" : ""));
  }
  if (is_message_format(name) && value.starts_with("0.") && !value.starts_with("0.11") &&
      software.release.includes("0.11.0.0") && is_read(scope, name, software)) {
    refuse(
        "an old format on a newer broker is not supported; turn the switches leader-epochs and "
        "record-batches off");
  }
}

bool is_message_format(std::string_view name) { return name.ends_with("message.format.version"); }

}  // namespace ksim::setting_history
