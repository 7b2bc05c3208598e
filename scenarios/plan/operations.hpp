#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "broker/releases/settings.hpp"
#include "scenarios/plan/nodes.hpp"
#include "sim/kernel/time.hpp"

// The steps that reshape a running cluster. docs/operations.md says what they mean.
namespace ksim::plan {

// Either `replicas` or `cancel`.
struct Reassign {
  PartitionName partition;
  BrokerIds replicas;
  bool cancel = false;
  std::optional<int64_t> throttle;  // bytes a second
  bool keep_throttle = false;       // nobody removes it when the move ends
  bool wait = true;

  bool operator==(const Reassign&) const = default;
};

// Of a topic, of brokers one by one, or with neither of the whole cluster.
struct AlterConfig {
  std::string topic;
  Nodes broker;
  Settings config;
  std::vector<std::string> remove;
  bool wait = true;

  bool operator==(const AlterConfig&) const = default;
};

struct AddPartitions {
  std::string topic;
  int32_t partitions = 0;           // the new total
  std::vector<BrokerIds> replicas;  // of the new ones; else the controller places them
  bool wait = true;

  bool operator==(const AddPartitions&) const = default;
};

struct RollingRestart {
  // What must hold before it goes on to the next node.
  enum class Await : uint8_t { isr, ready, nothing };

  Nodes node;
  Await await = Await::isr;
  sim::Duration within = std::chrono::minutes(30);  // of each such wait
  sim::Duration pause{};                            // between nodes
  std::string kafka;                                // empty: as it is
  Settings config;                                  // over each node's own
  bool wait = true;

  bool operator==(const RollingRestart&) const = default;
};

}  // namespace ksim::plan
