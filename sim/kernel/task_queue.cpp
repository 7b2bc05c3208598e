#include "sim/kernel/task_queue.hpp"

#include <algorithm>
#include <utility>

namespace ksim::sim {

// Moving the base to a slot's first task saves that task a trip down the levels. A crowded slot is not
// worth searching, and starts where its range does.
Time TaskQueue::start_of(const ListNode& slot, unsigned level) {
  constexpr unsigned most_searched = 8;
  Time first = static_cast<const Task*>(slot.next())->at_;
  unsigned searched = 1;
  for (const ListNode* node = slot.next()->next(); node != &slot; node = node->next()) {
    if (++searched > most_searched) {
      const unsigned low_bits = level * digit_bits;
      return Time(Duration(first.time_since_epoch().count() >> low_bits << low_bits));
    }
    first = std::min(first, static_cast<const Task*>(node)->at_);
  }
  return first;
}

Task* TaskQueue::advance(Time limit) {
  while (used_levels_ != 0) {
    const auto level = static_cast<unsigned>(std::countr_zero(used_levels_));
    std::uint64_t& used = used_slots_[level];
    ListNode& slot = slots_[level][static_cast<unsigned>(std::countr_zero(used))];
    if (slot.linked()) {
      const Time start = start_of(slot, level);
      if (start > limit) return nullptr;
      base_ = static_cast<std::uint64_t>(start.time_since_epoch().count());
    }
    used &= used - 1;
    if (used == 0) used_levels_ &= used_levels_ - 1;
    if (!slot.linked()) continue;

    ListNode* node = slot.next();
    if (node->next() == &slot) return static_cast<Task*>(node);
    while (node != &slot) push(*static_cast<Task*>(std::exchange(node, node->next())));
    slot.forget_members();
    if (due_.linked()) return static_cast<Task*>(due_.next());
  }
  return nullptr;
}

}  // namespace ksim::sim
