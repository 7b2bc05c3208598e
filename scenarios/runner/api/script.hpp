#pragma once

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <source_location>
#include <string>
#include <utility>

#include "scenarios/plan/steps.hpp"
#include "scenarios/runner/api/conditions.hpp"
#include "sim/kernel/assert.hpp"
#include "sim/kernel/time.hpp"

namespace ksim::api {

class Script;

// One verb for each step. Every step remembers the line that added it, for the message if it fails.
template <class Self>
class Verbs {
 protected:
  using Where = std::source_location;

 public:
  using Keep = plan::PowerLoss::Keep;

  // Any step, with every option that a scenario file has.
  Self& step(plan::Step step, Where where = Where::current()) {
    step.line.number = static_cast<int>(where.line());
    steps_.push_back(std::move(step));
    return static_cast<Self&>(*this);
  }
  // Remembers the nodes that the previous step selects.
  Self& as(std::string name) {
    KSIM_ASSERT(!steps_.empty());
    steps_.back().as = std::move(name);
    return static_cast<Self&>(*this);
  }

  Self& produce(std::string by, std::int64_t count, Where where = Where::current()) {
    return step(plan::Produce{.by = std::move(by), .count = count}, where);
  }
  Self& produce(plan::Produce records, Where where = Where::current()) {
    return step(std::move(records), where);
  }

  Self& wait(sim::Duration duration, Where where = Where::current()) {
    return step(plan::Wait{duration}, where);
  }
  Self& at(sim::Duration time, Where where = Where::current()) { return step(plan::At{time}, where); }
  Self& until(plan::Condition condition, sim::Duration within = plan::Until{}.within,
              Where where = Where::current()) {
    return step(plan::Until{std::move(condition), within}, where);
  }
  Self& check(plan::Condition condition, Where where = Where::current()) {
    return step(plan::Check{std::move(condition)}, where);
  }
  Self& always(plan::Condition condition, Where where = Where::current()) {
    return step(plan::Always{std::move(condition)}, where);
  }
  Self& never(plan::Condition condition, Where where = Where::current()) {
    return step(plan::Never{std::move(condition)}, where);
  }

  Self& stop(NodeList node, Where where = Where::current()) { return on<plan::Stop>(node, where); }
  Self& kill(NodeList node, Where where = Where::current()) { return on<plan::Kill>(node, where); }
  Self& wipe(NodeList node, Where where = Where::current()) { return on<plan::Wipe>(node, where); }
  Self& destroy(NodeList node, Where where = Where::current()) { return on<plan::Destroy>(node, where); }
  Self& start(NodeList node, Where where = Where::current()) { return on<plan::Start>(node, where); }
  Self& pause(NodeList node, Where where = Where::current()) { return on<plan::Pause>(node, where); }
  Self& resume(NodeList node, Where where = Where::current()) { return on<plan::Resume>(node, where); }
  Self& flush(NodeList node, Where where = Where::current()) { return on<plan::Flush>(node, where); }
  Self& isolate(NodeList node, Where where = Where::current()) { return on<plan::Isolate>(node, where); }
  Self& power_loss(NodeList node, Keep keep = Keep::random, Where where = Where::current()) {
    return step(plan::PowerLoss{std::move(node.nodes), keep}, where);
  }
  Self& skew(NodeList node, sim::Duration by, Where where = Where::current()) {
    return step(plan::Skew{std::move(node.nodes), by}, where);
  }
  Self& damage(NodeList node, plan::Damage harm, Where where = Where::current()) {
    harm.node = std::move(node.nodes);
    return step(std::move(harm), where);
  }
  Self& disk(NodeList node, plan::Disk change, Where where = Where::current()) {
    change.node = std::move(node.nodes);
    return step(std::move(change), where);
  }

  Self& link(NodeList a, NodeList b, plan::Link change, Where where = Where::current()) {
    change.a = std::move(a.nodes);
    change.b = std::move(b.nodes);
    return step(std::move(change), where);
  }
  Self& cut(NodeList a, NodeList b, Where where = Where::current()) {
    return step(plan::Cut{std::move(a.nodes), std::move(b.nodes)}, where);
  }
  Self& cut_one_way(NodeList from, NodeList to, Where where = Where::current()) {
    return step(plan::Cut{std::move(from.nodes), std::move(to.nodes), true}, where);
  }
  // A side that is left out is everyone.
  Self& heal(NodeList a = {}, NodeList b = {}, Where where = Where::current()) {
    return step(plan::Heal{std::move(a.nodes), std::move(b.nodes)}, where);
  }
  Self& reset(NodeList a, NodeList b = {}, Where where = Where::current()) {
    return step(plan::Reset{std::move(a.nodes), std::move(b.nodes)}, where);
  }
  Self& hold(std::string name, plan::MessageMatcher match, Where where = Where::current()) {
    return step(plan::Hold{.name = std::move(name), .match = std::move(match)}, where);
  }
  Self& release(std::string name, Where where = Where::current()) {
    return step(plan::Release{std::move(name)}, where);
  }
  Self& drop(plan::MessageMatcher match, std::int64_t count = 1, Where where = Where::current()) {
    return step(plan::Drop{std::move(match), count}, where);
  }

  Self& elect_preferred(plan::PartitionName partition, Where where = Where::current()) {
    return step(plan::Elect{std::move(partition), plan::Elect::Type::preferred}, where);
  }
  Self& elect_unclean(plan::PartitionName partition, Where where = Where::current()) {
    return step(plan::Elect{std::move(partition), plan::Elect::Type::unclean}, where);
  }
  Self& delete_records(plan::PartitionName partition, std::int64_t before, Where where = Where::current()) {
    return step(plan::DeleteRecords{std::move(partition), before}, where);
  }
  Self& create_topic(plan::Topic topic, Where where = Where::current()) {
    return step(plan::CreateTopic{std::move(topic)}, where);
  }
  Self& delete_topic(std::string name, Where where = Where::current()) {
    return step(plan::DeleteTopic{std::move(name)}, where);
  }

  Self& reassign(plan::PartitionName partition, plan::BrokerIds replicas,
                 std::optional<std::int64_t> bytes_a_second = {}, Where where = Where::current()) {
    return step(plan::Reassign{std::move(partition), std::move(replicas), false, bytes_a_second}, where);
  }
  Self& cancel_reassignment(plan::PartitionName partition, Where where = Where::current()) {
    return step(plan::Reassign{.partition = std::move(partition), .cancel = true}, where);
  }
  Self& alter_config(plan::AlterConfig change, Where where = Where::current()) {
    return step(std::move(change), where);
  }
  Self& add_partitions(std::string topic, std::int32_t total, Where where = Where::current()) {
    return step(plan::AddPartitions{std::move(topic), total}, where);
  }
  Self& rolling_restart(NodeList node, plan::RollingRestart manner = {}, Where where = Where::current()) {
    manner.node = std::move(node.nodes);
    return step(std::move(manner), where);
  }

  Self& when(plan::Condition condition, const Verbs<Script>& then, Where where = Where::current()) {
    return step(plan::When{std::move(condition), then.steps()}, where);
  }
  Self& when_event(plan::EventMatcher event, const Verbs<Script>& then, Where where = Where::current()) {
    return step(plan::When{std::move(event), then.steps()}, where);
  }
  Self& repeat(std::int64_t times, const Verbs<Script>& body, Where where = Where::current()) {
    return step(plan::Repeat{times, body.steps()}, where);
  }
  Self& parallel(std::initializer_list<Verbs<Script>> branches, Where where = Where::current()) {
    plan::Parallel all;
    for (const auto& branch : branches) all.branches.push_back(branch.steps());
    return step(std::move(all), where);
  }
  Self& say(std::string text, Where where = Where::current()) {
    return step(plan::Say{std::move(text)}, where);
  }

  const plan::Steps& steps() const { return steps_; }

 private:
  Verbs() = default;
  friend Self;

  template <class Kind>
  Self& on(NodeList& node, Where where) {
    return step(Kind{std::move(node.nodes)}, where);
  }

  plan::Steps steps_;
};

// Steps to nest in `when`, `repeat` or `parallel`.
class Script : public Verbs<Script> {
 public:
  Script() = default;
};

}  // namespace ksim::api
