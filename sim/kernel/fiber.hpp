#pragma once

// Private to the kernel, which keeps Boost.Context out of everybody else's build.

#include <boost/context/fiber.hpp>
#include <exception>
#include <functional>
#include <memory>
#include <vector>

#include "sim/kernel/process.hpp"

#ifdef KSIM_SANITIZE
#include <sanitizer/asan_interface.h>
#include <sanitizer/common_interface_defs.h>
#endif

namespace ksim::sim {

// AddressSanitizer must hear of every change of stack, or it reports errors that are not there.
#ifdef KSIM_SANITIZE
inline constexpr auto start_switch = __sanitizer_start_switch_fiber;
inline constexpr auto finish_switch = __sanitizer_finish_switch_fiber;
inline constexpr auto forget_stack = __asan_unpoison_memory_region;
#else
inline void start_switch(void** /*fake_stack*/, const void* /*bottom*/, std::size_t /*size*/) {}
inline void finish_switch(void* /*fake_stack*/, const void** /*bottom*/, std::size_t* /*size*/) {}
inline void forget_stack(const void* /*bottom*/, std::size_t /*size*/) {}
#endif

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
  /// Returns when the fiber blocks or ends.
  void resume();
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

  void run() override { resume(); }
  const void* stack_bottom() const { return static_cast<const char*>(stack_.sp) - stack_.size; }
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

// Always inlined, because the processor mispredicts every return that spans a change of stack.

[[gnu::always_inline]] inline void Fiber::switch_in() {
  // Each fiber has its own exceptions, so one may block while another is in a catch block.
  std::swap(exceptions_, *pool_.thread_exceptions_);
  void* fake_stack = nullptr;
  start_switch(&fake_stack, stack_bottom(), stack_.size);
  other_side_ = std::move(other_side_).resume();
  finish_switch(fake_stack, nullptr, nullptr);
  std::swap(exceptions_, *pool_.thread_exceptions_);
}

[[gnu::always_inline]] inline void Fiber::switch_out() {
  void* fake_stack = nullptr;
  start_switch(&fake_stack, resumer_stack_.bottom, resumer_stack_.size);
  other_side_ = std::move(other_side_).resume();
  finish_switch(fake_stack, &resumer_stack_.bottom, &resumer_stack_.size);
}

[[gnu::always_inline]] inline void Fiber::resume() {
  pool_.simulation_.running_fiber_ = this;
  switch_in();
  if (failure_) [[unlikely]]
    std::rethrow_exception(std::exchange(failure_, nullptr));
}

[[gnu::always_inline]] inline void Fiber::suspend() {
  if (owner()->alive()) [[likely]]
    switch_out();
  if (!owner()->alive()) [[unlikely]]
    throw Cancelled{};
}

}  // namespace ksim::sim
