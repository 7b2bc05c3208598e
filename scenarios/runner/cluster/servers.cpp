#include "scenarios/runner/cluster/servers.hpp"

#include <fmt/format.h>

#include <chrono>
#include <utility>

#include "broker/server/broker.hpp"

namespace ksim::runner {
namespace {

using namespace std::chrono_literals;

// Real brokers start in any order, and their heartbeats have any phase. Both decide who is fenced and
// unfenced first after a fault, so seeds must cover them.
sim::Duration boot_time(const sim::Process& process, const BrokerConfig& config) {
  const sim::Duration longest =
      process.incarnation() == 1 ? std::min<sim::Duration>(config.broker_heartbeat_interval, 1min) : 100ms;
  return process.random("boot").between(sim::Duration{1}, longest);
}

}  // namespace

BrokerNode::BrokerNode(const Surroundings& surroundings, sim::Host& host, const sim::DiskSettings& disk,
                       BrokerId id, BrokerConfig config, std::vector<sim::HostId> controllers)
    : Node(surroundings, host, fmt::format("broker {}", id.value)),
      id_(id),
      config_(std::move(config)),
      controllers_(std::move(controllers)) {
  add_disk(disk);
}

void BrokerNode::run(sim::Process& process) {
  broker_ = nullptr;
  process.sleep(boot_time(process, config_));
  broker_ = &process.make<Broker>(process, network(), *disk(),
                                  BrokerOptions{id_, config_.broker_rack, config_, controllers_});
}

void BrokerNode::shut_down(sim::Process& process) {
  if (broker_ == nullptr) process.exit();
  broker_->begin_shutdown();
}

ControllerNode::ControllerNode(const Surroundings& surroundings, sim::Host& host,
                               const sim::DiskSettings& disk, ControllerOptions options)
    : Node(surroundings, host, "the controller"), options_(std::move(options)) {
  add_disk(disk);
  host.simulation().events().subscribe<ControllerActive>(
      [this](const sim::Stamp& /*stamp*/, const ControllerActive& active) {
        lost_metadata_ = lost_metadata_ || active.lost_metadata;
      });
}

void ControllerNode::run(sim::Process& process) {
  controller_ = &start_controller(process, network(), *disk(), options_);
}

void ControllerNode::shut_down(sim::Process& /*process*/) { controller_->begin_shutdown(); }

}  // namespace ksim::runner
