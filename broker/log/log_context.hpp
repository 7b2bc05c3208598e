#pragma once

#include <chrono>
#include <deque>
#include <functional>

#include "broker/releases/switches.hpp"
#include "sim/disk/disk.hpp"
#include "sim/kernel/process.hpp"

namespace ksim {

// What the logs of one process share. It must outlive them.
class LogContext {
 public:
  // Called in a background fiber that met an I/O error. It may end the process.
  using FailureHandler = std::function<void(const sim::IoError&)>;

  LogContext(sim::Process& process, sim::Disk& disk, FailureHandler on_failure,
             sim::Duration producer_id_expiration = std::chrono::hours(24), const Switches& has = {});

  sim::Process& process() const { return process_; }
  sim::Disk& disk() const { return disk_; }
  const Switches& has() const { return has_; }
  sim::Duration producer_id_expiration() const { return producer_id_expiration_; }

  sim::Random& random() { return random_; }

  // Runs `task` soon, on one of a few fibers: Kafka's background threads.
  void run_in_background(std::function<void()> task);
  // Runs `task` in the calling fiber, and reports an IoError to the failure handler. False if there was one.
  bool run_guarded(const std::function<void()>& task);

 private:
  void work();

  sim::Process& process_;
  sim::Disk& disk_;
  FailureHandler on_failure_;
  sim::Duration producer_id_expiration_;
  Switches has_;
  sim::Random random_;
  std::deque<std::function<void()>> tasks_;
  int workers_ = 0;
};

}  // namespace ksim
