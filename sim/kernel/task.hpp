#pragma once

#include "sim/kernel/list.hpp"
#include "sim/kernel/time.hpp"
#include "sim/trace/event.hpp"

namespace ksim::sim {

class Process;

/// Something that the scheduler runs at a time. While its owner is paused it waits; once its owner is
/// dead it never runs. Without an owner it belongs to the world (network, disks) and always runs.
class Task : public ListNode {
 public:
  explicit Task(Process* owner) : owner_(owner) {}
  virtual ~Task() = default;

  bool pending() const { return linked(); }
  Time deadline() const { return at_; }
  void cancel() { unlink(); }

  Process* owner() const { return owner_; }

 protected:
  void set_owner(Process* owner) { owner_ = owner; }

 private:
  friend class Fiber;
  friend class Simulation;
  friend class TaskQueue;
  friend class Process;

  virtual void run() = 0;

  Process* owner_;
  Time at_{};
  EventId cause_ = 0;
  bool is_fiber_ = false;
};

}  // namespace ksim::sim
