#include "scenarios/runner/judging/quorum_conditions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/describe/enum_to_string.hpp>

#include "scenarios/runner/step_failure.hpp"

namespace ksim::runner {
namespace {

class Voting {
 public:
  Voting(const std::optional<plan::Nodes>& wanted_leaders, const Selector& selector, const QuorumView& quorum)
      : quorum_(quorum), all_(selector.nodes({"controllers"})) {
    if (wanted_leaders) leaders_ = wanted_leaders->empty() ? Nodes() : selector.nodes(*wanted_leaders);
  }

  const VoterView& view_of(const Node& node) const {
    const VoterView* voter = quorum_.voter_on(node.host().id());
    if (voter == nullptr) throw StepFailure("{} is not a voter of a KRaft quorum", node.label());
    return *voter;
  }

  void compare_leader(Comparison& comparison, const VoterView* actual) const {
    if (!leaders_) return;
    const auto is_actual = [&](const Node* node) {
      return actual != nullptr && node->host().id() == actual->host;
    };
    comparison.require(
        leaders_->empty() ? actual == nullptr : std::ranges::any_of(*leaders_, is_actual), [&] {
          const auto found = std::ranges::find_if(all_, is_actual);
          return fmt::format("leader is {}, wanted {}{}", found == all_.end() ? "none" : (*found)->label(),
                             leaders_->size() > 1 ? "one of " : "",
                             leaders_->empty() ? "none" : labels(*leaders_));
        });
  }

 private:
  const QuorumView& quorum_;
  Nodes all_;
  std::optional<Nodes> leaders_;
};

}  // namespace

std::function<void(Comparison&)> quorum_test(const plan::QuorumCondition& wanted, const Selector& selector,
                                             const QuorumView& quorum) {
  return [&wanted, &quorum, voting = Voting(wanted.leader, selector, quorum)](Comparison& comparison) {
    voting.compare_leader(comparison, quorum.leader());
    comparison.number("epoch", wanted.epoch, quorum.epoch.value);
    comparison.number("hw", wanted.hw, quorum.hw.value);
  };
}

std::function<void(Comparison&)> quorum_test(const plan::ControllerCondition& wanted,
                                             const Selector& selector, const QuorumView& quorum) {
  const Voting voting(wanted.leader, selector, quorum);
  std::vector<std::pair<std::string, const VoterView*>> subjects;
  for (const Node* node : selector.nodes(wanted.controller))
    subjects.emplace_back(node->label(), &voting.view_of(*node));
  return [&wanted, &quorum, voting, subjects](Comparison& comparison) {
    for (const auto& [label, voter] : subjects) {
      if (subjects.size() > 1) comparison.about(label);
      comparison.flag("running", wanted.running, voter->running);
      const std::string_view state = voter->role ? boost::describe::enum_to_string(*voter->role, "") : "none";
      comparison.require(wanted.state.empty() || std::ranges::count(wanted.state, state) > 0, [&] {
        return fmt::format("state is {}, wanted {}", state, fmt::join(wanted.state, " or "));
      });
      comparison.number("epoch", wanted.epoch, voter->epoch.value);
      voting.compare_leader(comparison, quorum.voter(voter->leader));
      comparison.number("hw", wanted.hw, voter->hw.value);
      comparison.number("leo", wanted.leo, voter->leo.value);
    }
  };
}

}  // namespace ksim::runner
