#pragma once

// What Kafka keeps in ZooKeeper. The paths are Kafka's; the contents are in the wire format instead of JSON.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/controller/decision.hpp"
#include "broker/protocol/messages/zookeeper/client.hpp"
#include "broker/protocol/messages/zookeeper/control.hpp"
#include "broker/releases/settings.hpp"
#include "broker/wire/codec.hpp"

namespace ksim::znode {

inline constexpr const char* brokers = "/brokers/ids";
inline constexpr const char* topics = "/brokers/topics";
inline constexpr const char* controller = "/controller";
inline constexpr const char* controller_epoch = "/controller_epoch";
inline constexpr const char* deletions = "/admin/delete_topics";
inline constexpr const char* isr_changes = "/isr_change_notification";
inline constexpr const char* topic_settings = "/config/topics";
inline constexpr const char* broker_settings = "/config/brokers";
inline constexpr const char* setting_changes = "/config/changes";
inline constexpr const char* cluster = "/cluster/id";
inline constexpr const char* producer_ids = "/latest_producer_id_block";

inline std::string child(std::string_view parent, std::string_view name) {
  return std::string(parent) + '/' + std::string(name);
}
inline std::string partitions(std::string_view topic) { return child(topics, topic) + "/partitions"; }
inline std::string partition(std::string_view topic, std::int32_t index) {
  return child(partitions(topic), std::to_string(index));
}
inline std::string state(std::string_view topic, std::int32_t index) {
  return partition(topic, index) + "/state";
}
/// With no id, the defaults of all brokers.
inline std::string settings_of(BrokerId broker) {
  return child(broker_settings, broker.valid() ? std::to_string(broker.value) : "<default>");
}

/// The rest of the path, if it lies under `parent`.
inline std::optional<std::string_view> below(std::string_view parent, std::string_view path) {
  if (path.size() <= parent.size() || !path.starts_with(parent) || path[parent.size()] != '/')
    return std::nullopt;
  return path.substr(parent.size() + 1);
}

/// An id, an epoch or a count.
struct Number {
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};

  std::int64_t number = 0;

  static void describe(auto& field) { field("number", &Number::number); }
};

struct Broker {
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};

  NodeEndpoint endpoint;

  static void describe(auto& field) { field("endpoint", &Broker::endpoint); }
};

/// During a reassignment `replicas` is the target, followed by those that are being removed.
struct Assignment {
  BrokerList replicas;
  BrokerList adding;
  BrokerList removing;

  bool is_moving() const { return !adding.empty() || !removing.empty(); }
  bool operator==(const Assignment&) const = default;

  static void describe(auto& field) {
    using S = Assignment;
    field("replicas", &S::replicas);
    field("adding", &S::adding);
    field("removing", &S::removing);
  }
};

struct Topic {
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};

  Uuid id;
  std::vector<Assignment> partitions;

  static void describe(auto& field) {
    using S = Topic;
    field("id", &S::id);
    field("partitions", &S::partitions);
  }
};

struct State {
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};

  BrokerId leader;
  LeaderEpoch leader_epoch;
  BrokerList isr;
  ControllerEpoch controller_epoch;
  /// Only for reports: why it was written.
  ChangeReason reason = ChangeReason::created;
  BrokerId about;

  static void describe(auto& field) {
    using S = State;
    field("leader", &S::leader);
    field("leader_epoch", &S::leader_epoch);
    field("isr", &S::isr);
    field("controller_epoch", &S::controller_epoch);
    field("reason", &S::reason);
    field("about", &S::about);
  }
};

struct IsrChange {
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};

  struct Partition {
    std::string topic;
    std::int32_t index = 0;

    static void describe(auto& field) {
      using S = Partition;
      field("topic", &S::topic);
      field("index", &S::index);
    }
  };

  std::vector<Partition> partitions;

  static void describe(auto& field) { field("partitions", &IsrChange::partitions); }
};

struct Config {
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};

  struct Entry {
    std::string name;
    std::string value;

    static void describe(auto& field) {
      using S = Entry;
      field("name", &S::name);
      field("value", &S::value);
    }
  };

  std::vector<Entry> entries;

  static void describe(auto& field) { field("entries", &Config::entries); }
};

/// Empty if the node is missing.
template <class Content>
std::optional<Content> decode(const ZkAnswer& answer) {
  return answer.code == ZkCode::ok ? wire::decode<Content>(answer.data) : std::nullopt;
}

inline std::int32_t number_in(const ZkAnswer& answer, std::int32_t otherwise) {
  return static_cast<std::int32_t>(decode<Number>(answer).value_or(Number{otherwise}).number);
}
/// Invalid if there is no controller.
inline BrokerId controller_in(const ZkAnswer& answer) { return BrokerId(number_in(answer, -1)); }

Settings decode_settings(const ZkAnswer& answer);
std::string encode_settings(const Settings& settings);
/// The records that turn `before` into `after`, for the topic or broker whose settings are at `path`.
std::vector<ConfigRecord> differences(std::string_view path, const Settings& before, const Settings& after);

inline ZkMulti create(std::string path, std::string data = {},
                      ZkOperation::Kind kind = ZkOperation::Kind::create) {
  return {{{kind, std::move(path), std::move(data)}}};
}
inline ZkMulti set(std::string path, std::string data, std::int32_t version = zk_any_version) {
  return {{{ZkOperation::Kind::set, std::move(path), std::move(data), version}}};
}
inline ZkMulti remove(std::string path) { return {{{ZkOperation::Kind::remove, std::move(path)}}}; }

}  // namespace ksim::znode
