#pragma once

#include <functional>

#include "sim/kernel/process.hpp"

namespace ksim::sim {

/// A callback at a time. Arming and cancelling allocate nothing, and destroying the timer cancels it.
/// The callback runs outside any fiber, so it must not block; it may re-arm the timer.
class Timer final : public Task {
 public:
  Timer(Process& owner, std::function<void()> callback)
      : Task(&owner), simulation_(owner.simulation()), callback_(std::move(callback)) {}
  /// A timer of the world, which no pause or kill affects.
  Timer(Simulation& simulation, std::function<void()> callback)
      : Task(nullptr), simulation_(simulation), callback_(std::move(callback)) {}

  void arm_at(Time time) { simulation_.schedule(*this, time); }
  void arm_after(Duration delay) { arm_at(simulation_.now() + delay); }
  /// Keeps an earlier deadline, if there is one.
  void arm_no_later_than(Time time) {
    if (!pending() || time < deadline()) arm_at(time);
  }

 private:
  void run() override { callback_(); }

  Simulation& simulation_;
  std::function<void()> callback_;
};

}  // namespace ksim::sim
