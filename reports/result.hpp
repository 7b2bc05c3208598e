#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// What a run found, as plain data. Brokers are their ids, partitions are "topic-index", and times are
// virtual milliseconds since the first step.
namespace ksim {

// Both ends are included.
struct OffsetRange {
  std::int64_t first = 0;
  std::int64_t last = 0;

  std::int64_t size() const { return last - first + 1; }
  bool operator==(const OffsetRange&) const = default;
};

// Every field counts records.
struct Ledger {
  std::int64_t sent = 0;
  std::int64_t acked = 0;
  std::int64_t failed = 0;   // The client can be certain that these were not stored.
  std::int64_t unknown = 0;  // These may have been stored; includes sends that never got an outcome.
  std::map<std::string, std::int64_t> errors;  // Final errors, by Kafka's name.
  std::int64_t lost = 0;         // Acknowledged, absent from the final leader, and not deleted on purpose.
  std::int64_t unavailable = 0;  // Acknowledged, in a partition that ends without a leader.
  std::int64_t duplicated = 0;   // Extra copies in the final log.
  std::int64_t reordered = 0;    // Stored after a record that their producer sent later.

  bool operator==(const Ledger&) const = default;
};

enum class FindingClass {
  permitted,  // Kafka makes no promise for these records.
  violation,  // A promise was broken.
};

constexpr std::string_view finding_class_name(FindingClass kind) {
  return kind == FindingClass::permitted ? "permitted" : "violation";
}

struct Finding {
  std::string check;
  FindingClass kind = FindingClass::violation;  // "class" in JSON.
  std::string partition;                        // Empty if the finding concerns no single partition.
  std::optional<OffsetRange> offsets;
  std::int64_t at_ms = 0;
  std::string cause;
  std::int64_t records = 0;  // How many records it concerns; 0 if it is not about records.

  bool operator==(const Finding&) const = default;
};

// Consecutive offsets that one leader epoch wrote.
struct EpochRun {
  OffsetRange offsets;
  std::int32_t leader_epoch = 0;

  bool operator==(const EpochRun&) const = default;
};

// Acknowledged records that the final leader does not have.
struct LostRange {
  OffsetRange offsets;
  std::int32_t leader_epoch = 0;  // The epoch that wrote them.
  FindingClass kind = FindingClass::violation;

  bool operator==(const LostRange&) const = default;
};

struct ReplicaResult {
  std::int64_t log_start = 0;
  std::int64_t hw = 0;
  std::int64_t leo = 0;
  std::vector<EpochRun> log;  // Read from the disk, from log_start on, in offset order.

  bool operator==(const ReplicaResult&) const = default;
};

struct PartitionResult {
  std::string name;
  // The controller's last committed state.
  std::optional<std::int32_t> leader;
  std::int32_t leader_epoch = 0;
  std::vector<std::int32_t> ar;   // In assignment order.
  std::vector<std::int32_t> isr;  // Ascending, as are osr and elr.
  std::vector<std::int32_t> osr;
  std::vector<std::int32_t> elr;
  std::vector<std::int32_t> adding;  // Of `ar`, during a reassignment.
  std::vector<std::int32_t> removing;
  // That leader's offsets; empty without a leader.
  std::optional<std::int64_t> log_start;
  std::optional<std::int64_t> lw;
  std::optional<std::int64_t> lso;
  std::optional<std::int64_t> hw;
  std::optional<std::int64_t> leo;
  std::map<std::int32_t, ReplicaResult> replicas;
  std::vector<LostRange> lost;

  bool operator==(const PartitionResult&) const = default;
};

struct BrokerResult {
  bool running = false;
  bool fenced = true;
  std::int64_t epoch = -1;

  bool operator==(const BrokerResult&) const = default;
};

// Nodes are named as in scenarios: "controller-2". An empty name or state stands for none.
struct QuorumResult {
  std::string leader;  // The active controller, while it runs and leads.
  std::int32_t epoch = 0;
  std::int64_t hw = 0;

  bool operator==(const QuorumResult&) const = default;
};

struct ControllerResult {
  bool running = false;
  std::string state;
  std::int32_t epoch = 0;
  std::string leader;  // As this voter believes.
  std::int64_t hw = 0;
  std::int64_t leo = 0;

  bool operator==(const ControllerResult&) const = default;
};

struct ConsumerResult {
  std::int64_t read = 0;      // Distinct records.
  std::int64_t reread = 0;    // Repeats.
  std::int64_t skipped = 0;   // Committed records that a jump passed over.
  std::int64_t vanished = 0;  // Read, and later lost.
  std::vector<std::string> assigned;

  bool operator==(const ConsumerResult&) const = default;
};

// What a node was given instead of the scenario's release and switches.
struct OwnSoftware {
  std::string node;
  std::string kafka;  // Empty if it is the scenario's.
  std::map<std::string, bool> switches;

  bool operator==(const OwnSoftware&) const = default;
};

struct Result {
  static constexpr int format = 1;

  std::string scenario;
  std::string variant;  // Empty for the scenario itself.
  std::string about;
  std::string kafka;
  std::string coordinator = "kraft";
  std::map<std::string, bool> switches;  // Only those that were flipped.
  std::vector<OwnSoftware> own_software;
  std::uint64_t seed = 1;
  bool ok = false;
  std::uint64_t hash = 0;  // Shown as 16 hex digits.
  std::int64_t virtual_ms = 0;
  std::uint64_t events = 0;
  std::uint64_t messages = 0;

  Ledger ledger;
  std::vector<Finding> findings;            // In time order.
  std::vector<PartitionResult> partitions;  // By topic name, then index.
  std::map<std::int32_t, BrokerResult> brokers;
  std::optional<QuorumResult> quorum;  // These two only under KRaft.
  std::map<std::string, ControllerResult> controllers;
  std::map<std::string, ConsumerResult> consumers;
  std::vector<std::string> ignored_settings;
  std::vector<std::string> failures;  // Expectations and steps that did not hold, in plain words.

  // Null if there is no such partition.
  const PartitionResult* partition(std::string_view name) const {
    for (const PartitionResult& candidate : partitions) {
      if (candidate.name == name) return &candidate;
    }
    return nullptr;
  }

  bool operator==(const Result&) const = default;
};

}  // namespace ksim
