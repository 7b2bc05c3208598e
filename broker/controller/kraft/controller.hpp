#pragma once

#include <memory>

#include "broker/controller/kraft/commit_notes.hpp"
#include "broker/releases/settings.hpp"
#include "sim/disk/disk.hpp"
#include "sim/net/network.hpp"

namespace ksim {

/// Use one object, or copies of it, for every start of a cluster's controller.
struct ControllerOptions {
  /// Its node id, which no broker may have.
  BrokerId id{9001};
  BrokerConfig config;
  std::shared_ptr<CommitNotes> notes = std::make_shared<CommitNotes>();
};

class Controller {
 public:
  /// Does not block. The controller closes its connections and its log, and then its process exits.
  virtual void begin_shutdown() = 0;

 protected:
  ~Controller() = default;
};

/// Runs the only voter of a KRaft quorum in `process`, which owns it. An empty disk is formatted first.
Controller& start_controller(sim::Process& process, sim::Network& network, sim::Disk& disk,
                             const ControllerOptions& options);

}  // namespace ksim
