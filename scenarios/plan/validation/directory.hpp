#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

#include "scenarios/plan/plan.hpp"

namespace ksim::plan {

// A set of the kinds of node.
using Roles = unsigned;

namespace role {
inline constexpr Roles broker = 1, controller = 2, client = 4, admin = 8;
inline constexpr Roles server = broker | controller;
inline constexpr Roles process = server | client;
inline constexpr Roles any = process | admin;
}  // namespace role

// Everything that a plan gives a name to. Each check throws PlanError, with a suggestion if it has one.
class Directory {
 public:
  // The plan must outlive the directory.
  explicit Directory(const Plan& plan) : plan_(plan) {}

  void add_broker(const Broker& broker);
  void add_topic(const Topic& topic, const BrokerConfig& defaults);
  void add_partitions(const std::string& topic, int32_t total);
  void add_client(const std::string& name);
  void add_hold(const std::string& name) { holds_.insert(name); }
  // A name given by `as` may be given again.
  void remember(const std::string& name, Roles roles);
  // What `self` may be from here on; 0 outside a trigger. Returns what it was.
  Roles exchange_self(Roles roles);

  bool is_spare(int32_t id) const { return spares_.contains(id); }
  void check_broker(int32_t id) const;
  void check_topic(const std::string& name) const;
  void check_partition(const PartitionName& partition) const;
  void check_hold(const std::string& name) const;
  void check_consumer(const std::string& name) const;
  const Producer& producer(const std::string& name) const;
  // Returns what the nodes may turn out to be, which includes something `allowed` for each.
  Roles check_nodes(const Nodes& nodes, Roles allowed) const;

 private:
  Roles roles_of(const Node& node) const;
  Roles roles_of_name(const std::string& name) const;
  void check_free_name(const std::string& name) const;

  const Plan& plan_;
  std::set<int32_t> brokers_;
  std::set<int32_t> spares_;
  std::set<std::string> racks_;
  std::map<std::string, int32_t> partition_counts_;
  std::map<std::string, std::string> topics_by_metric_name_;
  int64_t replicas_ = 0;
  std::set<std::string> clients_;
  std::set<std::string> holds_;
  std::map<std::string, Roles> remembered_;
  Roles self_ = 0;
};

}  // namespace ksim::plan
