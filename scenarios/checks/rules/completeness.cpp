#include <fmt/format.h>

#include <algorithm>
#include <string>

#include "scenarios/checks/rules/rules.hpp"

namespace ksim::checks {
namespace {

std::string_view set_of(const Partition& partition, const Replica& replica) {
  return contains(partition.view.roles.elr, replica.view.broker) ? "ELR" : "ISR";
}

// A replica that is let in must have everything, unless damage hit it as a member and left its LEO alone.
Verdict judge_readmission(const History& history, const Replica& replica, const RecordSet& records,
                          const DiskFault& fault) {
  const bool hidden = records.from(replica.view.leo).empty();
  if (hidden && fault.kind == DiskFault::Kind::damage && fault.was_candidate) {
    return history.permitted(
        fmt::format("broker {} lost them to {} while in the ISR, and Kafka cannot see such damage",
                    replica.id(), history.describe(fault)));
  }
  return history.violation(
      fmt::format("broker {} was admitted to the ISR without them, having lost them to {}{}", replica.id(),
                  history.describe(fault), hidden ? ", which left a gap that its LEO does not show" : ""));
}

Verdict judge_disk_loss(const History& history, const Partition& partition, const Replica& replica,
                        const RecordSet& records, const DiskFault& fault) {
  if (fault.readmitted) return judge_readmission(history, replica, records, fault);
  const std::string loss = fmt::format("broker {} lost them to {} while in the {}", replica.id(),
                                       history.describe(fault), set_of(partition, replica));
  if (!replica.at_work()) return history.permitted(loss + ", and no other replica that could lead has them");
  if (!history.promises.eligible_leader_replicas) {
    return history.permitted(loss + ", and without ELR the controller does not ask how a broker stopped");
  }
  if (fault.unannounced) return history.permitted(loss + ", and no unclean restart gave that away");
  return history.violation(loss + ", and stayed there although its restart was unclean");
}

Verdict judge_unexplained(const History& history, const Partition& partition, const Replica& replica,
                          Occasion occasion) {
  const std::string_view set = set_of(partition, replica);
  if (history.metadata_lost) {
    return history.permitted(
        fmt::format("broker {} is in the {} without them, after the controller lost committed metadata",
                    replica.id(), set));
  }
  switch (occasion) {
    case Occasion::admitted:
      return history.violation(fmt::format("broker {} was admitted to the ISR without them", replica.id()));
    case Occasion::truncated:
      return history.violation(
          fmt::format("broker {} truncated them away while in the {}", replica.id(), set));
    case Occasion::committed:
      return history.violation(fmt::format(
          "they were committed before broker {}, which is in the {}, had them", replica.id(), set));
    case Occasion::other: break;
  }
  return history.violation(
      fmt::format("broker {} is in the {} without them, and no disk fault explains that", replica.id(), set));
}

// Gives each missing record a verdict of its own, once.
void judge_gaps(History& history, Partition& partition, Replica& replica, const RecordSet& missing,
                Occasion occasion) {
  const auto record = [&](const RecordSet& records, const Verdict& verdict) {
    if (records.empty()) return;
    replica.gaps.add(records, verdict);
    history.report(Check::isr_completeness, partition, verdict, records);
  };
  RecordSet rest = replica.dropped.explain(
      missing - replica.gaps.all(), [&](const RecordSet& records, const DiskFault& fault) {
        record(records, judge_disk_loss(history, partition, replica, records, fault));
      });
  if (rest.empty()) return;

  // A follower never goes back below its log start, even if a new leader has other records there.
  if (const Term* election = partition.unclean_election_after(replica.log_start_epoch)) {
    const RecordSet before_start = rest.below(replica.view.log_start);
    record(before_start, history.permitted(fmt::format("broker {}'s log already started beyond them when {}",
                                                       replica.id(), history.describe(*election))));
    rest -= before_start;
  }
  record(rest, judge_unexplained(history, partition, replica, occasion));
}

void note_bereaved_producers(History& history, Partition& partition, const RecordSet& records) {
  std::size_t hint = 0;
  for (const Run& run : records) {
    for (const StoredBatch& batch : history.stints[run.stint].batches(run.begin, run.end, hint)) {
      if (batch.send == no_send) continue;
      const Send& send = history.sends[batch.send];
      std::erase_if(partition.bereaved, [&](const Bereavement& earlier) { return earlier.concerns(send); });
      partition.bereaved.push_back({send.producer, send.incarnation, history.simulation.now()});
    }
  }
}

// Permitted losses are reported at the end, since a later leader may bring the records back.
void write_off(History& history, Partition& partition, const RecordSet& records, const Verdict& verdict) {
  if (records.empty()) return;
  partition.committed -= records;
  partition.written_off.add(records, verdict);
  if (verdict.permitted()) {
    note_bereaved_producers(history, partition, records);
  } else {
    history.report(Check::leader_completeness, partition, verdict, records);
  }
  check_reads_of_written_off(history, partition, records, verdict);
}

void write_off_gaps(History& history, Partition& partition, const Replica& leader, const RecordSet& missing,
                    LeaderEpoch epoch) {
  leader.gaps.explain(missing, [&](const RecordSet& records, const Verdict& gap) {
    write_off(history, partition, records,
              {gap.kind, history.simulation.now(),
               fmt::format("broker {} led epoch {} without them: {}", leader.id(), epoch.value, gap.cause)});
  });
}

// Under ZooKeeper a leader is told to forget the replicas that a reassignment removes before they leave the
// ISR.
bool is_dismissed(Partition& partition, const Replica& replica) {
  if (!contains(partition.view.roles.removing, replica.view.broker)) return false;
  const Replica* head = partition.replica(partition.head);
  return head != nullptr && !contains(head->view.applied.ar, replica.view.broker);
}

void check_candidates_hold(History& history, Partition& partition, Run run) {
  for (Replica& replica : partition.replicas) {
    if (replica.candidate && !replica.log.contains(run)) [[unlikely]] {
      check_completeness(history, partition, replica, Occasion::committed);
    }
  }
}

void commit_run(History& history, Partition& partition, Run run) {
  partition.committed.add(run);
  check_delivery(history, partition, partition.committed, run, partition.delivery);
  check_candidates_hold(history, partition, run);
}

void commit(History& history, Partition& partition, RecordSet records, BrokerId leader, LeaderEpoch epoch) {
  records -= partition.committed;
  // A zombie cannot bring back what its successor has done without.
  if (epoch < partition.head_epoch) records -= partition.written_off.all();
  if (records.empty()) return;

  if (const Term* election = partition.unclean_election_after(epoch)) {
    write_off(history, partition, records,
              {FindingClass::permitted, election->elected_at,
               fmt::format("broker {} went on committing as leader of epoch {}, unaware that {}",
                           leader.value, epoch.value, history.describe(*election))});
    return;
  }
  partition.written_off.remove(records);
  for (const Run& run : records) commit_run(history, partition, run);
  recount_vanished(partition);
}

}  // namespace

void commit_offsets(History& history, Partition& partition, const Replica& leader, Offset from, Offset to) {
  const LeaderEpoch epoch = leader.view.applied.leader_epoch;
  const std::optional<Run> run = leader.log.in_last_run(from, to);
  if (run && epoch >= partition.head_epoch && partition.committed.overlap(*run) == 0 &&
      partition.written_off.all().overlap(*run) == 0) [[likely]] {
    commit_run(history, partition, *run);
    return;
  }
  RecordSet records = leader.log.between(from, to);
  // The HW passes over damage too.
  for (const Run& damaged : leader.dropped.all().between(from, to)) {
    if (damaged.stint == leader.writing) records.add(damaged);
  }
  commit(history, partition, std::move(records), leader.view.broker, epoch);
}

void commit_acknowledged(History& history, Partition& partition, Run run) {
  if (partition.committed.contains(run)) [[likely]]
    return;
  const Stint& stint = history.stints[run.stint];
  commit(history, partition, RecordSet(run) - partition.written_off.all(), stint.writer(), stint.epoch());
}

void check_completeness(History& history, Partition& partition, Replica& replica, Occasion occasion) {
  const ReplicaView& state = replica.view;
  const bool is_head = state.leads() && state.applied.leader_epoch == partition.head_epoch;
  if (!replica.at_work() || !(is_head || (replica.candidate && !is_dismissed(partition, replica)))) return;
  const RecordSet missing = partition.required() - replica.log;
  if (missing.empty()) return;
  judge_gaps(history, partition, replica, missing, occasion);
  if (is_head) write_off_gaps(history, partition, replica, missing, partition.head_epoch);
}

void write_off_after_unclean_election(History& history, Partition& partition, const Term& term) {
  const Replica* leader = partition.replica(term.leader);
  if (leader == nullptr) return;
  const RecordSet missing = partition.required() - leader->log;
  const RecordSet never_had =
      leader->dropped.explain(missing, [&](const RecordSet& records, const DiskFault& fault) {
        write_off(history, partition, records,
                  history.permitted(fmt::format("{}, having lost them to {}", history.describe(term),
                                                history.describe(fault))));
      });
  write_off(history, partition, never_had, history.permitted(history.describe(term) + " without them"));
}

RecordSet check_final_leader(History& history, Partition& partition, Replica& leader) {
  RecordSet missing = partition.required() - leader.log;
  RecordSet out_of_reach;
  for (const Replica& other : partition.replicas) {
    if (!leader.at_work() && other.candidate) out_of_reach += missing & other.log;
  }
  missing -= out_of_reach;
  judge_gaps(history, partition, leader, missing, Occasion::other);
  write_off_gaps(history, partition, leader, missing, partition.view.roles.leader_epoch);
  return out_of_reach;
}

}  // namespace ksim::checks
