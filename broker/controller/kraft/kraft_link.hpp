#pragma once

#include <memory>
#include <string>

#include "broker/controller/kraft/voter.hpp"
#include "broker/metadata/coordinator_link.hpp"
#include "sim/disk/disk.hpp"
#include "sim/net/network.hpp"

namespace ksim {

struct KraftLinkOptions {
  BrokerId id;
  /// Empty if the broker has none.
  std::string rack;
  BrokerConfig config;
  Voters controllers;
};

/// A broker's link to a KRaft controller. In the root of `disk` it owns meta.properties and the directory
/// __cluster_metadata-0. It ends the process on an I/O error, as Kafka does. Destroy it only with the
/// process.
std::unique_ptr<CoordinatorLink> make_kraft_link(sim::Process& process, sim::Network& network,
                                                 sim::Disk& disk, const KraftLinkOptions& options,
                                                 CoordinatorListener& listener);

}  // namespace ksim
