#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "scenarios/plan/conditions.hpp"

// Conditions for scenarios written in C++: partition("orders-0").leader(2).isr({2, 3}).
namespace ksim::api {

using plan::no_leader;
using plan::Range;

constexpr Range at_least(std::int64_t min) { return {min, Range::unbounded}; }
constexpr Range at_most(std::int64_t max) { return {0, max}; }
constexpr Range between(std::int64_t min, std::int64_t max) { return {min, max}; }

// One node or a list of them: 2, "leader(orders-0)", {1, 2, "controllers"}.
struct NodeList {
  NodeList() = default;
  NodeList(std::int32_t broker) : nodes{plan::Node(broker)} {}
  NodeList(const char* text) : nodes{plan::Node(text)} {}
  NodeList(std::initializer_list<plan::Node> list) : nodes(list) {}

  plan::Nodes nodes;
};

template <class Self, class Subject>
class ConditionBuilder {
 public:
  operator plan::Condition() const { return subject_; }

 protected:
  template <class Field, class Value>
  Self& with(Field Subject::* field, Value value) {
    subject_.*field = std::move(value);
    return static_cast<Self&>(*this);
  }

  Subject subject_;

 private:
  ConditionBuilder() = default;
  friend Self;
};

class PartitionIs : public ConditionBuilder<PartitionIs, plan::PartitionCondition> {
  using Is = plan::PartitionCondition;

 public:
  explicit PartitionIs(plan::PartitionName name) { subject_.partition = std::move(name); }

  // What this broker believes, instead of what the controller has committed.
  PartitionIs& view(plan::Node broker) { return with(&Is::view, std::move(broker)); }
  PartitionIs& leader(Range ids) { return with(&Is::leader, ids); }
  PartitionIs& leader_is(plan::Node node) { return with(&Is::leader, std::move(node)); }
  PartitionIs& leader_epoch(Range epoch) { return with(&Is::leader_epoch, epoch); }
  PartitionIs& ar(plan::BrokerIds ids) { return with(&Is::ar, std::move(ids)); }
  PartitionIs& isr(plan::BrokerIds ids) { return with(&Is::isr, std::move(ids)); }
  PartitionIs& osr(plan::BrokerIds ids) { return with(&Is::osr, std::move(ids)); }
  PartitionIs& elr(plan::BrokerIds ids) { return with(&Is::elr, std::move(ids)); }
  PartitionIs& adding(plan::BrokerIds ids) { return with(&Is::adding, std::move(ids)); }
  PartitionIs& removing(plan::BrokerIds ids) { return with(&Is::removing, std::move(ids)); }
  PartitionIs& log_start(Range offset) { return with(&Is::log_start, offset); }
  PartitionIs& lw(Range offset) { return with(&Is::lw, offset); }
  PartitionIs& lso(Range offset) { return with(&Is::lso, offset); }
  PartitionIs& hw(Range offset) { return with(&Is::hw, offset); }
  PartitionIs& leo(Range offset) { return with(&Is::leo, offset); }
  PartitionIs& replica(std::int32_t broker, plan::ReplicaCondition offsets) {
    subject_.replicas[broker] = offsets;
    return *this;
  }
};

class BrokerIs : public ConditionBuilder<BrokerIs, plan::BrokerCondition> {
  using Is = plan::BrokerCondition;

 public:
  explicit BrokerIs(NodeList brokers) { subject_.broker = std::move(brokers.nodes); }

  BrokerIs& view(plan::Node broker) { return with(&Is::view, std::move(broker)); }
  BrokerIs& running(bool value = true) { return with(&Is::running, value); }
  BrokerIs& fenced(bool value = true) { return with(&Is::fenced, value); }
  BrokerIs& epoch(Range value) { return with(&Is::epoch, value); }
};

class QuorumIs : public ConditionBuilder<QuorumIs, plan::QuorumCondition> {
  using Is = plan::QuorumCondition;

 public:
  // One of these; {} is none.
  QuorumIs& leader(NodeList controllers) { return with(&Is::leader, std::move(controllers.nodes)); }
  QuorumIs& epoch(Range value) { return with(&Is::epoch, value); }
  QuorumIs& hw(Range value) { return with(&Is::hw, value); }
};

class ControllerIs : public ConditionBuilder<ControllerIs, plan::ControllerCondition> {
  using Is = plan::ControllerCondition;

 public:
  explicit ControllerIs(NodeList controllers) { subject_.controller = std::move(controllers.nodes); }

  ControllerIs& running(bool value = true) { return with(&Is::running, value); }
  ControllerIs& state(std::vector<std::string> one_of) { return with(&Is::state, std::move(one_of)); }
  ControllerIs& leader(NodeList controllers) { return with(&Is::leader, std::move(controllers.nodes)); }
  ControllerIs& epoch(Range value) { return with(&Is::epoch, value); }
  ControllerIs& hw(Range value) { return with(&Is::hw, value); }
  ControllerIs& leo(Range value) { return with(&Is::leo, value); }
};

class ConsumerIs : public ConditionBuilder<ConsumerIs, plan::ConsumerCondition> {
  using Is = plan::ConsumerCondition;

 public:
  explicit ConsumerIs(std::string name) { subject_.consumer = std::move(name); }

  ConsumerIs& read(Range records) { return with(&Is::read, records); }
  ConsumerIs& reread(Range records) { return with(&Is::reread, records); }
  ConsumerIs& skipped(Range records) { return with(&Is::skipped, records); }
  ConsumerIs& vanished(Range records) { return with(&Is::vanished, records); }
  ConsumerIs& assigned(std::vector<plan::PartitionName> names) {
    return with(&Is::assigned, std::move(names));
  }
};

inline PartitionIs partition(plan::PartitionName name) { return PartitionIs(std::move(name)); }
inline BrokerIs broker(NodeList brokers) { return BrokerIs(std::move(brokers)); }
inline QuorumIs quorum() { return QuorumIs(); }
inline ControllerIs controller(NodeList controllers) { return ControllerIs(std::move(controllers)); }
inline ConsumerIs consumer(std::string name) { return ConsumerIs(std::move(name)); }
inline plan::Condition held(std::string hold) { return plan::HeldCondition{std::move(hold)}; }

}  // namespace ksim::api
