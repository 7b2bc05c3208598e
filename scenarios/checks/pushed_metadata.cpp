// What brokers know in ZooKeeper mode, where there is no log whose offset could say it.

#include <algorithm>

#include "scenarios/checks/cluster_view.hpp"

namespace ksim {

const Roles* BrokerView::pushed_roles(const PartitionView& partition) const {
  return pushed && partition.number < pushed->roles.size() ? pushed->roles[partition.number].get() : nullptr;
}

void ClusterView::apply(BrokerView& broker, const PartitionPushed& event) {
  PartitionView* partition = find_partition(event.partition);
  if (partition == nullptr || !broker.running) return;
  if (!broker.pushed) broker.pushed.emplace();
  auto& roles = broker.pushed->roles;
  if (roles.size() <= partition->number) roles.resize(partitions_.size());
  std::shared_ptr<const Roles>& last = partition->last_pushed;
  if (event.replicas.empty()) {
    last = nullptr;
  } else if (last == nullptr || last->partition_epoch != event.partition_epoch ||
             !std::ranges::equal(last->ar, event.replicas)) {
    last = std::make_shared<const Roles>(Roles{event.leader,
                                               event.leader_epoch,
                                               event.partition_epoch,
                                               {event.replicas.begin(), event.replicas.end()},
                                               {event.isr.begin(), event.isr.end()}});
  }
  roles[partition->number] = last;
}

void ClusterView::apply(BrokerView& broker, const MetadataPushed& event) {
  if (!broker.running) return;
  if (!broker.pushed) broker.pushed.emplace();
  broker.pushed->controller = event.controller;
  broker.pushed->live_brokers.assign(event.live_brokers.begin(), event.live_brokers.end());
}

}  // namespace ksim
