#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ksim::plan {

// The admin client's name, as a node and as a host.
inline constexpr std::string_view admin_name = "admin";

// "orders-0". The constructors that take text throw PlanError if it is malformed.
struct PartitionName {
  std::string topic;
  int32_t index = 0;

  PartitionName() = default;
  PartitionName(std::string topic_name, int32_t partition) : topic(std::move(topic_name)), index(partition) {}
  PartitionName(const char* text) : PartitionName(parse(text)) {}
  static PartitionName parse(std::string_view text);

  auto operator<=>(const PartitionName&) const = default;
};

// Selects nodes. Roles and remembered names are resolved when the step runs.
struct Node {
  enum class Kind : uint8_t {
    broker,             // 2 or broker-2: `id`
    controller,         // controller-1: `id`
    named,              // `name`: a producer, a consumer, the admin client, or what `as` remembered
    leader,             // leader(orders-0): `partition`
    active_controller,  // controller
    standby,            // the first KRaft voter that runs and is not the active controller
    self,               // in a `when` on an event: the node where it happened
    brokers,
    controllers,
    clients,  // the producers and consumers
    rack,     // rack(east): `name`
  };

  Kind kind = Kind::broker;
  int32_t id = 0;
  std::string name;
  PartitionName partition;

  Node() = default;
  Node(int32_t broker) : id(broker) {}
  Node(const char* text) : Node(parse(text)) {}
  static Node parse(std::string_view text);

  bool operator==(const Node&) const = default;
};

using Nodes = std::vector<Node>;
using BrokerIds = std::vector<int32_t>;

// As a scenario file spells them.
std::string to_string(const PartitionName& partition);
std::string to_string(const Node& node);

}  // namespace ksim::plan
