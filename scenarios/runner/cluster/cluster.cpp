#include "scenarios/runner/cluster/cluster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <initializer_list>
#include <string>

#include "scenarios/plan/software.hpp"

namespace ksim::runner {
namespace {

using namespace std::chrono_literals;

sim::DiskSettings disk_settings(const plan::DiskModel& model) {
  sim::DiskSettings settings{.writeback = model.writeback, .fsync = model.fsync};
  if (model.capacity) settings.capacity = static_cast<std::uint64_t>(*model.capacity);
  return settings;
}

Promises promises_of(const Plan& plan) {
  Promises promises{.producer_id_expiration = sim::forever};
  for (const plan::Broker& broker : plan.cluster.brokers) {
    const BrokerConfig config = plan::config_of(plan, broker);
    promises.producer_id_expiration =
        std::min(promises.producer_id_expiration, config.producer_id_expiration);
    promises.eligible_leader_replicas &= config.has.eligible_leader_replicas;
  }
  promises.fenced_brokers_leave_isr = plan::coordinator_of(plan) == CoordinatorMode::kraft;
  return promises;
}

BrokerId unused_node_id(const plan::Cluster& cluster, BrokerId id) {
  const auto taken = [&](const plan::Broker& broker) { return broker.id == id.value; };
  while (std::ranges::any_of(cluster.brokers, taken)) ++id;
  return id;
}

// A timer set to hours is meant never to fire, and is not waited for in full.
sim::Duration one_after_another(std::initializer_list<sim::Duration> timers) {
  sim::Duration total{};
  for (const sim::Duration timer : timers) total += std::min<sim::Duration>(timer, 2h);
  return total;
}

sim::Duration chain_of(const BrokerConfig& config) {
  return one_after_another({config.initial_broker_registration_timeout,
                            config.coordinator == CoordinatorMode::kraft ? config.broker_session_timeout
                                                                         : config.zookeeper_session_timeout,
                            config.broker_heartbeat_interval, config.unclean_leader_election_interval,
                            config.leader_imbalance_check_interval, config.replica_lag_time_max,
                            config.replica_lag_time_max, config.replica_socket_timeout,
                            config.replica_fetch_backoff, config.replica_fetch_wait_max,
                            config.socket_connection_setup_timeout_max});
}

sim::Duration chain_of(const ClientConfig& config, sim::Duration longest_call) {
  return one_after_another({config.metadata_max_age, config.request_timeout, config.retry_backoff_max,
                            config.reconnect_backoff_max, config.socket_connection_setup_timeout_max,
                            longest_call});
}

}  // namespace

Cluster::Cluster(sim::Simulation& simulation, const Plan& plan)
    : simulation_(simulation),
      normal_link_{plan.cluster.network.latency.min, plan.cluster.network.latency.max,
                   plan.cluster.network.bandwidth},
      normal_disk_(disk_settings(plan.cluster.disk)),
      activity_(simulation),
      network_(simulation, normal_link_),
      checker_(simulation, promises_of(plan)) {
  KSIM_ASSERT(simulation.host_count() == 0);
  plan::coordinator_of(plan) == CoordinatorMode::zookeeper ? add_ensemble(plan) : add_voters(plan);
  nodes_ = controllers_;
  add_brokers(plan);
  add_clients(plan);
  patience_ = longest_chain_of_timers();
  simulation.on_process_exit([this](sim::Process& /*process*/) { activity_.notify(); });
  simulation.events().subscribe<ControllerActive>(
      [this](const sim::Stamp& stamp, const ControllerActive& /*active*/) {
        active_controller_ = find(stamp.host);
      });
  simulation.events().subscribe<sim::ProcessExited>(
      [this](const sim::Stamp& stamp, const sim::ProcessExited& exit) {
        if (exit.reason == sim::ExitReason::halted) find(stamp.host)->note_halt(std::string(exit.detail));
      });
}

void Cluster::add_voters(const Plan& plan) {
  BrokerId id = ControllerOptions().id;
  for (std::int32_t number = 1; number <= plan.cluster.controllers; ++number, ++id) {
    id = unused_node_id(plan.cluster, id);
    quorum_.push_back({id, simulation_.add_host(fmt::format("controller-{}", number)).id()});
  }
  ControllerOptions options{.voters = quorum_};
  for (const Voter& voter : quorum_) {
    const std::size_t number = controllers_.size() + 1;
    options.id = voter.id;
    checker_.add_voter(voter.id, voter.host);
    controllers_.push_back(&voters_.emplace_back(
        surroundings_, simulation_.host(voter.host),
        plan.cluster.controllers == 1 ? "the controller" : fmt::format("controller {}", number), normal_disk_,
        plan::controller_software(plan), plan.cluster.config, options));
  }
}

void Cluster::add_ensemble(const Plan& plan) {
  ensemble_.observer = &chronicle_.emplace(simulation_, plan::config_of(plan, plan.cluster.brokers.front()));
  for (std::int32_t number = 1; number <= plan.cluster.controllers; ++number) {
    sim::Host& host = simulation_.add_host(fmt::format("controller-{}", number));
    ensemble_.ensemble.push_back(host.id());
    quorum_.push_back({BrokerId(), host.id()});
    controllers_.push_back(&zookeepers_.emplace_back(
        surroundings_, host, plan.cluster.controllers == 1 ? "ZooKeeper" : host.name(), normal_disk_,
        ensemble_));
  }
  simulation_.events().subscribe<ZkControllerChanged>(
      [this](const sim::Stamp& /*stamp*/, const ZkControllerChanged& change) {
        if (change.broker.valid()) active_controller_ = find(change.broker);
      });
}

bool Cluster::lost_metadata() const {
  return uses_zookeeper() ? chronicle_->lost_history()
                          : std::ranges::any_of(voters_, &ControllerNode::lost_metadata);
}

void Cluster::add_brokers(const Plan& plan) {
  for (const plan::Broker& broker : plan.cluster.brokers) {
    sim::Host& host = simulation_.add_host(fmt::format("broker-{}", broker.id));
    BrokerNode& node = brokers_.emplace_back(surroundings_, host, normal_disk_, BrokerId(broker.id),
                                             plan::software_of(plan, broker),
                                             plan::settings_of(plan.cluster, broker), quorum_);
    if (broker.spare) node.keep_as_spare();
    nodes_.push_back(&node);
    checker_.add_broker(node.id(), host.id(), *node.disk());
  }
}

void Cluster::add_clients(const Plan& plan) {
  const AdminConfig admin = plan::config_of(plan, plan.admin);
  nodes_.push_back(&admin_.emplace(surroundings_, simulation_.add_host(std::string(plan::admin_name)), admin,
                                   bootstrap_of(admin)));
  for (const plan::Producer& producer : plan.producers) {
    const ProducerConfig config = plan::config_of(plan, producer);
    nodes_.push_back(&producers_.emplace_back(surroundings_, simulation_.add_host(producer.name), producer,
                                              config, bootstrap_of(config)));
  }
  for (const plan::Consumer& consumer : plan.consumers) {
    const ConsumerConfig config = plan::config_of(plan, consumer);
    nodes_.push_back(&consumers_.emplace_back(surroundings_, simulation_.add_host(consumer.name), consumer,
                                              config, bootstrap_of(config)));
    checker_.add_consumer(nodes_.back()->host().id());
  }
}

std::vector<sim::HostId> Cluster::bootstrap_of(const ClientConfig& config) const {
  std::vector<sim::HostId> hosts;
  for (const std::string& name : config.bootstrap_servers) {
    const Node* node = find(name);
    KSIM_ASSERT(node != nullptr);
    hosts.push_back(node->host().id());
  }
  if (hosts.empty()) {
    for (const BrokerNode& broker : brokers_) {
      if (!broker.spare()) hosts.push_back(broker.host().id());
    }
  }
  return hosts;
}

sim::Duration Cluster::longest_chain_of_timers() const {
  sim::Duration servers{};
  for (const ControllerNode& voter : voters_) servers = std::max(servers, chain_of(voter.config()));
  for (const BrokerNode& broker : brokers_) servers = std::max(servers, chain_of(broker.config()));
  sim::Duration clients = chain_of(admin_->config(), admin_->config().default_api_timeout);
  for (const ProducerNode& producer : producers_) {
    const ProducerConfig& config = producer.config();
    clients =
        std::max(clients, chain_of(config, one_after_another({config.max_block, config.delivery_timeout})));
  }
  for (const ConsumerNode& consumer : consumers_) {
    clients = std::max(clients, chain_of(consumer.config(), consumer.config().fetch_max_wait));
  }
  return servers + clients;
}

Node* Cluster::find(std::string_view host_name) const {
  const sim::Host* host = simulation_.find_host(host_name);
  return host != nullptr ? find(host->id()) : nullptr;
}

BrokerNode* Cluster::find(BrokerId id) const {
  const BrokerView* broker = view().broker(id);
  return broker != nullptr ? static_cast<BrokerNode*>(find(broker->host)) : nullptr;
}

}  // namespace ksim::runner
