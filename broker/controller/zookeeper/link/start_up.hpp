#pragma once

#include <optional>
#include <string>

#include "broker/controller/zookeeper/broker_context.hpp"
#include "sim/disk/disk.hpp"

namespace ksim {

/// Creates the znodes that must always exist, and compares the cluster's id with the one in meta.properties.
/// Says why if the broker may not join. BLOCKS, and throws ZkSessionEnded or sim::IoError.
std::optional<std::string> join_cluster(ZkBrokerContext& self, sim::Disk& disk);

}  // namespace ksim
