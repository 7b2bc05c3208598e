#include "scenarios/runner/judging/condition.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <variant>
#include <vector>

#include "scenarios/runner/judging/quorum_conditions.hpp"
#include "scenarios/runner/steps/interceptions.hpp"

namespace ksim::runner {
namespace {

std::optional<BrokerId> believer_of(const std::optional<plan::Node>& view, const Selector& selector) {
  return view ? std::optional(selector.one_broker(*view)) : std::nullopt;
}

std::string has_not_heard(BrokerId believer) {
  return fmt::format("broker {} is down, or has not heard of it", believer.value);
}

// Without `view`, the roles are the controller's and the offsets are its leader's. With it, both are that
// broker's own.
class PartitionTest {
 public:
  PartitionTest(const plan::PartitionCondition& wanted, const Selector& selector, const ClusterView& view)
      : wanted_(wanted), view_(view), believer_(believer_of(wanted.view, selector)) {
    if (const auto* node = wanted.leader ? std::get_if<plan::Node>(&*wanted.leader) : nullptr) {
      leaders_ = selector.brokers({*node});
    }
  }

  void operator()(Comparison& comparison) const {
    const PartitionView* partition = view_.partition(wanted_.partition.topic, wanted_.partition.index);
    comparison.require(partition != nullptr,
                       [&] { return to_string(wanted_.partition) + " does not exist"; });
    if (partition == nullptr) return;
    if (believer_) {
      const std::optional<Roles> believed = view_.roles_believed_by(*believer_, *partition);
      comparison.require(believed.has_value(), [&] { return has_not_heard(*believer_); });
      if (!believed) return;
      compare_roles(comparison, *believed);
    } else {
      compare_roles(comparison, partition->roles);
    }
    compare_offsets(comparison, *partition, believer_.value_or(partition->roles.leader));
    compare_replicas(comparison, *partition);
  }

 private:
  using Field = Offset ReplicaView::*;

  static std::optional<std::int64_t> offset_of(const ReplicaView* replica, Field field) {
    if (replica == nullptr || !replica->has_log) return std::nullopt;
    return (replica->*field).value;
  }

  void compare_roles(Comparison& comparison, const Roles& roles) const {
    if (wanted_.leader) compare_leader(comparison, roles.leader);
    comparison.number("leader_epoch", wanted_.leader_epoch, roles.leader_epoch.value);
    comparison.broker_order("ar", wanted_.ar, roles.ar);
    if (wanted_.isr) comparison.broker_set("isr", wanted_.isr, roles.isr);
    if (wanted_.osr) comparison.broker_set("osr", wanted_.osr, roles.osr());
    if (wanted_.elr) comparison.broker_set("elr", wanted_.elr, roles.elr);
    if (wanted_.adding) comparison.broker_set("adding", wanted_.adding, roles.adding);
    if (wanted_.removing) comparison.broker_set("removing", wanted_.removing, roles.removing);
  }

  void compare_leader(Comparison& comparison, BrokerId leader) const {
    const auto* ids = std::get_if<plan::Range>(&*wanted_.leader);
    comparison.require(ids != nullptr ? ids->contains(leader.value) : contains(leaders_, leader), [&] {
      const std::string wanted = ids == nullptr            ? to_string(std::get<plan::Node>(*wanted_.leader))
                                 : *ids == plan::no_leader ? "none"
                                                           : to_string(*ids);
      return fmt::format("leader is {}, wanted {}", leader.valid() ? std::to_string(leader.value) : "none",
                         wanted);
    });
  }

  void compare_offsets(Comparison& comparison, const PartitionView& partition, BrokerId broker) const {
    const ReplicaView* replica = partition.replica(broker);
    comparison.number("log_start", wanted_.log_start, offset_of(replica, &ReplicaView::log_start));
    comparison.number("hw", wanted_.hw, offset_of(replica, &ReplicaView::hw));
    // Without transactions, nothing holds the last stable offset below the high watermark.
    comparison.number("lso", wanted_.lso, offset_of(replica, &ReplicaView::hw));
    comparison.number("leo", wanted_.leo, offset_of(replica, &ReplicaView::leo));
    if (!wanted_.lw) return;
    const std::optional<Offset> low =
        replica != nullptr ? view_.low_watermark(partition, broker) : std::nullopt;
    comparison.number("lw", wanted_.lw, low ? std::optional(low->value) : std::nullopt);
  }

  void compare_replicas(Comparison& comparison, const PartitionView& partition) const {
    for (const auto& [id, wanted] : wanted_.replicas) {
      const ReplicaView* replica = partition.replica(BrokerId(id));
      const bool exists = replica != nullptr && replica->has_log;
      comparison.about(BrokerId(id));
      comparison.require(exists, [] { return "there is no such log"; });
      if (!exists) continue;
      comparison.number("log_start", wanted.log_start, replica->log_start.value);
      comparison.number("hw", wanted.hw, replica->hw.value);
      comparison.number("leo", wanted.leo, replica->leo.value);
    }
  }

  const plan::PartitionCondition& wanted_;
  const ClusterView& view_;
  std::optional<BrokerId> believer_;
  std::vector<BrokerId> leaders_;
};

class BrokerTest {
 public:
  BrokerTest(const plan::BrokerCondition& wanted, const Selector& selector, const ClusterView& view)
      : wanted_(wanted),
        view_(view),
        believer_(believer_of(wanted.view, selector)),
        brokers_(selector.brokers(wanted.broker)) {}

  void operator()(Comparison& comparison) const {
    for (const BrokerId id : brokers_) {
      if (brokers_.size() > 1) comparison.about(id);
      compare(comparison, *view_.broker(id));
    }
  }

 private:
  void compare(Comparison& comparison, const BrokerView& broker) const {
    const std::optional<Registration> known =
        believer_ ? view_.registration_believed_by(*believer_, broker) : broker.registration;
    comparison.flag("running", wanted_.running, broker.running);
    comparison.require(known.has_value(), [&] { return has_not_heard(*believer_); });
    if (!known) return;
    comparison.flag("fenced", wanted_.fenced, known->fenced);
    comparison.number("epoch", wanted_.epoch, known->epoch.value);
  }

  const plan::BrokerCondition& wanted_;
  const ClusterView& view_;
  std::optional<BrokerId> believer_;
  std::vector<BrokerId> brokers_;
};

class ConsumerTest {
 public:
  ConsumerTest(const plan::ConsumerCondition& wanted, const Selector& selector, const ClusterView& view)
      : wanted_(wanted), view_(view), host_(selector.client<ConsumerNode>(wanted.consumer).host().id()) {}

  void operator()(Comparison& comparison) const {
    const ConsumerView& consumer = view_.consumer(host_);
    comparison.number("read", wanted_.read, consumer.read);
    comparison.number("reread", wanted_.reread, consumer.reread);
    comparison.number("skipped", wanted_.skipped, consumer.skipped);
    comparison.number("vanished", wanted_.vanished, consumer.vanished);
    if (wanted_.assigned) compare_assignment(comparison, view_.assignment(consumer));
  }

 private:
  void compare_assignment(Comparison& comparison, const std::vector<const PartitionView*>& assigned) const {
    std::vector<std::string> wanted;
    for (const plan::PartitionName& name : *wanted_.assigned) wanted.push_back(to_string(name));
    std::vector<std::string> actual;
    actual.reserve(assigned.size());
    for (const PartitionView* partition : assigned) actual.push_back(partition->name);
    comparison.require(std::ranges::is_permutation(wanted, actual), [&] {
      return fmt::format("assigned is [{}], wanted [{}]", fmt::join(actual, ", "), fmt::join(wanted, ", "));
    });
  }

  const plan::ConsumerCondition& wanted_;
  const ClusterView& view_;
  sim::HostId host_;
};

struct TestMaker {
  using Test = std::function<void(Comparison&)>;

  Test operator()(const plan::PartitionCondition& wanted) const {
    return PartitionTest(wanted, selector, view);
  }
  Test operator()(const plan::BrokerCondition& wanted) const { return BrokerTest(wanted, selector, view); }
  Test operator()(const plan::QuorumCondition& wanted) const {
    return quorum_test(wanted, selector, view.quorum());
  }
  Test operator()(const plan::ControllerCondition& wanted) const {
    return quorum_test(wanted, selector, view.quorum());
  }
  Test operator()(const plan::ConsumerCondition& wanted) const {
    return ConsumerTest(wanted, selector, view);
  }
  Test operator()(const plan::HeldCondition& wanted) const {
    return [&wanted, holds = &interceptions](Comparison& comparison) {
      comparison.require(holds->has_caught(wanted.held),
                         [&] { return wanted.held + " has caught no message"; });
    };
  }

  const Selector& selector;
  const ClusterView& view;
  const Interceptions& interceptions;
};

}  // namespace

Condition::Condition(const plan::Condition& plan, const Selector& selector, const ClusterView& view,
                     const Interceptions& interceptions)
    : compare_(std::visit(TestMaker{selector, view, interceptions}, plan)) {}

bool Condition::holds() const {
  Comparison comparison;
  compare_(comparison);
  return comparison.agrees();
}

std::string Condition::differences() const {
  std::vector<std::string> found;
  Comparison comparison(&found);
  compare_(comparison);
  return fmt::format("{}", fmt::join(found, "; "));
}

}  // namespace ksim::runner
