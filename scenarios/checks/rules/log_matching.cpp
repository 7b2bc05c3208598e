#include <fmt/format.h>

#include <algorithm>

#include "scenarios/checks/rules/rules.hpp"

namespace ksim::checks {
namespace {

// Null once that broker has moved on, for then its log is no longer the one that the follower copies.
const Replica* leader_of(Partition& partition, const Replica& follower) {
  const Roles& believed = follower.view.applied;
  const Replica* leader = partition.replica(believed.leader);
  const bool in_office =
      leader != nullptr && leader->at_work() && leader->view.applied.leader_epoch == believed.leader_epoch;
  return in_office ? leader : nullptr;
}

// A record that one of the two lacks is a matter of completeness; here only rivals for an offset count.
void report_rivals(History& history, Partition& partition, const Replica& follower, const Replica& leader,
                   const RecordSet& records) {
  for (const Run& own : records - leader.log) {
    RecordSet rivals = RecordSet(own).from(leader.view.leo) - leader.dropped.all();
    rivals += leader.log.between(own.begin, own.end);
    if (rivals.empty()) continue;
    history.report(
        Check::log_matching, partition,
        history.violation(fmt::format("broker {} has finished truncating, yet keeps records of epoch {} that "
                                      "differ from the log of its leader in epoch {}, broker {}",
                                      follower.id(), history.stints[own.stint].epoch().value,
                                      leader.view.applied.leader_epoch.value, leader.id())),
        rivals);
  }
}

}  // namespace

void check_logs_match(History& history, Partition& partition, const Replica& follower) {
  if (const Replica* leader = leader_of(partition, follower); leader != nullptr && follower.reconciled) {
    report_rivals(history, partition, follower, *leader, follower.log);
  }
}

void check_copy_matches(History& history, Partition& partition, const Replica& follower, Run run) {
  const Replica* leader = leader_of(partition, follower);
  if (leader != nullptr && !leader->log.contains(run) && follower.reconciled) [[unlikely]] {
    report_rivals(history, partition, follower, *leader, run);
  }
}

void report_unknown_batch(History& history, Partition& partition, Replica& replica, BatchView batch) {
  const RecordSet offsets = Run{0, batch.base_offset(), batch.next_offset()};
  if (std::ranges::find(partition.garbled, batch.stored_crc()) == partition.garbled.end()) {
    history.report(
        Check::log_matching, partition,
        history.violation(fmt::format("broker {} stores records that no leader wrote", replica.id())),
        offsets);
    return;
  }
  history.report(
      Check::log_matching, partition,
      history.permitted(fmt::format("broker {} copied a batch whose offset or epoch disk damage had "
                                    "changed, which no checksum covers",
                                    replica.id())),
      offsets);
  // It now lacks what its source lacks, and for the same reason.
  for (const Replica& source : partition.replicas) {
    if (&source == &replica) continue;
    for (const auto& [records, fault] : source.dropped) {
      if (fault.kind != DiskFault::Kind::damage) continue;
      replica.dropped.add(records - replica.log, fault);
      replica.latent_fault = fault;
    }
  }
}

}  // namespace ksim::checks
