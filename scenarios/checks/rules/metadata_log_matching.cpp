#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>

#include "reports/text/wording.hpp"
#include "scenarios/checks/rules/rules.hpp"

namespace ksim::checks {
namespace {

void report_metadata(History& history, sim::HostId host, const std::string& what, bool excused = false) {
  std::string cause = fmt::format("{} {}", wording::node(history.name_of(host)), what);
  if (excused) cause += ", after " + history.quorum.forgotten.how;
  history.findings.add(Check::metadata_log_matching, {},
                       excused ? history.permitted(std::move(cause)) : history.violation(std::move(cause)),
                       {});
}

// One reign writes each offset once, and a log takes a batch only if it matches up to there. So one record
// speaks for all before it.
bool agree_before(const Authorship& a, const Authorship& b, Offset offset) {
  const ReignId first = a.reign_before(offset);
  const ReignId second = b.reign_before(offset);
  return first == second || first == unknown_reign || second == unknown_reign;
}

Offset first_difference(const Authorship& a, const Authorship& b, Offset differ_before) {
  Offset first = differ_before - 1;
  for (const Authorship* log : {&a, &b}) {
    for (const Authorship::Part& part : log->parts) {
      if (part.begin < first && !agree_before(a, b, part.begin + 1)) first = part.begin;
    }
  }
  return first;
}

void report_difference(History& history, sim::HostId host, const QuorumMember& member, Offset differ_before) {
  const QuorumHistory& quorum = history.quorum;
  const Offset offset = first_difference(member.log, quorum.committed, differ_before);
  const auto epoch_in = [&](const Authorship& log) {
    return quorum.reigns[static_cast<std::size_t>(log.reign_before(offset + 1))].epoch;
  };
  // A voter that forgot an epoch can help an older leader to commit.
  const bool excused = offset < quorum.forgotten.log_end ||
                       std::min(epoch_in(member.log), epoch_in(quorum.committed)) < quorum.forgotten.epoch;
  report_metadata(
      history, host,
      fmt::format("has committed other metadata than the quorum had, from offset {} on", offset.value),
      excused);
}

void check_majority_holds(History& history, sim::HostId host, const QuorumMember& leader, Offset hw) {
  QuorumHistory& quorum = history.quorum;
  std::size_t holders = 0;
  for (const VoterView& voter : history.view.quorum().voters) {
    const QuorumMember& member = quorum.members[voter.host.value];
    if (member.synced >= hw && agree_before(member.log, leader.log, hw)) ++holders;
  }
  // An acknowledgement can outlive the disk that it speaks for.
  if (holders >= history.view.quorum().majority() || hw <= quorum.forgotten.log_end) return;
  report_metadata(
      history, host,
      fmt::format("committed metadata in epoch {} that no majority had synced", leader.voter->epoch.value));
}

void take_over(Authorship& committed, const Authorship& log, Offset hw) {
  auto part = log.parts.end();
  while (part != log.parts.begin() && (--part)->begin > committed.end) {
  }
  for (; part != log.parts.end(); ++part) {
    committed.extend(std::min(hw, part + 1 == log.parts.end() ? log.end : (part + 1)->begin), part->reign);
  }
}

}  // namespace

ReignId check_metadata_batch(History& history, sim::HostId host, const BatchAppended& event) {
  QuorumHistory& quorum = history.quorum;
  QuorumHistory::WrittenBatch& written =
      quorum.written[static_cast<std::size_t>(event.base_offset.value) % QuorumHistory::remembered_batches];
  const auto epoch_of = [&](ReignId reign) {
    return reign == unknown_reign ? LeaderEpoch() : quorum.reigns[static_cast<std::size_t>(reign)].epoch;
  };
  const std::uint32_t crc = BatchView(as_chars(event.batch)).stored_crc();
  if (event.as_leader) {
    const QuorumMember& member = quorum.members[host.value];
    if (epoch_of(member.reign) == event.leader_epoch && member.voter->role == QuorumRole::leader) {
      written = {event.base_offset, member.reign, crc};
      return member.reign;
    }
    report_metadata(history, host,
                    fmt::format("wrote metadata without leading epoch {}", event.leader_epoch.value));
    return unknown_reign;
  }
  if (written.base_offset == event.base_offset && epoch_of(written.reign) == event.leader_epoch) {
    if (written.crc == crc) return written.reign;
  } else if (const auto found = quorum.last_reign_of.find(event.leader_epoch);
             found != quorum.last_reign_of.end()) {
    return found->second;
  }
  report_metadata(
      history, host,
      fmt::format("stored metadata that the leader of epoch {} did not write", event.leader_epoch.value),
      event.leader_epoch <= quorum.forgotten.epoch);
  return unknown_reign;
}

void check_metadata_commit(History& history, sim::HostId host, Offset hw) {
  QuorumHistory& quorum = history.quorum;
  QuorumMember& member = quorum.members[host.value];
  const bool leads = member.voter != nullptr && member.voter->role == QuorumRole::leader;
  if (member.differs && !leads) return;
  if (const Offset common = std::min(hw, quorum.committed.end);
      !agree_before(member.log, quorum.committed, common)) {
    report_difference(history, host, member, common);
    member.differs = !leads;
    if (!leads) return;
    quorum.committed = {};
  }
  if (hw <= quorum.committed.end) return;
  if (!leads) {
    member.differs = true;
    return report_metadata(history, host, "takes metadata for committed that no leader has committed",
                           hw <= quorum.forgotten.log_end);
  }
  check_majority_holds(history, host, member, hw);
  take_over(quorum.committed, member.log, hw);
}

}  // namespace ksim::checks
