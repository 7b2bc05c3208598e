#pragma once

#include <memory>
#include <string>

#include "broker/controller/kraft/voter.hpp"
#include "broker/protocol/ids.hpp"
#include "broker/releases/settings.hpp"
#include "sim/disk/disk.hpp"
#include "sim/net/network.hpp"

namespace ksim {

struct BrokerOptions {
  BrokerId id;
  /// Empty if the broker has none.
  std::string rack;
  BrokerConfig config;
  /// The quorum's voters, or ZooKeeper's servers.
  Voters controllers;
};

/// A Kafka broker. Make it with sim::Process::make(); it starts by itself from what the disk holds, and
/// ends the process when it has shut down or must halt.
class Broker {
 public:
  Broker(sim::Process& process, sim::Network& network, sim::Disk& disk, BrokerOptions options);
  ~Broker();

  /// What SIGTERM does: hand leaderships over, flush, and exit. Does not block.
  void begin_shutdown();

 private:
  class Server;

  std::unique_ptr<Server> server_;
};

}  // namespace ksim
