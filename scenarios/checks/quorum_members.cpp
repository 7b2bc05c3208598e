#include "scenarios/checks/quorum_members.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/describe/enum_to_string.hpp>
#include <utility>

#include "reports/run_names.hpp"
#include "reports/text/wording.hpp"
#include "scenarios/checks/rules/rules.hpp"
#include "sim/disk/disk_events.hpp"
#include "sim/kernel/kernel_events.hpp"

namespace ksim::checks {
namespace {

void publish_offsets(const QuorumMember& member, Offset hw) {
  if (member.voter == nullptr) return;
  member.voter->hw = hw;
  member.voter->leo = member.log.end;
}

void note_lost_state(History& history, QuorumMember& member, std::string_view fate) {
  QuorumHistory::Forgotten& forgotten = history.quorum.forgotten;
  forgotten = {std::max(forgotten.epoch, member.voter->epoch), std::max(forgotten.log_end, member.log.end),
               fmt::format("{}'s disk was {} at {}", wording::node(history.name_of(member.voter->host)), fate,
                           history.findings.time_text(history.simulation.now()))};
  member.may_forget = true;
}

void follow_voter(History& history, QuorumMember& member, const QuorumRoleChanged& event) {
  if (event.reason == RoleReason::started && std::exchange(member.may_forget, false)) {
    member.voter->epoch = event.epoch;
    member.voted_in = {};
  }
  check_quorum_role(history, member, event);
  // A trigger on this very event may have killed it.
  if (member.voter->running) member.voter->role = event.role;
  member.voter->epoch = event.epoch;
  member.voter->leader = event.leader;
}

void follow_voter(History& history, QuorumMember& member, const ControllerActive& event) {
  history.view.quorum().epoch = event.epoch;
  history.view.quorum().activated = member.voter->id;
}

void follow_voter(History& /*history*/, QuorumMember& member, const sim::ProcessStarted& /*event*/) {
  member.voter->running = true;
}

void follow_voter(History& /*history*/, QuorumMember& member, const sim::ProcessExited& /*event*/) {
  member.voter->running = false;
  member.voter->role.reset();
}

void follow_voter(History& history, QuorumMember& member, const sim::DiskWiped& /*event*/) {
  note_lost_state(history, member, "wiped");
  member.log = {};
  member.synced = Offset(0);
  publish_offsets(member, Offset(0));
}

void follow_voter(History& history, QuorumMember& member, const sim::DiskDamaged& /*event*/) {
  note_lost_state(history, member, "damaged");
}

template <class... Events>
void follow_voters(History& history, const std::function<void()>& on_change) {
  (history.simulation.events().subscribe<Events>(
       [&history, on_change](const sim::Stamp& stamp, const Events& event) {
         QuorumMember& member = history.quorum.member(stamp.host);
         if (member.voter == nullptr) return;
         follow_voter(history, member, event);
         on_change();
       }),
   ...);
}

}  // namespace

void add_voter(History& history, BrokerId id, sim::HostId host) {
  std::vector<VoterView>& voters = history.view.quorum().voters;
  voters.push_back({id, host});
  for (VoterView& voter : voters) history.quorum.member(voter.host).voter = &voter;
}

void follow_quorum(History& history, const std::function<void()>& on_change) {
  history.quorum.written.resize(QuorumHistory::remembered_batches);
  follow_voters<QuorumRoleChanged, ControllerActive, sim::ProcessStarted, sim::ProcessExited, sim::DiskWiped,
                sim::DiskDamaged>(history, on_change);
  history.simulation.events().subscribe<LogFlushed>(
      [&history](const sim::Stamp& stamp, const LogFlushed& event) {
        if (event.partition.topic != metadata_log_topic) return;
        QuorumMember& member = history.quorum.member(stamp.host);
        member.synced = event.recovery_point;
        member.unsynced_cut = QuorumMember::nowhere;
      });
}

// What a power loss may have brought back from before a truncation could be anyone's.
void follow_metadata_log(History& history, sim::HostId host, const LogOpened& event) {
  QuorumMember& member = history.quorum.member(host);
  member.log.cut(std::min(event.log_end, member.unsynced_cut));
  member.log.extend(event.log_end, unknown_reign);
  member.synced = std::clamp(member.synced, event.log_start, event.log_end);
  member.differs = false;
  publish_offsets(member, event.high_watermark);
}

void follow_metadata_log(History& history, sim::HostId host, const BatchAppended& event) {
  QuorumMember& member = history.quorum.member(host);
  member.log.extend(event.log_end, check_metadata_batch(history, host, event));
  if (member.voter != nullptr) member.voter->leo = event.log_end;
}

void follow_metadata_log(History& history, sim::HostId host, const HighWatermarkMoved& event) {
  publish_offsets(history.quorum.member(host), event.high_watermark);
  check_metadata_commit(history, host, event.high_watermark);
  history.view.quorum().hw = history.quorum.committed.end;
}

// A log starts afresh only after a snapshot, which is synced.
void follow_metadata_log(History& history, sim::HostId host, const LogTruncated& event) {
  QuorumMember& member = history.quorum.member(host);
  member.log.cut(event.fully ? Offset(0) : event.log_end);
  member.log.extend(event.log_end, unknown_reign);
  member.synced = event.fully ? event.log_end : std::min(member.synced, event.log_end);
  member.unsynced_cut = std::min(member.unsynced_cut, event.log_end);
  member.differs = false;
  publish_offsets(member, event.high_watermark);
}

void report_quorum(const History& history, Result& result) {
  const QuorumView& quorum = history.view.quorum();
  if (quorum.voters.empty()) return;
  const auto name = [&](const VoterView* voter) {
    return voter == nullptr ? std::string() : history.name_of(voter->host);
  };
  result.quorum = {name(quorum.leader()), quorum.epoch.value, quorum.hw.value};
  for (const VoterView& voter : quorum.voters) {
    result.controllers[name(&voter)] = {
        .running = voter.running,
        .state = voter.role ? boost::describe::enum_to_string(*voter.role, "") : "",
        .epoch = voter.epoch.value,
        .leader = name(quorum.voter(voter.leader)),
        .hw = voter.hw.value,
        .leo = voter.leo.value};
  }
}

}  // namespace ksim::checks
