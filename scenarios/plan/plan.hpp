#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "broker/releases/settings.hpp"
#include "scenarios/plan/conditions.hpp"
#include "scenarios/plan/error.hpp"
#include "scenarios/plan/steps.hpp"
#include "sim/kernel/time.hpp"

// A plan is everything that decides a run, as plain data. Parameters, variants and overrides are already
// applied.
namespace ksim::plan {

struct Broker {
  int32_t id = 0;
  std::string rack;      // empty: none
  Settings config;       // over the cluster's
  std::string kafka;     // empty: the plan's
  SwitchFlips switches;  // over the plan's
  bool spare = false;    // not part of the cluster until a step starts it

  bool operator==(const Broker&) const = default;
};

// Brokers 1 to `count`.
std::vector<Broker> numbered_brokers(int32_t count);

struct NetworkModel {
  DurationRange latency{std::chrono::microseconds(500), std::chrono::milliseconds(1)};  // one way
  int64_t bandwidth = 10'000'000'000;                                                   // bits a second

  bool operator==(const NetworkModel&) const = default;
};

struct DiskModel {
  sim::Duration writeback = std::chrono::seconds(30);  // sim::forever: never
  sim::Duration fsync = std::chrono::milliseconds(2);
  std::optional<int64_t> capacity;  // bytes

  bool operator==(const DiskModel&) const = default;
};

struct Cluster {
  std::vector<Broker> brokers = numbered_brokers(3);
  int32_t controllers = 1;  // KRaft voters or ZooKeeper servers
  Settings config;          // of brokers and controllers
  NetworkModel network;
  DiskModel disk;
  std::optional<CoordinatorMode> coordinator;  // else by release

  bool operator==(const Cluster&) const = default;
};

// `records` evenly spaced sends in every `per`.
struct Rate {
  int64_t records = 1;
  sim::Duration per = std::chrono::seconds(1);

  bool operator==(const Rate&) const = default;
};

struct Producer {
  std::string name;
  std::string topic;  // may be empty if there is no rate and every `produce` step names one
  Settings config;
  int32_t size = 100;           // of a generated value, in bytes
  std::optional<int64_t> keys;  // how many distinct keys to generate; else keys are null
  std::optional<Rate> rate;
  std::string kafka;     // empty: the plan's
  SwitchFlips switches;  // over the plan's

  bool operator==(const Producer&) const = default;
};

struct Consumer {
  std::string name;
  std::vector<std::string> topics;
  Settings config;
  std::string kafka;     // empty: the plan's
  SwitchFlips switches;  // over the plan's

  bool operator==(const Consumer&) const = default;
};

struct Admin {
  Settings config;
  std::string kafka;  // empty: the plan's

  bool operator==(const Admin&) const = default;
};

// Where a plan came from. It takes no part in comparisons.
struct Origin {
  std::string file;     // a path, or a name in the catalogue; empty in a plan built in C++
  std::string variant;  // empty: none

  bool operator==(const Origin&) const { return true; }
};

struct Plan {
  std::string name;
  std::string about;
  std::string kafka = "4.4";
  SwitchFlips switches;
  uint64_t seed = 1;
  Cluster cluster;
  std::vector<Topic> topics;
  std::vector<Producer> producers;
  std::vector<Consumer> consumers;
  Admin admin;
  Steps steps;
  bool settle = true;
  Expectation expect;
  Origin origin;

  bool operator==(const Plan&) const = default;
};

// Throws PlanError for anything wrong that can be known before the run.
void validate(const Plan& plan);

// The real Kafka settings in the plan that ksim does not model, or that its releases do not read: names only,
// sorted, each once.
std::vector<std::string> ignored_settings(const Plan& plan);

}  // namespace ksim::plan

namespace ksim {
using plan::Plan;
}
