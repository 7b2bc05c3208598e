#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "scenarios/plan/nodes.hpp"

// A field that is not set is not compared. A condition on state that does not exist yet is false.
namespace ksim::plan {

// The numbers from `min` to `max`, inclusive.
struct Range {
  static constexpr int64_t unbounded = std::numeric_limits<int64_t>::max();

  int64_t min = 0;
  int64_t max = unbounded;

  constexpr Range() = default;  // any
  constexpr Range(int64_t exactly) : min(exactly), max(exactly) {}
  constexpr Range(int64_t from, int64_t to) : min(from), max(to) {}

  constexpr bool contains(int64_t value) const { return min <= value && value <= max; }
  bool operator==(const Range&) const = default;
};

// `leader: none`. No other range contains -1, so `leader: any` asks for some broker.
inline constexpr Range no_leader{-1};

struct ReplicaCondition {
  std::optional<Range> log_start, hw, leo;

  bool operator==(const ReplicaCondition&) const = default;
};

struct PartitionCondition {
  PartitionName partition;
  std::optional<Node> view;                         // what this broker believes, not the controller
  std::optional<std::variant<Range, Node>> leader;  // ids, or one of the brokers that a name selects
  std::optional<Range> leader_epoch;
  std::optional<BrokerIds> ar, isr, osr, elr;  // `ar` compares in order, the others as sets
  std::optional<BrokerIds> adding, removing;   // of `ar`, during a reassignment
  std::optional<Range> log_start, lw, lso, hw, leo;
  std::map<int32_t, ReplicaCondition> replicas;

  bool operator==(const PartitionCondition&) const = default;
};

// Holds when it is true of every broker selected.
struct BrokerCondition {
  Nodes broker;
  std::optional<Node> view;
  std::optional<bool> running, fenced;
  std::optional<Range> epoch;

  bool operator==(const BrokerCondition&) const = default;
};

// The KRaft quorum, as of the controller that became active last.
struct QuorumCondition {
  std::string quorum = "kraft";
  std::optional<Nodes> leader;  // one of these; an empty list is `none`
  std::optional<Range> epoch, hw;

  bool operator==(const QuorumCondition&) const = default;
};

// Holds when it is true of every KRaft voter selected.
struct ControllerCondition {
  Nodes controller;
  std::optional<bool> running;
  std::vector<std::string> state;  // one of these, unless empty
  std::optional<Nodes> leader;     // as the voter believes
  std::optional<Range> epoch, hw, leo;

  bool operator==(const ControllerCondition&) const = default;
};

struct ConsumerCondition {
  std::string consumer;
  std::optional<Range> read, reread, skipped, vanished;
  std::optional<std::vector<PartitionName>> assigned;  // compares as a set

  bool operator==(const ConsumerCondition&) const = default;
};

// The hold of this name has caught a message.
struct HeldCondition {
  std::string held;

  bool operator==(const HeldCondition&) const = default;
};

using Condition = std::variant<PartitionCondition, BrokerCondition, QuorumCondition, ControllerCondition,
                               ConsumerCondition, HeldCondition>;

struct Expectation {
  std::optional<Range> sent, acked, failed, unknown;
  Range lost{0};
  std::optional<Range> unavailable, duplicated, reordered;
  // By Kafka's name. Only the errors named are compared, but an empty map allows none at all.
  std::optional<std::map<std::string, Range>> errors;
  std::vector<Condition> state;
  std::vector<std::string> violations;  // checks that must be violated

  bool operator==(const Expectation&) const = default;
};

// As a scenario file spells them: "5", "3..7", "any"; "{partition: orders-0, hw: 5}".
std::string to_string(const Range& range);
std::string to_string(const Condition& condition);

}  // namespace ksim::plan
