#pragma once

#include <memory>

#include "broker/controller/kraft/commit_notes.hpp"
#include "broker/controller/kraft/voter.hpp"
#include "broker/releases/settings.hpp"
#include "sim/disk/disk.hpp"
#include "sim/net/network.hpp"

namespace ksim {

/// Use copies of one object for all of a cluster's controllers, at every start.
struct ControllerOptions {
  /// One of `voters`.
  BrokerId id{9001};
  Voters voters;
  BrokerConfig config;
  std::shared_ptr<CommitNotes> notes = std::make_shared<CommitNotes>();
};

class Controller {
 public:
  /// Does not block. A leader resigns first. Then the connections and the log close, and the process exits.
  virtual void begin_shutdown() = 0;

 protected:
  ~Controller() = default;
};

/// Runs a voter of a KRaft quorum in `process`, which owns it. An empty disk is formatted first.
Controller& start_controller(sim::Process& process, sim::Network& network, sim::Disk& disk,
                             const ControllerOptions& options);

}  // namespace ksim
