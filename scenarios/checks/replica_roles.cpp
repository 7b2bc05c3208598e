#include "scenarios/checks/replica_roles.hpp"

#include <utility>

#include "scenarios/checks/rules/rules.hpp"

namespace ksim::checks {
namespace {

void begin_term(History& history, Partition& partition, const PartitionCommitted& event) {
  const Term& term = partition.terms.emplace_back(Term{.epoch = event.leader_epoch,
                                                       .leader = event.leader,
                                                       .election = event.election,
                                                       .elected_at = history.simulation.now()});
  if (!term.unclean()) return;
  partition.head_epoch = term.epoch;
  partition.head = term.leader;
  write_off_after_unclean_election(history, partition, term);
}

void admit(History& history, Partition& partition, Replica& replica) {
  replica.gaps = {};
  // Unless it has come back meanwhile, it lost its records as a member of the leader's maximal ISR.
  for (auto& [records, fault] : replica.dropped) {
    fault.readmitted = replica.at_work() || fault.registration != replica.broker.registration.epoch;
  }
  check_completeness(history, partition, replica, Occasion::admitted);
}

void take_office(History& history, Partition& partition, Replica& leader) {
  const ReplicaView& state = leader.view;
  if (Term* term = check_claim_to_lead(history, partition, leader)) term->start = state.leo;
  if (state.applied.leader_epoch >= partition.head_epoch) {
    partition.head_epoch = state.applied.leader_epoch;
    partition.head = state.broker;
  }
  check_completeness(history, partition, leader, Occasion::other);
  if (state.hw > state.log_start) commit_offsets(history, partition, leader, state.log_start, state.hw);
  // Without fencing, a follower can be done with an epoch before its leader has heard of it.
  for (const Replica& follower : partition.replicas) {
    if (follower.view.active && follower.view.applied.leader == state.broker)
      check_logs_match(history, partition, follower);
  }
}

}  // namespace

void follow(History& history, Partition& partition, const PartitionCommitted& event) {
  check_election(history, partition, event);
  const bool new_epoch = event.leader_epoch != partition.view.roles.leader_epoch;
  history.view.apply(partition.view, event);
  partition.replicas.reserve(partition.view.replicas.size());
  for (ReplicaView& replica : partition.view.replicas) {
    if (partition.replica(replica.broker) == nullptr)
      partition.replicas.emplace_back(replica, *history.view.broker(replica.broker));
  }
  if (new_epoch && event.leader.valid()) begin_term(history, partition, event);

  for (Replica& replica : partition.replicas) {
    const bool was_candidate =
        std::exchange(replica.candidate, partition.view.roles.is_candidate(replica.view.broker));
    if (!replica.candidate || was_candidate) continue;
    check_leader_expects(history, partition, replica);
    admit(history, partition, replica);
  }
}

void follow(History& history, Partition& partition, Replica& replica, const ReplicaStateApplied& event) {
  ReplicaView& state = replica.view;
  const bool new_role = !state.active || event.leader_epoch != state.applied.leader_epoch ||
                        event.leader != state.applied.leader;
  if (event.partition_epoch != state.applied.partition_epoch) replica.proposed = {};
  state.active = replica.broker.running;
  state.applied = {.leader = event.leader,
                   .leader_epoch = event.leader_epoch,
                   .partition_epoch = event.partition_epoch,
                   .ar = {event.replicas.begin(), event.replicas.end()},
                   .isr = {event.isr.begin(), event.isr.end()}};
  if (!new_role) return;
  replica.writing.reset();
  replica.reconciled = false;
  set_to_work(history, partition, replica);
}

void set_to_work(History& history, Partition& partition, Replica& replica) {
  if (!replica.at_work()) return;
  if (replica.view.leads()) {
    take_office(history, partition, replica);
  } else {
    check_completeness(history, partition, replica, Occasion::other);
  }
}

void follow(History& /*history*/, Partition& /*partition*/, Replica& replica,
            const IsrExpansionProposed& event) {
  replica.proposed.push_back(event.follower);
}

void follow(History& /*history*/, Partition& /*partition*/, Replica& replica,
            const IsrProposalRefused& event) {
  const bool withdrawn =
      event.error == ErrorCode::ineligible_replica || event.error == ErrorCode::operation_not_attempted;
  if (withdrawn && !replica.proposed.empty()) replica.proposed.pop_back();
}

void follow(History& history, Partition& partition, Replica& replica, const FollowerReconciled& /*event*/) {
  replica.reconciled = true;
  check_logs_match(history, partition, replica);
}

void follow(History& /*history*/, Partition& partition, Replica& replica,
            const FollowerLogStartReported& event) {
  Replica* follower = partition.replica(event.follower);
  if (follower == nullptr || replica.view.applied.leader_epoch < follower->view.reported_in) return;
  follower->view.reported_in = replica.view.applied.leader_epoch;
  follower->view.reported_log_start = event.log_start;
}

void follow(History& history, Partition& partition, Replica& replica, const LatestOffsetGiven& event) {
  check_latest_offset(history, partition, replica, event.offset);
}

}  // namespace ksim::checks
