#include "scenarios/plan/validation/directory.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <utility>

#include "broker/releases/spelling.hpp"
#include "scenarios/plan/limits.hpp"
#include "scenarios/plan/schema/codec.hpp"
#include "scenarios/plan/software.hpp"

namespace ksim::plan {
namespace {

constexpr auto reserved_names =
    std::to_array<std::string_view>({admin_name, "director", "all", "any", "none"});

template <class Things, class Name = std::identity>
[[noreturn]] void refuse_unknown(std::string_view what, const std::string& word, const Things& things,
                                 Name name = {}) {
  schema::Keys names;
  for (const auto& thing : things) names.emplace_back(std::invoke(name, thing));
  if (names.empty())
    throw PlanError(fmt::format("unknown {} {}; the scenario has none", what, in_quotes(word)));
  schema::refuse_word(what, word, names);
}

constexpr auto key_of = [](const auto& entry) -> std::string_view { return entry.first; };

std::string_view in_words(Roles roles) {
  switch (roles) {
    case role::broker: return "a broker";
    case role::controller: return "a controller";
    case role::server: return "a broker or a controller";
    default: return "a broker, a controller, a producer or a consumer";
  }
}

}  // namespace

void Directory::add_broker(const Broker& broker) {
  if (!brokers_.insert(broker.id).second)
    throw PlanError(fmt::format("broker {} is listed twice", broker.id));
  if (broker.spare) spares_.insert(broker.id);
  if (const std::string rack = config_of(plan_, broker).broker_rack; !rack.empty()) racks_.insert(rack);
}

void Directory::add_topic(const Topic& topic, const BrokerConfig& defaults) {
  if (topic.name == "." || topic.name == ".." || topic.name == "__cluster_metadata") {
    throw PlanError(fmt::format("Kafka allows no topic named {}", in_quotes(topic.name)));
  }
  std::string metric_name = topic.name;
  std::ranges::replace(metric_name, '.', '_');
  if (const auto& other = topics_by_metric_name_.emplace(metric_name, topic.name).first->second;
      other != topic.name) {
    throw PlanError(fmt::format("to Kafka, {} collides with {}", in_quotes(topic.name), in_quotes(other)));
  }
  const bool assigned = !topic.replicas.empty();
  const int64_t partitions =
      assigned ? std::ssize(topic.replicas) : topic.partitions.value_or(defaults.num_partitions);
  const int64_t factor = assigned ? std::ssize(topic.replicas[0])
                                  : topic.replication_factor.value_or(defaults.default_replication_factor);
  if (partitions > limits::partitions)
    throw PlanError(fmt::format("more than the limit of {} partitions", limits::partitions));
  if (!assigned && factor > std::ssize(brokers_)) {
    inside("replication-factor", [&] {
      throw PlanError(
          fmt::format("replication factor {} is above the number of brokers, {}", factor, brokers_.size()));
    });
  }
  replicas_ += partitions * factor;
  if (replicas_ > limits::replicas)
    throw PlanError(fmt::format("more than the limit of {} replicas in all", limits::replicas));
  int32_t& count = partition_counts_[topic.name];
  count = std::max(count, static_cast<int32_t>(partitions));
}

void Directory::add_partitions(const std::string& topic, int32_t total) {
  check_topic(topic);
  int32_t& count = partition_counts_[topic];
  count = std::max(count, total);
}

void Directory::check_free_name(const std::string& name) const {
  if (clients_.contains(name))
    throw PlanError(fmt::format("there is already a client named {}", in_quotes(name)));
  if (name.find_first_of("0123456789.-") == 0)
    throw PlanError(fmt::format("{} must start with a letter", in_quotes(name)));
  const auto is_reserved = [&](std::string_view word) { return same_letters(word, name); };
  if (Node::parse(name).kind != Node::Kind::named || std::ranges::any_of(reserved_names, is_reserved)) {
    throw PlanError(fmt::format("{} has a meaning of its own; choose another name", in_quotes(name)));
  }
}

void Directory::add_client(const std::string& name) {
  check_free_name(name);
  clients_.insert(name);
}

void Directory::remember(const std::string& name, Roles roles) {
  check_free_name(name);
  remembered_[name] |= roles;
}

Roles Directory::exchange_self(Roles roles) { return std::exchange(self_, roles); }

void Directory::check_broker(int32_t id) const {
  if (brokers_.contains(id)) return;
  const std::string known =
      brokers_.size() <= 12 ? fmt::format("; the brokers are {}", fmt::join(brokers_, ", ")) : "";
  throw PlanError(fmt::format("unknown broker {}{}", id, known));
}

void Directory::check_topic(const std::string& name) const {
  if (!partition_counts_.contains(name)) refuse_unknown("topic", name, partition_counts_, key_of);
}

void Directory::check_partition(const PartitionName& partition) const {
  check_topic(partition.topic);
  if (const int32_t count = partition_counts_.at(partition.topic); partition.index >= count) {
    throw PlanError(fmt::format("unknown partition {}; the last is {}-{}", to_string(partition),
                                partition.topic, count - 1));
  }
}

void Directory::check_hold(const std::string& name) const {
  if (!holds_.contains(name)) refuse_unknown("hold", name, holds_);
}

void Directory::check_consumer(const std::string& name) const {
  if (std::ranges::find(plan_.consumers, name, &Consumer::name) == plan_.consumers.end()) {
    refuse_unknown("consumer", name, plan_.consumers, &Consumer::name);
  }
}

const Producer& Directory::producer(const std::string& name) const {
  const auto found = std::ranges::find(plan_.producers, name, &Producer::name);
  if (found == plan_.producers.end()) refuse_unknown("producer", name, plan_.producers, &Producer::name);
  return *found;
}

Roles Directory::roles_of_name(const std::string& name) const {
  if (name == admin_name) return role::admin;
  if (clients_.contains(name)) return role::client;
  if (const auto found = remembered_.find(name); found != remembered_.end()) return found->second;
  std::vector<std::string> names{"brokers", "controller", "controllers", "standby", "clients"};
  names.insert(names.end(), clients_.begin(), clients_.end());
  for (const auto& entry : remembered_) names.push_back(entry.first);
  for (const int32_t id : brokers_) names.push_back(fmt::format("broker-{}", id));
  refuse_unknown("node", name, names);
}

Roles Directory::roles_of(const Node& node) const {
  using Kind = Node::Kind;
  switch (node.kind) {
    case Kind::broker: check_broker(node.id); return role::broker;
    case Kind::leader: check_partition(node.partition); return role::broker;
    case Kind::rack:
      if (!racks_.contains(node.name)) refuse_unknown("rack", node.name, racks_);
      return role::broker;
    case Kind::brokers: return role::broker;
    case Kind::controller:
      if (node.id < 1 || node.id > plan_.cluster.controllers) {
        throw PlanError(fmt::format("unknown node {}; the last controller is controller-{}", to_string(node),
                                    plan_.cluster.controllers));
      }
      return role::controller;
    case Kind::active_controller:
      return coordinator_of(plan_) == CoordinatorMode::zookeeper ? role::broker : role::controller;
    case Kind::standby:
      if (coordinator_of(plan_) == CoordinatorMode::zookeeper || plan_.cluster.controllers == 1) {
        throw PlanError("'standby' needs a KRaft quorum of several controllers");
      }
      return role::controller;
    case Kind::controllers: return role::controller;
    case Kind::clients: return role::client;
    case Kind::self:
      if (self_ == 0) throw PlanError("'self' has a meaning only among the steps of a 'when' on an event");
      return self_;
    case Kind::named: break;
  }
  return roles_of_name(node.name);
}

Roles Directory::check_nodes(const Nodes& nodes, Roles allowed) const {
  Roles all = 0;
  for (const Node& node : nodes) {
    const Roles roles = roles_of(node);
    if ((roles & allowed) == 0)
      throw PlanError(fmt::format("{} is not {}", in_quotes(to_string(node)), in_words(allowed)));
    all |= roles;
  }
  return all;
}

}  // namespace ksim::plan
