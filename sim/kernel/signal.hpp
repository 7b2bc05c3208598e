#pragma once

#include "sim/kernel/process.hpp"

namespace ksim::sim {

/// A condition variable for fibers, of any processes. It remembers nothing: test the condition, then wait.
class Signal {
 public:
  explicit Signal(Simulation& simulation) : simulation_(simulation) {}
  explicit Signal(Process& process) : simulation_(process.simulation()) {}
  /// Fibers that still wait are left to their deadlines.
  ~Signal();

  void wait();
  /// False if the deadline came first.
  bool wait_until(Time deadline);

  template <class Condition>
  void wait(Condition holds) {
    while (!holds()) wait();
  }
  template <class Condition>
  bool wait_until(Time deadline, const Condition& holds) {
    while (!holds()) {
      if (!wait_until(deadline)) return holds();
    }
    return true;
  }

  bool has_waiters() const { return waiters_.linked(); }

  /// Wakes every waiter, in order, after the tasks that are already due.
  void notify() {
    while (has_waiters()) notify_one();
  }
  void notify_one();
  /// Runs the first waiter inside the caller.
  void notify_one_now();
  /// The first waiter runs as soon as the current task ends.
  void notify_one_next();

 private:
  Simulation& simulation_;
  ListNode waiters_;
};

/// Keeps other fibers out while one blocks in the middle of a change. Works with std::lock_guard.
class Mutex {
 public:
  explicit Mutex(Simulation& simulation) : released_(simulation) {}
  explicit Mutex(Process& process) : released_(process) {}

  bool locked() const { return locked_; }

  void lock() {
    if (std::exchange(locked_, true)) released_.wait();
  }
  bool try_lock() { return !std::exchange(locked_, true); }
  /// Hands the lock straight to the longest waiter, so that arrival order is kept.
  void unlock() {
    locked_ = released_.has_waiters();
    if (locked_) released_.notify_one();
  }

 private:
  Signal released_;
  bool locked_ = false;
};

}  // namespace ksim::sim
