#include "sim/kernel/simulation.hpp"

#include <fmt/format.h>

#include "sim/kernel/fiber.hpp"
#include "sim/kernel/process.hpp"
#include "sim/kernel/recycler.hpp"

namespace ksim::sim {

/// Makes a process the running one for a scope.
class Simulation::Activation {
 public:
  Activation(Simulation& simulation, Process* process)
      : simulation_(simulation),
        process_(std::exchange(simulation.running_process_, process)),
        fiber_(std::exchange(simulation.running_fiber_, nullptr)),
        host_(std::exchange(simulation.running_host_, process != nullptr ? process->host_id() : HostId{})) {}
  Activation(const Activation&) = delete;
  Activation& operator=(const Activation&) = delete;
  ~Activation() {
    simulation_.running_process_ = process_;
    simulation_.running_fiber_ = fiber_;
    simulation_.running_host_ = host_;
  }

 private:
  Simulation& simulation_;
  Process* process_;
  Fiber* fiber_;
  HostId host_;
};

Simulation::Simulation(std::uint64_t seed) : seed_(seed), fibers_(std::make_unique<FiberPool>(*this)) {}

// NOLINTNEXTLINE(bugprone-exception-escape): only a fault of ksim can throw while fibers unwind
Simulation::~Simulation() {
  shut_down();
  Recycler::drain();
}

Host& Simulation::add_host(std::string name) {
  KSIM_ASSERT(find_host(name) == nullptr);
  const HostId id{static_cast<std::uint32_t>(hosts_.size())};
  return *hosts_.emplace_back(std::make_unique<Host>(*this, id, std::move(name)));
}

Host* Simulation::find_host(std::string_view name) const {
  for (const auto& host : hosts_) {
    if (host->name() == name) return host.get();
  }
  return nullptr;
}

void Simulation::run_until(Time limit) {
  run_tasks(limit);
  if (!stopped_ && now_ < limit) now_ = limit;
}

void Simulation::run_tasks(Time limit) {
  KSIM_ASSERT(running_process_ == nullptr);
  fibers_->adopt_this_thread();
  stopped_ = false;
  std::uint64_t tasks_this_instant = 0;
  while (!stopped_) {
    if (interrupted_) [[unlikely]] {
      // Only here is no code of the dead on the stack.
      interrupted_ = false;
      for (Process* process : std::exchange(unreaped_, {})) reap(*process);
    }
    Task* task = queue_.pop(limit);
    if (task == nullptr) return;
    tasks_this_instant = task->at_ == now_ ? tasks_this_instant + 1 : 0;
    if (tasks_this_instant > max_tasks_per_instant) [[unlikely]] {
      throw LimitExceeded(fmt::format("{} spins: {} tasks ran without time advancing",
                                      task->owner_ != nullptr ? task->owner_->host().name() : "the network",
                                      max_tasks_per_instant));
    }
    now_ = task->at_;
    cause_ = task->cause_;
    dispatch(*task);
  }
}

[[gnu::always_inline]] inline void Simulation::dispatch(Task& task) {
  Process* owner = task.owner_;
  if (owner != nullptr && !owner->running()) [[unlikely]] {
    if (owner->paused()) owner->deferred_.push_back(task);
    return;
  }
  const Activation activation(*this, owner);
  if (task.is_fiber_) return static_cast<Fiber&>(task).resume();
  try {
    task.run();
  } catch (const Cancelled&) {
    KSIM_ASSERT(running_dead_process());
  }
}

void Simulation::run_nested(Task& task) {
  task.unlink();
  task.cause_ = cause_;
  dispatch(task);
}

void Simulation::run_now(Task& task) {
  run_nested(task);
  if (interrupted_) [[unlikely]]
    honour_interruption();
}

void Simulation::honour_interruption() {
  if (running_process_ == nullptr || running_process_->running()) return;
  if (!running_process_->alive()) throw Cancelled{};
  if (running_fiber_ == nullptr) return;
  // It stopped in mid-stride, so it must be the first to go on.
  running_fiber_->cause_ = cause_;
  running_process_->deferred_.push_front(*running_fiber_);
  running_fiber_->suspend();
}

bool Simulation::running_dead_process() const {
  return running_process_ != nullptr && !running_process_->alive();
}

void Simulation::sleep_until(Time time) {
  KSIM_ASSERT(in_fiber());
  schedule(*running_fiber_, time);
  running_fiber_->suspend();
}

void Simulation::reap(Process& process) {
  const Activation activation(*this, &process);
  const bool was_muted = std::exchange(muted_, true);
  process.unwind();
  muted_ = was_muted;
}

void Simulation::shut_down() {
  muted_ = true;
  fibers_->adopt_this_thread();
  exit_hooks_.clear();
  power_hooks_.clear();
  for (const auto& process : processes_) process->kill();
  for (Process* process : std::exchange(unreaped_, {})) reap(*process);
}

}  // namespace ksim::sim
