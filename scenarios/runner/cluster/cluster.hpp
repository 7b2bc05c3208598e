#pragma once

#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "scenarios/checks/checker.hpp"
#include "scenarios/plan/plan.hpp"
#include "scenarios/runner/cluster/clients.hpp"
#include "scenarios/runner/cluster/servers.hpp"
#include "scenarios/runner/cluster/zookeeper_node.hpp"
#include "scenarios/runner/judging/divergences.hpp"
#include "sim/kernel/signal.hpp"
#include "sim/net/network.hpp"

namespace ksim::runner {

// The hosts, disks and network that a plan describes, and the checker that watches them. Nothing runs yet.
// Shut the simulation down before destroying this.
class Cluster {
 public:
  Cluster(sim::Simulation& simulation, const Plan& plan);
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  sim::Simulation& simulation() const { return simulation_; }
  sim::Network& network() { return network_; }
  Checker& checker() { return checker_; }
  const ClusterView& view() const { return checker_.view(); }
  const Divergences& divergences() const { return divergences_; }
  // Notified when an errand ends or a process exits.
  sim::Signal& activity() { return activity_; }

  // What links and disks are like when nothing is wrong with them.
  const sim::LinkProperties& normal_link() const { return normal_link_; }
  const sim::DiskSettings& normal_disk() const { return normal_disk_; }
  // Long enough for anything that waits on Kafka's timers, as this cluster has set them.
  sim::Duration patience() const { return patience_; }

  // The controllers, the brokers, the admin client, the producers and the consumers.
  const Nodes& nodes() const { return nodes_; }
  // The KRaft voters or the ZooKeeper servers: controller-1 and so on.
  const Nodes& controllers() const { return controllers_; }
  // The node that last became the active controller; in ZooKeeper mode a broker. Null before any has.
  Node* active_controller() const { return active_controller_; }
  bool uses_zookeeper() const { return chronicle_.has_value(); }
  // Committed metadata is gone for good, after a wipe or damage.
  bool lost_metadata() const;
  // None in ZooKeeper mode.
  std::deque<ControllerNode>& voters() { return voters_; }
  std::deque<BrokerNode>& brokers() { return brokers_; }
  AdminNode& admin() { return *admin_; }
  std::deque<ProducerNode>& producers() { return producers_; }
  std::deque<ConsumerNode>& consumers() { return consumers_; }

  // Null if there is no such node.
  Node* find(std::string_view host_name) const;
  Node* find(sim::HostId host) const { return host.value < nodes_.size() ? nodes_[host.value] : nullptr; }
  BrokerNode* find(BrokerId id) const;

 private:
  void add_voters(const Plan& plan);
  void add_ensemble(const Plan& plan);
  void add_brokers(const Plan& plan);
  void add_clients(const Plan& plan);
  std::vector<sim::HostId> bootstrap_of(const ClientConfig& config) const;
  sim::Duration longest_chain_of_timers() const;

  sim::Simulation& simulation_;
  sim::LinkProperties normal_link_;
  sim::DiskSettings normal_disk_;
  sim::Signal activity_;
  sim::Network network_;
  Surroundings surroundings_{network_, activity_};
  Voters quorum_;  // the controllers, as brokers are told of them
  std::deque<ControllerNode> voters_;
  std::optional<ZkChronicle> chronicle_;
  ZkServerOptions ensemble_;
  std::deque<ZooKeeperNode> zookeepers_;
  Nodes controllers_;
  Node* active_controller_ = nullptr;
  std::deque<BrokerNode> brokers_;
  std::optional<AdminNode> admin_;
  std::deque<ProducerNode> producers_;
  std::deque<ConsumerNode> consumers_;
  Nodes nodes_;  // by host id
  Checker checker_;
  Divergences divergences_{simulation_};
  sim::Duration patience_{};
};

}  // namespace ksim::runner
