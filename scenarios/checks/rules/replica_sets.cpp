#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>

#include "scenarios/checks/rules/rules.hpp"

namespace ksim::checks {
namespace {

std::optional<std::string> flaw_of_members(const BrokerList& assigned, const BrokerList& set,
                                           std::string_view name) {
  for (const BrokerId broker : set) {
    if (!contains(assigned, broker))
      return fmt::format("broker {} is in the {} but not assigned", broker.value, name);
    if (std::ranges::count(set, broker) > 1)
      return fmt::format("broker {} is in the {} twice", broker.value, name);
  }
  return std::nullopt;
}

std::optional<std::string> flaw_of_shape(const ClusterView& view, const PartitionView& partition) {
  const Roles& roles = partition.roles;
  if (auto flaw = flaw_of_members(roles.ar, roles.ar, "assignment")) return flaw;
  if (auto flaw = flaw_of_members(roles.ar, roles.isr, "ISR")) return flaw;
  // Kafka can leave a replica that a reassignment has removed in the ELR, though it never elects one.
  BrokerList ever_assigned;
  for (const ReplicaView& replica : partition.replicas) ever_assigned.push_back(replica.broker);
  if (auto flaw = flaw_of_members(ever_assigned, roles.elr, "ELR")) return flaw;
  for (const BrokerId broker : roles.elr) {
    if (contains(roles.isr, broker))
      return fmt::format("broker {} is in both the ISR and the ELR", broker.value);
  }
  if (roles.leader.valid() && !contains(roles.isr, roles.leader)) {
    return fmt::format("the leader, broker {}, is not in the ISR", roles.leader.value);
  }
  // The controller caps a topic's minimum by its first partition's replicas, as they were before the change.
  const PartitionView& first = *view.partition({partition.id.topic, 0});
  const bool minimum_may_have_fallen = first.replicas.size() > first.roles.ar.size();
  if (!roles.elr.empty() && std::ssize(roles.isr) >= partition.min_isr && !minimum_may_have_fallen) {
    return fmt::format("the ELR is not empty, though the ISR has at least the minimum of {}",
                       partition.min_isr);
  }
  return std::nullopt;
}

std::optional<std::string> flaw_of_fencing(const History& history, const Roles& roles) {
  // Without ELR, the last member stays listed so that it can be elected on its return.
  if (!history.promises.eligible_leader_replicas && roles.isr.size() == 1 && !roles.leader.valid()) {
    return std::nullopt;
  }
  for (const BrokerId member : roles.isr) {
    if (history.view.broker(member)->registration.fenced) {
      return fmt::format("broker {} is in the ISR though fenced", member.value);
    }
  }
  return std::nullopt;
}

void report_flaw(History& history, Partition& partition, std::string cause) {
  if (!history.metadata_lost)
    history.report(Check::replica_sets, partition, history.violation(std::move(cause)));
}

}  // namespace

void check_replica_sets(History& history, Partition& partition) {
  std::optional<std::string> flaw = flaw_of_shape(history.view, partition.view);
  if (!flaw && history.promises.fenced_brokers_leave_isr)
    flaw = flaw_of_fencing(history, partition.view.roles);
  if (flaw) report_flaw(history, partition, std::move(*flaw));
}

// The HW is safe only while the leader waits for everybody whom the controller could elect.
void check_leader_expects(History& history, Partition& partition, const Replica& newcomer) {
  const Roles& roles = partition.view.roles;
  const Replica* leader = partition.replica(roles.leader);
  if (leader == nullptr || !leader->at_work() || leader->view.applied.leader_epoch != roles.leader_epoch)
    return;
  if (contains(leader->proposed, newcomer.view.broker) ||
      contains(leader->view.applied.isr, newcomer.view.broker))
    return;
  report_flaw(
      history, partition,
      fmt::format(
          "the controller added broker {} to the ISR while the leader, broker {}, was not waiting for it",
          newcomer.id(), leader->id()));
}

}  // namespace ksim::checks
