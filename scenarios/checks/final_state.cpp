#include "scenarios/checks/final_state.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "scenarios/checks/replica_logs.hpp"
#include "scenarios/checks/rules/rules.hpp"

namespace ksim::checks {
namespace {

std::vector<std::int32_t> ids_of(const BrokerList& brokers) {
  std::vector<std::int32_t> ids;
  ids.reserve(brokers.size());
  for (const BrokerId broker : brokers) ids.push_back(broker.value);
  return ids;
}

std::vector<std::int32_t> sorted_ids_of(const BrokerList& brokers) {
  std::vector<std::int32_t> ids = ids_of(brokers);
  std::ranges::sort(ids);
  return ids;
}

PartitionResult read_partition(History& history, Partition& partition) {
  const Roles& roles = partition.view.roles;
  PartitionResult result{.name = partition.view.name,
                         .leader_epoch = roles.leader_epoch.value,
                         .ar = ids_of(roles.ar),
                         .isr = sorted_ids_of(roles.isr),
                         .osr = sorted_ids_of(roles.osr()),
                         .elr = sorted_ids_of(roles.elr),
                         .adding = sorted_ids_of(roles.adding),
                         .removing = sorted_ids_of(roles.removing)};
  for (Replica& replica : partition.replicas) {
    if (!contains(roles.ar, replica.view.broker)) continue;
    std::vector<EpochRun> log = read_final_log(history, partition, replica);
    const ReplicaView& state = replica.view;
    result.replicas[replica.id()] = {state.log_start.value, state.hw.value, state.leo.value, std::move(log)};
  }
  if (roles.leader.valid()) result.leader = roles.leader.value;
  if (const ReplicaView* leader = partition.view.leader()) {
    result.log_start = leader->log_start.value;
    result.lso = result.hw = leader->hw.value;
    result.leo = leader->leo.value;
    if (const std::optional<Offset> lw = history.view.low_watermark(partition.view, leader->broker))
      result.lw = lw->value;
  }
  return result;
}

Ending judge_ending(History& history, Partition& partition, Ledger& ledger) {
  Ending ending;
  Replica* leader = partition.view.deleted ? nullptr : partition.replica(partition.view.roles.leader);
  ending.has_leader = leader != nullptr || partition.view.deleted;
  if (leader != nullptr) {
    partition.head = leader->view.broker;
    ending.out_of_reach = check_final_leader(history, partition, *leader);
    ending.kept = leader->log;
    DeliveryProgress progress;
    for (const Run& run : leader->log) {
      const Misdelivered found = check_delivery(history, partition, leader->log, run, progress);
      ledger.duplicated += found.duplicated;
      ledger.reordered += found.reordered;
    }
    recount_vanished(partition);
  }
  ending.kept += partition.deleted & partition.committed;
  return ending;
}

}  // namespace

void judge_final_state(History& history, Result& result) {
  const std::vector<const PartitionView*> live = history.view.live_partitions();
  result.partitions.clear();
  result.partitions.reserve(live.size());
  for (const PartitionView* view : live)
    result.partitions.push_back(read_partition(history, history.partitions[view->number]));

  result.ledger = history.sends.outcomes();
  std::vector<Ending> endings;
  endings.reserve(history.partitions.size());
  for (Partition& partition : history.partitions)
    endings.push_back(judge_ending(history, partition, result.ledger));
  check_lost_writes(history, endings, result.ledger);
  for (std::size_t i = 0; i < live.size(); ++i)
    result.partitions[i].lost = std::move(endings[live[i]->number].lost);

  result.findings = history.findings.in_time_order();
  for (const BrokerView& broker : history.view.brokers()) {
    result.brokers[broker.id.value] = {broker.running, broker.registration.fenced,
                                       broker.registration.epoch.value};
  }
}

}  // namespace ksim::checks
