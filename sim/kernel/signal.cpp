#include "sim/kernel/signal.hpp"

#include "sim/kernel/fiber.hpp"

namespace ksim::sim {

Signal::~Signal() {
  while (has_waiters()) {
    ListNode& node = *waiters_.next();
    node.unlink();
    simulation_.abandoned_waiters_.push_back(node);
  }
}

void Signal::wait() { wait_until(never); }

bool Signal::wait_until(Time deadline) {
  KSIM_ASSERT(simulation_.in_fiber());
  Fiber& fiber = *simulation_.running_fiber_;
  if (deadline < never) simulation_.schedule(fiber, deadline);
  waiters_.push_back(fiber.wait_node());
  fiber.suspend();
  // This signal may be gone by now; only the fiber is touched.
  const bool notified = !fiber.wait_node().linked();
  fiber.wait_node().unlink();
  return notified;
}

void Signal::notify_one() {
  if (!has_waiters()) return;
  ListNode& node = *waiters_.next();
  node.unlink();
  simulation_.schedule(Fiber::of(node), simulation_.now());
}

void Signal::notify_one_now() {
  if (!has_waiters()) return;
  ListNode& node = *waiters_.next();
  node.unlink();
  simulation_.run_now(Fiber::of(node));
}

void Signal::notify_one_next() {
  if (!has_waiters()) return;
  ListNode& node = *waiters_.next();
  node.unlink();
  simulation_.schedule_next(Fiber::of(node));
}

}  // namespace ksim::sim
