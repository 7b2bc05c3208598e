#pragma once

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "broker/protocol/api_keys.hpp"
#include "broker/releases/settings.hpp"
#include "scenarios/plan/conditions.hpp"
#include "scenarios/plan/nodes.hpp"
#include "scenarios/plan/operations.hpp"
#include "sim/kernel/time.hpp"

// One struct for each step of a scenario. docs/scenarios.md says what they mean.
namespace ksim::plan {

struct Step;
using Steps = std::vector<Step>;

// Where something was written. It takes no part in comparisons.
struct SourceLine {
  int number = 0;  // from 1; 0 in a plan built in C++

  bool operator==(const SourceLine&) const { return true; }
};

struct DurationRange {
  sim::Duration min{}, max{};

  bool operator==(const DurationRange&) const = default;
};

// Either `replicas`, or counts. A count that is not set is the broker's default.
struct Topic {
  std::string name;
  std::vector<BrokerIds> replicas;  // one list a partition
  std::optional<int32_t> partitions, replication_factor;
  Settings config;

  bool operator==(const Topic&) const = default;
};

// ---- Records

using NullableText = std::optional<std::string>;

struct Header {
  std::string name;
  NullableText value;

  bool operator==(const Header&) const = default;
};

struct Produce {
  std::string by;
  std::optional<int64_t> count;
  std::optional<std::string> topic;  // else the producer's
  std::optional<int32_t> partition;  // else the partitioner's choice
  std::optional<NullableText> key;   // else the generated key
  std::vector<NullableText> values;  // record i has values[i % size]; empty: generated values
  std::vector<Header> headers;
  bool burst = false;
  bool wait = true;

  int64_t records() const { return count.value_or(std::max<int64_t>(1, std::ssize(values))); }
  bool operator==(const Produce&) const = default;
};

// ---- Time and conditions

struct Wait {
  sim::Duration duration{};

  bool operator==(const Wait&) const = default;
};

struct At {
  sim::Duration time{};  // since the first step began

  bool operator==(const At&) const = default;
};

struct Until {
  Condition condition;
  sim::Duration within = std::chrono::minutes(5);

  bool operator==(const Until&) const = default;
};

enum class Claim : uint8_t { check, always, never };

template <Claim>
struct ClaimStep {
  Condition condition;

  bool operator==(const ClaimStep&) const = default;
};

using Check = ClaimStep<Claim::check>;
using Always = ClaimStep<Claim::always>;
using Never = ClaimStep<Claim::never>;

// ---- Processes and hosts

enum class Verb : uint8_t { stop, kill, wipe, destroy, start, pause, resume, flush, isolate };

template <Verb>
struct NodeStep {
  Nodes node;

  bool operator==(const NodeStep&) const = default;
};

using Stop = NodeStep<Verb::stop>;
using Kill = NodeStep<Verb::kill>;
using Wipe = NodeStep<Verb::wipe>;
using Destroy = NodeStep<Verb::destroy>;
using Start = NodeStep<Verb::start>;
using Pause = NodeStep<Verb::pause>;
using Resume = NodeStep<Verb::resume>;
using Flush = NodeStep<Verb::flush>;
using Isolate = NodeStep<Verb::isolate>;

struct PowerLoss {
  enum class Keep : uint8_t { random, none, all };

  Nodes node;
  Keep keep = Keep::random;

  bool operator==(const PowerLoss&) const = default;
};

// Sets how far the wall clock is ahead of true time; negative is behind.
struct Skew {
  Nodes node;
  sim::Duration by{};

  bool operator==(const Skew&) const = default;
};

// ---- Disks

// Harms one file of a broker that is down, in exactly one of three ways: cut_bytes, flip_byte or remove.
struct Damage {
  enum class File : uint8_t {
    // Of `partition`
    log,
    index,
    time_index,
    producer_snapshot,
    leader_epoch_checkpoint,
    // Of the whole log directory
    high_watermark_checkpoint,
    recovery_point_checkpoint,
    log_start_checkpoint,
    clean_shutdown_marker,
  };

  Nodes node;
  std::optional<PartitionName> partition;
  File file = File::log;
  std::optional<int64_t> segment;    // the offset in the file's name; else the newest
  std::optional<int64_t> cut_bytes;  // from the end
  std::optional<int64_t> flip_byte;  // its position; -1 is the last byte
  int32_t bit = 0;                   // of flip_byte; 0 is the lowest
  bool remove = false;

  bool operator==(const Damage&) const = default;
};

// Changes what is set and leaves the rest.
struct Disk {
  Nodes node;
  std::optional<sim::Duration> latency;    // of each access
  std::optional<sim::Duration> fsync;      // of each fsync
  std::optional<sim::Duration> writeback;  // sim::forever: never
  std::optional<int64_t> capacity;         // bytes
  std::optional<bool> stalled;             // accesses and fsyncs wait until it is false again
  std::optional<bool> full;                // no file can grow
  std::optional<bool> failing;             // I/O errors

  bool operator==(const Disk&) const = default;
};

// ---- The network

// Changes what is set, from `a` to `b` and, unless one_way, back.
struct Link {
  Nodes a, b;
  std::optional<DurationRange> latency;
  std::optional<int64_t> bandwidth;  // bits a second
  bool one_way = false;

  bool operator==(const Link&) const = default;
};

struct Cut {
  Nodes a, b;
  bool one_way = false;  // only from `a` to `b`

  bool operator==(const Cut&) const = default;
};

// Ends the cuts between `a` and `b`, both ways. An empty side is everyone, so Heal{} is `heal: all`.
struct Heal {
  Nodes a, b;

  bool operator==(const Heal&) const = default;
};

// Resets the open connections between `a` and `b`. An empty `b` is everyone.
struct Reset {
  Nodes a, b;

  bool operator==(const Reset&) const = default;
};

// What is not set, or empty, matches every message.
struct MessageMatcher {
  enum class Kind : uint8_t { request, response };

  std::optional<ApiKey> api;
  Kind kind = Kind::request;
  Nodes from, to;  // the message's own
  std::optional<PartitionName> partition;
  int64_t skip = 0;  // matches to let through first

  bool operator==(const MessageMatcher&) const = default;
};

struct Hold {
  std::string name;
  MessageMatcher match;
  std::optional<int64_t> count;  // else all

  bool operator==(const Hold&) const = default;
};

struct Release {
  std::string name;

  bool operator==(const Release&) const = default;
};

struct Drop {
  MessageMatcher match;
  int64_t count = 1;

  bool operator==(const Drop&) const = default;
};

// ---- Through the admin client

struct Elect {
  enum class Type : uint8_t { preferred, unclean };

  PartitionName partition;
  Type type = Type::preferred;
  bool wait = true;

  bool operator==(const Elect&) const = default;
};

struct DeleteRecords {
  PartitionName partition;
  int64_t before = 0;  // -1: the high watermark
  bool wait = true;

  bool operator==(const DeleteRecords&) const = default;
};

struct CreateTopic {
  Topic topic;
  bool wait = true;

  bool operator==(const CreateTopic&) const = default;
};

struct DeleteTopic {
  std::string name;
  bool wait = true;

  bool operator==(const DeleteTopic&) const = default;
};

// ---- Structure

// An event or a named point inside a node. What is not set, or empty, matches all.
struct EventMatcher {
  std::string event;  // its name in the trace
  Nodes node;         // where it happens
  std::optional<PartitionName> partition;
  int64_t skip = 0;  // matches to let pass first

  bool operator==(const EventMatcher&) const = default;
};

// Arms a trigger and goes on. It fires at the very event that matches or makes the condition true.
struct When {
  std::variant<EventMatcher, Condition> trigger;
  Steps steps;
  int64_t count = 1;  // how often it may fire; a condition must turn false in between

  bool operator==(const When&) const = default;
};

struct Repeat {
  int64_t times = 1;
  Steps steps;

  bool operator==(const Repeat&) const = default;
};

// Runs the branches side by side and waits for all of them.
struct Parallel {
  std::vector<Steps> branches;

  bool operator==(const Parallel&) const = default;
};

struct Say {
  std::string text;

  bool operator==(const Say&) const = default;
};

using Action =
    std::variant<Produce, Wait, At, Until, Check, Always, Never, Stop, Kill, PowerLoss, Wipe, Destroy, Start,
                 Pause, Resume, Flush, Damage, Disk, Link, Skew, Cut, Isolate, Heal, Reset, Hold, Release,
                 Drop, Elect, DeleteRecords, CreateTopic, DeleteTopic, Reassign, AlterConfig, AddPartitions,
                 RollingRestart, When, Repeat, Parallel, Say>;

struct Step {
  Action action;
  std::string as;  // if not empty, remembers under this name the nodes that subject_of(action) selects
  SourceLine line;

  Step() = default;
  template <class Kind>
    requires(!std::same_as<Kind, Step> && !std::same_as<Kind, Steps>)
  Step(Kind kind, std::string remember_as = {}) : action(std::move(kind)), as(std::move(remember_as)) {}

  bool operator==(const Step&) const = default;
};

// The step's `node`, or else its `a`. Null if it has neither.
const Nodes* subject_of(const Action& action);

// On one line, as a scenario file spells it: "cut: {a: 1, b: 3}".
std::string to_string(const Step& step);

}  // namespace ksim::plan
