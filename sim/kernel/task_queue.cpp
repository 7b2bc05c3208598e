#include "sim/kernel/task_queue.hpp"

namespace ksim::sim {

Task* TaskQueue::advance(Time limit) {
  while (used_levels_ != 0) {
    const auto level = static_cast<unsigned>(std::countr_zero(used_levels_));
    std::uint64_t& used = used_slots_[level];
    ListNode& slot = slots_[level][static_cast<unsigned>(std::countr_zero(used))];

    Task* first = nullptr;
    for (ListNode* node = slot.next(); node != &slot; node = node->next()) {
      auto* task = static_cast<Task*>(node);
      if (first == nullptr || task->at_ < first->at_) first = task;
    }
    if (first != nullptr && first->at_ > limit) return nullptr;

    used &= used - 1;
    if (used == 0) used_levels_ &= used_levels_ - 1;
    if (first == nullptr) continue;

    base_ = static_cast<std::uint64_t>(first->at_.time_since_epoch().count());
    first->unlink();
    while (slot.linked()) {
      auto* task = static_cast<Task*>(slot.next());
      task->unlink();
      push(*task);
    }
    return first;
  }
  return nullptr;
}

}  // namespace ksim::sim
