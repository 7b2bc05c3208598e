#pragma once

#include <memory>
#include <string>
#include <vector>

#include "broker/metadata/coordinator_link.hpp"
#include "sim/disk/disk.hpp"
#include "sim/net/network.hpp"

namespace ksim {

struct ZooKeeperLinkOptions {
  BrokerId id;
  /// Empty if the broker has none.
  std::string rack;
  BrokerConfig config;
  std::vector<sim::HostId> ensemble;
};

/// A broker's link to ZooKeeper, with the controller that it may become. It has the logs loaded in
/// wait_until_caught_up(), and registers in wait_until_unfenced(). In the root of `disk` it owns
/// meta.properties. Destroy it only with the process.
std::unique_ptr<CoordinatorLink> make_zookeeper_link(sim::Process& process, sim::Network& network,
                                                     sim::Disk& disk, const ZooKeeperLinkOptions& options,
                                                     CoordinatorListener& listener);

}  // namespace ksim
