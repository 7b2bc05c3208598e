#pragma once

#include "broker/controller/kraft/voter.hpp"
#include "broker/releases/settings.hpp"
#include "sim/net/network.hpp"

namespace ksim {

/// What the parts of a broker's link to the controller share.
struct LinkContext {
  sim::Process& process;
  sim::Network& network;
  Voters voters;
  BrokerId id;
  BrokerConfig config;
  /// Known once the link has read its disk.
  Uuid directory;
};

}  // namespace ksim
