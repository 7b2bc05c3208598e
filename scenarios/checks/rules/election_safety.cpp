#include <fmt/format.h>

#include <string>
#include <utility>

#include "reports/text/wording.hpp"
#include "scenarios/checks/rules/rules.hpp"

namespace ksim::checks {
namespace {

void report_election(History& history, std::string cause) {
  history.findings.add(Check::election_safety, {}, history.violation(std::move(cause)), {});
}

void check_vote(History& history, QuorumMember& member, const std::string& name,
                const QuorumRoleChanged& event) {
  if (member.voted_in == event.epoch && member.voted_for != event.voted_for) {
    report_election(history, fmt::format("{} voted for two candidates in epoch {}", name, event.epoch.value));
  }
  member.voted_in = event.epoch;
  member.voted_for = event.voted_for;
  BrokerList& supporters = history.quorum.votes[{event.epoch, event.voted_for}];
  if (!contains(supporters, event.node)) supporters.push_back(event.node);
}

void check_victory(History& history, QuorumMember& member, const std::string& name, LeaderEpoch epoch) {
  QuorumHistory& quorum = history.quorum;
  const std::size_t votes = quorum.votes[{epoch, member.voter->id}].size();
  if (votes < history.view.quorum().majority()) {
    report_election(history, fmt::format("{} began to lead epoch {} with {} of {} votes", name, epoch.value,
                                         votes, history.view.quorum().voters.size()));
  }
  member.reign = static_cast<ReignId>(quorum.reigns.size());
  quorum.reigns.push_back({epoch, member.voter->host});
  const auto [entry, is_first] = quorum.last_reign_of.try_emplace(epoch, member.reign);
  if (is_first) return;

  const Reign& earlier = quorum.reigns[static_cast<std::size_t>(std::exchange(entry->second, member.reign))];
  std::string cause = fmt::format("{} began to lead epoch {}, which {} had won", name, epoch.value,
                                  wording::node(history.name_of(earlier.leader)));
  if (epoch > quorum.forgotten.epoch) return report_election(history, std::move(cause));
  history.findings.add(
      Check::election_safety, {},
      history.permitted(fmt::format("{}: votes were forgotten when {}", cause, quorum.forgotten.how)), {});
}

}  // namespace

void check_quorum_role(History& history, QuorumMember& member, const QuorumRoleChanged& event) {
  const std::string name = wording::node(history.name_of(member.voter->host));
  if (event.epoch < member.voter->epoch) {
    report_election(history, fmt::format("{} went back from epoch {} to {}", name, member.voter->epoch.value,
                                         event.epoch.value));
  }
  if (event.voted_for.valid()) check_vote(history, member, name, event);
  if (event.role == QuorumRole::leader) check_victory(history, member, name, event.epoch);
}

}  // namespace ksim::checks
