#include "sim/kernel/fiber.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <boost/context/protected_fixedsize_stack.hpp>

namespace ksim::sim {
namespace {

// Address space only: untouched pages cost no memory.
constexpr std::size_t stack_bytes = 512 * 1024;
// Each guarded stack takes two of the 65,530 mappings that Linux allows by default.
constexpr std::size_t max_fibers = 30'000;

using Stacks = boost::context::protected_fixedsize_stack;

/// The Fiber frees its stack itself, after the sanitizer has been told.
struct BorrowedStack {
  static void deallocate(boost::context::stack_context& /*stack*/) noexcept {}
};

// Boost visits a new stack while it makes the fiber. Unless the sanitizer takes that for a switch, it puts
// those frames' locals on the maker's fake stack, which the new fiber may outlive.
void as_a_round_trip(const auto& work) {
  void* fake_stack = nullptr;
  const void* bottom = nullptr;
  std::size_t size = 0;
  start_switch(&fake_stack, nullptr, 0);
  work();
  finish_switch(fake_stack, &bottom, &size);
  start_switch(&fake_stack, bottom, size);
  finish_switch(fake_stack, nullptr, nullptr);
}

}  // namespace

Fiber::Fiber(FiberPool& pool) : Task(nullptr), pool_(pool), stack_(Stacks(stack_bytes).allocate()) {
  is_fiber_ = true;
  // If every stack began at the top of a page, they would all compete for the same few cache lines.
  const std::size_t stagger = pool.fibers_.size() * 5 * 256 % 4096;
  const boost::context::preallocated usable(static_cast<char*>(stack_.sp) - stagger, stack_.size - stagger,
                                            stack_);
  as_a_round_trip([&] {
    other_side_ = boost::context::fiber(std::allocator_arg, usable, BorrowedStack{},
                                        [this](boost::context::fiber&& resumer) {
                                          other_side_ = std::move(resumer);
                                          main();
                                          return std::move(other_side_);
                                        });
  });
}

Fiber::~Fiber() {
  retiring_ = true;
  switch_in();
  forget_stack(stack_bottom(), stack_.size);
  Stacks(stack_bytes).deallocate(stack_);
}

void Fiber::assign(Process& process, std::function<void()>&& body) {
  set_owner(&process);
  body_ = std::move(body);
  process.fibers_.push_back(process_node_);
}

void Fiber::main() {
  finish_switch(nullptr, &resumer_stack_.bottom, &resumer_stack_.size);
  while (!retiring_) {
    if (owner()->alive()) run_body();
    body_ = nullptr;
    cancel();
    wait_node_.unlink();
    process_node_.unlink();
    pool_.idle_.push_back(this);
    switch_out();
  }
  start_switch(nullptr, resumer_stack_.bottom, resumer_stack_.size);
}

inline void Fiber::run_body() {
  try {
    body_();
  } catch (const Cancelled&) {
    return;
  } catch (...) {
    failure_ = std::current_exception();
  }
}

void Fiber::unwind() {
  wait_node_.unlink();
  resume();
  pool_.simulation_.running_fiber_ = nullptr;
}

Fiber& FiberPool::acquire(Process& process, std::function<void()>&& body) {
  if (idle_.empty()) [[unlikely]] {
    if (fibers_.size() == max_fibers) {
      throw LimitExceeded(fmt::format("the run needs more than {} fibers at once", max_fibers));
    }
    idle_.push_back(fibers_.emplace_back(std::make_unique<Fiber>(*this)).get());
  }
  Fiber& fiber = *idle_.back();
  idle_.pop_back();
  fiber.assign(process, std::move(body));
  return fiber;
}

void FiberPool::adopt_this_thread() {
  thread_exceptions_ = reinterpret_cast<ExceptionState*>(abi::__cxa_get_globals());
}

}  // namespace ksim::sim
