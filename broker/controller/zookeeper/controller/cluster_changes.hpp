#pragma once

// What the controller does when it takes over, and when its watches fire.

#include <string>

#include "broker/controller/zookeeper/controller/term.hpp"

namespace ksim {

/// Reads the cluster's state, and sets the watches.
void load_cluster(ControllerTerm& term);
/// Tells every broker all that it should know, and finishes what the last controller left undone.
void take_over(ControllerTerm& term);

void on_znode_change(ControllerTerm& term, const std::string& path);
/// Elects preferred leaders for each broker that lacks too large a share of its own.
void rebalance_leaders(ControllerTerm& term);

}  // namespace ksim
