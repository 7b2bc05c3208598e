#pragma once

#include <string>
#include <utility>

#include "broker/controller/zookeeper/chronicle.hpp"
#include "broker/controller/zookeeper/ensemble/server.hpp"
#include "scenarios/runner/cluster/node.hpp"

namespace ksim::runner {

class ZooKeeperNode final : public Node {
 public:
  // `options` is shared by the ensemble, and must outlive this.
  ZooKeeperNode(const Surroundings& surroundings, sim::Host& host, std::string label,
                const sim::DiskSettings& disk, const ZkServerOptions& options)
      : Node(surroundings, host, std::move(label)), options_(options) {
    add_disk(disk);
  }

 private:
  void run(sim::Process& process) override { start_zookeeper(process, network(), *disk(), options_); }
  void shut_down(sim::Process& process) override { process.exit(); }

  const ZkServerOptions& options_;
};

}  // namespace ksim::runner
