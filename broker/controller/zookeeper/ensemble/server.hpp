#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "broker/protocol/messages/zookeeper/peers.hpp"
#include "sim/disk/disk.hpp"
#include "sim/net/network.hpp"

namespace ksim {

/// Watches the ensemble from outside. Nothing that a server does may depend on it.
class ZkObserver {
 public:
  /// A leader has learnt that all of this is committed. It may be a leader that has since been replaced.
  virtual void on_commit(sim::HostId leader, std::span<const ZkTransaction> history) = 0;

 protected:
  ~ZkObserver() = default;
};

struct ZkServerOptions {
  /// Every server, this one included.
  std::vector<sim::HostId> ensemble;
  ZkObserver* observer = nullptr;
};

/// Runs a ZooKeeper server in the process, from what the disk holds. It halts on an I/O error, and needs no
/// shutdown: what it has acknowledged is durable.
void start_zookeeper(sim::Process& process, sim::Network& network, sim::Disk& disk, ZkServerOptions options);

}  // namespace ksim
