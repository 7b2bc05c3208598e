#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "sim/kernel/task.hpp"

namespace ksim::sim {

/// Tasks by time, first in first out among equals: a hierarchical timing wheel, because most timers are
/// timeouts that get cancelled, and here both arming and cancelling take constant time.
///
/// A task sits at the level of the highest base-64 digit in which its time differs from `base_`, so every
/// task of a lower level comes before every task of a higher one.
class TaskQueue {
 public:
  /// The task's time must not be before that of the last task popped.
  void push(Task& task) {
    const auto at = static_cast<std::uint64_t>(task.at_.time_since_epoch().count());
    if (at == base_) {
      due_.push_back(task);
      return;
    }
    const auto level = static_cast<unsigned>(63 - std::countl_zero(at ^ base_)) / digit_bits;
    const auto slot = static_cast<unsigned>(at >> (level * digit_bits)) % slots_per_level;
    slots_[level][slot].push_back(task);
    used_slots_[level] |= std::uint64_t{1} << slot;
    used_levels_ |= 1U << level;
  }

  /// For a task that is due now.
  void push_first(Task& task) { due_.push_front(task); }

  /// The next task, unless it is later than `limit`.
  Task* pop(Time limit) {
    Task* task = due_.linked() ? static_cast<Task*>(due_.next()) : advance(limit);
    if (task != nullptr) task->unlink();
    return task;
  }

 private:
  static constexpr unsigned digit_bits = 6;
  static constexpr unsigned slots_per_level = 1U << digit_bits;
  static constexpr unsigned levels = 11;

  static Time start_of(const ListNode& slot, unsigned level);
  Task* advance(Time limit);

  std::uint64_t base_ = 0;
  ListNode due_;
  // Cancelling leaves these bits set; advance() clears them when it finds the slot empty.
  unsigned used_levels_ = 0;
  std::array<std::uint64_t, levels> used_slots_{};
  std::array<std::array<ListNode, slots_per_level>, levels> slots_;
};

}  // namespace ksim::sim
