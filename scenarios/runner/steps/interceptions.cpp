#include "scenarios/runner/steps/interceptions.hpp"

#include <utility>

#include "broker/rpc/envelope.hpp"
#include "broker/rpc/mentions.hpp"
#include "scenarios/runner/step_failure.hpp"

namespace ksim::runner {
namespace {

class MessageTest {
 public:
  MessageTest(const plan::MessageMatcher& match, const Selector& selector, const Cluster& cluster)
      : match_(match),
        kind_(match.kind == plan::MessageMatcher::Kind::request ? MessageKind::request
                                                                : MessageKind::response),
        from_(selector.nodes_or_all(match.from)),
        to_(selector.nodes_or_all(match.to)),
        view_(cluster.view()) {}

  bool operator()(const sim::Message& message, sim::HostId from, sim::HostId to) const {
    const Envelope& envelope = envelope_of(message);
    if (envelope.kind != kind_ || (match_.api && envelope.api != *match_.api)) return false;
    if (!from_.contains(from) || !to_.contains(to)) return false;
    if (!match_.partition) return true;
    const PartitionView* partition = view_.partition(match_.partition->topic, match_.partition->index);
    return partition != nullptr && mentions_partition(message, match_.partition->topic, partition->id);
  }

 private:
  const plan::MessageMatcher& match_;
  MessageKind kind_;
  HostSet from_;
  HostSet to_;
  const ClusterView& view_;
};

}  // namespace

void Interceptions::hold(const plan::Step& step, const plan::Hold& hold, const Selector& selector) {
  const auto earlier = holds_.find(hold.name);
  if (earlier != holds_.end() && !earlier->second.released) {
    throw StepFailure("an earlier hold named {} has not been released", hold.name);
  }
  const sim::MessageRule rule{.name = hold.name, .count = hold.count.value_or(-1)};
  holds_[hold.name] = {place(step, rule, hold.match, selector)};
}

void Interceptions::drop(const plan::Step& step, const plan::Drop& drop, const Selector& selector) {
  place(step, {.name = "drop", .action = sim::MessageRule::Action::drop, .count = drop.count}, drop.match,
        selector);
}

sim::RuleId Interceptions::place(const plan::Step& step, sim::MessageRule rule,
                                 const plan::MessageMatcher& match, const Selector& selector) {
  rule.matches = MessageTest(match, selector, cluster_);
  rule.skip = match.skip;
  placed_.push_back({&step, cluster_.network().add_rule(std::move(rule))});
  return placed_.back().rule;
}

void Interceptions::release(const std::string& name) {
  const auto found = holds_.find(name);
  if (found == holds_.end()) throw StepFailure("no hold named {} has been placed yet", name);
  if (std::exchange(found->second.released, true)) throw StepFailure("{} has already been released", name);
  cluster_.network().release(found->second.rule);
}

bool Interceptions::has_caught(const std::string& name) const {
  const auto found = holds_.find(name);
  return found != holds_.end() && cluster_.network().caught(found->second.rule) > 0;
}

std::vector<const plan::Step*> Interceptions::unmatched() const {
  std::vector<const plan::Step*> steps;
  for (const Placed& placed : placed_) {
    if (cluster_.network().caught(placed.rule) == 0) steps.push_back(placed.step);
  }
  return steps;
}

}  // namespace ksim::runner
