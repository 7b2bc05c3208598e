#pragma once

#include <functional>
#include <string_view>

#include "broker/log/log_manager.hpp"
#include "broker/metadata/coordinator_link.hpp"
#include "broker/releases/settings.hpp"
#include "sim/net/network.hpp"

namespace ksim {

/// What all of one broker's replicas share.
struct ReplicaContext {
  sim::Process& process;
  sim::Network& network;
  sim::Disk& disk;
  BrokerId self;
  const BrokerConfig& config;
  LogManager& logs;
  CoordinatorLink& coordinator;
  /// Begins a controlled shutdown that ends as a halt with this cause.
  std::function<void(std::string_view)> shut_down_for;
};

/// A broker has one log directory, and Kafka halts when none is left.
[[noreturn]] inline void halt_on_disk_failure(sim::Process& process, const sim::IoError& error) {
  process.exit(sim::ExitReason::halted, error.what());
}

}  // namespace ksim
