#pragma once

#include <vector>

#include "broker/protocol/ids.hpp"
#include "sim/trace/event.hpp"

namespace ksim {

/// An entry of controller.quorum.voters. No broker may have its id.
struct Voter {
  BrokerId id;
  sim::HostId host;
};

using Voters = std::vector<Voter>;

}  // namespace ksim
