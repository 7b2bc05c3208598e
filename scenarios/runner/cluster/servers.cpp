#include "scenarios/runner/cluster/servers.hpp"

#include <fmt/format.h>

#include <chrono>
#include <utility>

#include "broker/releases/features.hpp"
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

KafkaNode::KafkaNode(const Surroundings& surroundings, sim::Host& host, std::string label, Software software,
                     Settings settings)
    : Node(surroundings, host, std::move(label)) {
  install(std::move(software), std::move(settings));
}

void KafkaNode::install(Software software, Settings settings) {
  KSIM_ASSERT(process() == nullptr);
  require_runnable(software);
  config_ = make_broker_config(settings, software);
  software_ = std::move(software);
  settings_ = std::move(settings);
}

BrokerNode::BrokerNode(const Surroundings& surroundings, sim::Host& host, const sim::DiskSettings& disk,
                       BrokerId id, Software software, Settings settings, Voters controllers)
    : KafkaNode(surroundings, host, fmt::format("broker {}", id.value), std::move(software),
                std::move(settings)),
      id_(id),
      controllers_(std::move(controllers)) {
  add_disk(disk);
}

void BrokerNode::run(sim::Process& process) {
  broker_ = nullptr;
  process.sleep(boot_time(process, config()));
  broker_ = &process.make<Broker>(process, network(), *disk(),
                                  BrokerOptions{id_, config().broker_rack, config(), controllers_});
}

void BrokerNode::shut_down(sim::Process& process) {
  if (broker_ == nullptr) process.exit();
  broker_->begin_shutdown();
}

ControllerNode::ControllerNode(const Surroundings& surroundings, sim::Host& host, std::string label,
                               const sim::DiskSettings& disk, Software software, Settings settings,
                               ControllerOptions options)
    : KafkaNode(surroundings, host, std::move(label), std::move(software), std::move(settings)),
      options_(std::move(options)) {
  add_disk(disk);
  host.simulation().events().subscribe<ControllerActive>(
      [this](const sim::Stamp& /*stamp*/, const ControllerActive& active) {
        lost_metadata_ = lost_metadata_ || active.lost_metadata;
      });
}

void ControllerNode::run(sim::Process& process) {
  options_.config = config();
  controller_ = &start_controller(process, network(), *disk(), options_);
}

void ControllerNode::shut_down(sim::Process& /*process*/) { controller_->begin_shutdown(); }

}  // namespace ksim::runner
