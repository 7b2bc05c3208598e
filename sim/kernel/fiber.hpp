#pragma once

// Private to the kernel, which keeps Boost.Context out of everybody else's build.

#include <boost/context/fiber.hpp>
#include <exception>
#include <functional>
#include <memory>
#include <vector>

#include "sim/kernel/process.hpp"

namespace ksim::sim {

/// The C++ runtime's per-thread exception state, as the Itanium ABI lays it out.
struct ExceptionState {
  void* caught = nullptr;
  unsigned int uncaught = 0;
};

/// A stack and its context. It runs one body after another, since a fresh guarded stack is expensive.
class Fiber final : public Task {
 public:
  explicit Fiber(FiberPool& pool);
  ~Fiber() override;

  static Fiber& of(ListNode& node) { return *static_cast<Node&>(node).fiber; }
  ListNode& wait_node() { return wait_node_; }

  void assign(Process& process, std::function<void()>&& body);
  /// Returns when the fiber is next run; throws Cancelled if its process has died by then.
  void suspend();
  /// Ends the fiber of a dead process.
  void unwind();

 private:
  struct Node : ListNode {
    explicit Node(Fiber* self) : fiber(self) {}
    Fiber* fiber;
  };
  struct StackBounds {
    const void* bottom = nullptr;
    std::size_t size = 0;
  };

  void run() override;
  void main();
  void run_body();
  void switch_in();
  void switch_out();

  FiberPool& pool_;
  // Whichever side is not running: the fiber while it is suspended, its resumer while it runs.
  boost::context::fiber other_side_;
  std::function<void()> body_;
  ExceptionState exceptions_;
  std::exception_ptr failure_;
  Node process_node_{this};
  Node wait_node_{this};
  bool retiring_ = false;
  boost::context::stack_context stack_;
  StackBounds resumer_stack_;
  void* last_fake_stack_ = nullptr;
};

class FiberPool {
 public:
  explicit FiberPool(Simulation& simulation) : simulation_(simulation) { adopt_this_thread(); }

  Fiber& acquire(Process& process, std::function<void()>&& body);
  void adopt_this_thread();

 private:
  friend class Fiber;

  Simulation& simulation_;
  ExceptionState* thread_exceptions_ = nullptr;
  std::vector<Fiber*> idle_;
  std::vector<std::unique_ptr<Fiber>> fibers_;
};

}  // namespace ksim::sim
