#pragma once

#include "broker/releases/settings.hpp"
#include "broker/rpc/channel.hpp"

namespace ksim {

/// What the parts of a broker's link to the controller share.
struct LinkContext {
  sim::Process& process;
  sim::Network& network;
  sim::HostId controller;
  BrokerId id;
  BrokerConfig config;
  /// Known once the link has read its disk.
  Uuid directory;

  Channel channel(sim::Duration request_timeout) const {
    return {process,
            network,
            controller,
            {.request_timeout = request_timeout,
             .connect_timeout = config.socket_connection_setup_timeout,
             .connect_timeout_max = config.socket_connection_setup_timeout_max,
             .discover_versions = true}};
  }
};

}  // namespace ksim
