#include <fmt/format.h>

#include <string>

#include "scenarios/checks/rules/rules.hpp"

namespace ksim::checks {
namespace {

std::string name_of(BrokerId leader) {
  return leader.valid() ? fmt::format("broker {}", leader.value) : "nobody";
}

void report_leadership(History& history, Partition& partition, std::string cause) {
  if (!history.metadata_lost)
    history.report(Check::leader_per_epoch, partition, history.violation(std::move(cause)));
}

}  // namespace

void check_election(History& history, Partition& partition, const PartitionCommitted& event) {
  const Roles& before = partition.view.roles;
  if (event.leader_epoch < before.leader_epoch) {
    report_leadership(history, partition,
                      fmt::format("the controller went back from leader epoch {} to {}",
                                  before.leader_epoch.value, event.leader_epoch.value));
  } else if (event.leader_epoch == before.leader_epoch && event.leader != before.leader) {
    report_leadership(history, partition,
                      fmt::format("the controller gave epoch {} first to {} and then to {}",
                                  event.leader_epoch.value, name_of(before.leader), name_of(event.leader)));
  }
}

Term* check_claim_to_lead(History& history, Partition& partition, const Replica& replica) {
  const LeaderEpoch epoch = replica.view.applied.leader_epoch;
  BrokerId elected;
  for (auto term = partition.terms.rbegin(); term != partition.terms.rend() && term->epoch >= epoch; ++term) {
    if (term->epoch != epoch) continue;
    if (term->leader == replica.view.broker) return &*term;
    elected = term->leader;
  }
  report_leadership(history, partition,
                    fmt::format("broker {} began to lead epoch {}, which the controller gave to {}",
                                replica.id(), epoch.value, name_of(elected)));
  return nullptr;
}

void check_writer(History& history, Partition& partition, const Replica& replica, BatchView batch) {
  const Roles& believed = replica.view.applied;
  if (replica.view.leads() && batch.leader_epoch() == believed.leader_epoch) [[likely]]
    return;
  report_leadership(
      history, partition,
      fmt::format("broker {} wrote as leader of epoch {}, though it knew that {} leads epoch {}",
                  replica.id(), batch.leader_epoch().value, name_of(believed.leader),
                  believed.leader_epoch.value));
}

}  // namespace ksim::checks
