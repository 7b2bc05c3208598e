#include "sim/kernel/process.hpp"

#include <fmt/format.h>

#include "sim/kernel/fiber.hpp"

namespace ksim::sim {

Process::Process(Host& host, std::uint32_t incarnation)
    : host_id_(host.id()), incarnation_(incarnation), simulation_(host.simulation()), host_(host) {}

Random Process::random(std::string_view stream) const {
  return simulation_.random(fmt::format("{}/{}/{}", host_.name(), incarnation_, stream));
}

void Process::spawn(std::function<void()> body) {
  if (alive()) simulation_.schedule(simulation_.fibers_->acquire(*this, std::move(body)), now());
}

void Process::spawn_next(std::function<void()> body) {
  if (alive()) simulation_.schedule_next(simulation_.fibers_->acquire(*this, std::move(body)));
}

void Process::spawn_now(std::function<void()> body) {
  if (alive()) simulation_.run_now(simulation_.fibers_->acquire(*this, std::move(body)));
}

void Process::interject(std::function<void()> body) {
  if (alive()) simulation_.run_nested(simulation_.fibers_->acquire(*this, std::move(body)));
}

void Process::kill(ExitReason reason, std::string_view detail) {
  if (!alive()) return;
  state_ = State::dead;
  simulation_.interrupted_ = true;
  simulation_.unreaped_.push_back(this);
  for (const auto& hook : simulation_.exit_hooks_) hook(*this);
  emit(ProcessExited{reason, detail});
}

void Process::exit(ExitReason reason, std::string_view detail) {
  KSIM_ASSERT(simulation_.running_process() == this);
  kill(reason, detail);
  throw Cancelled{};
}

void Process::pause() {
  if (!running()) return;
  state_ = State::paused;
  simulation_.interrupted_ = true;
  emit(ProcessPaused{});
}

void Process::resume() {
  if (!paused()) return;
  state_ = State::running;
  while (deferred_.linked()) {
    auto* task = static_cast<Task*>(deferred_.next());
    const EventId cause = task->cause_;
    simulation_.schedule(*task, now());
    task->cause_ = cause;
  }
  emit(ProcessResumed{});
}

void Process::unwind() {
  while (fibers_.linked()) Fiber::of(*fibers_.next()).unwind();
  while (!objects_.empty()) objects_.pop_back();
}

}  // namespace ksim::sim
