#pragma once

#include "broker/controller/kraft/controller.hpp"
#include "broker/releases/settings.hpp"
#include "scenarios/runner/cluster/node.hpp"

namespace ksim {
class Broker;
}

namespace ksim::runner {

// A node that runs Kafka's server: a broker or a KRaft controller.
class KafkaNode : public Node {
 public:
  const Software& software() const { return software_; }
  const Settings& settings() const { return settings_; }
  const BrokerConfig& config() const { return config_; }
  // While it is down: what its next process runs. Throws ReleaseError or SettingError, and changes nothing.
  void install(Software software, Settings settings);

 protected:
  KafkaNode(const Surroundings& surroundings, sim::Host& host, std::string label, Software software,
            Settings settings);

 private:
  Software software_;
  Settings settings_;
  BrokerConfig config_;
};

class BrokerNode final : public KafkaNode {
 public:
  BrokerNode(const Surroundings& surroundings, sim::Host& host, const sim::DiskSettings& disk, BrokerId id,
             Software software, Settings settings, Voters controllers);

  BrokerId id() const { return id_; }

 private:
  void run(sim::Process& process) override;
  void shut_down(sim::Process& process) override;

  BrokerId id_;
  Voters controllers_;
  Broker* broker_ = nullptr;  // null while the process boots
};

class ControllerNode final : public KafkaNode {
 public:
  ControllerNode(const Surroundings& surroundings, sim::Host& host, std::string label,
                 const sim::DiskSettings& disk, Software software, Settings settings,
                 ControllerOptions options);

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
