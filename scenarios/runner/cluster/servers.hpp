#pragma once

#include <vector>

#include "broker/controller/kraft/controller.hpp"
#include "broker/releases/settings.hpp"
#include "scenarios/runner/cluster/node.hpp"

namespace ksim {
class Broker;
}

namespace ksim::runner {

class BrokerNode final : public Node {
 public:
  BrokerNode(const Surroundings& surroundings, sim::Host& host, const sim::DiskSettings& disk, BrokerId id,
             BrokerConfig config, std::vector<sim::HostId> controllers);

  BrokerId id() const { return id_; }
  const BrokerConfig& config() const { return config_; }

 private:
  void run(sim::Process& process) override;
  void shut_down(sim::Process& process) override;

  BrokerId id_;
  BrokerConfig config_;
  std::vector<sim::HostId> controllers_;
  Broker* broker_ = nullptr;  // null while the process boots
};

class ControllerNode final : public Node {
 public:
  ControllerNode(const Surroundings& surroundings, sim::Host& host, const sim::DiskSettings& disk,
                 ControllerOptions options);

  const BrokerConfig& config() const { return options_.config; }
  // Some process of it has started without metadata that was committed, after a wipe.
  bool lost_metadata() const { return lost_metadata_; }

 private:
  void run(sim::Process& process) override;
  void shut_down(sim::Process& process) override;

  ControllerOptions options_;
  Controller* controller_ = nullptr;
  bool lost_metadata_ = false;
};

}  // namespace ksim::runner
