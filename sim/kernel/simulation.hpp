#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "sim/kernel/assert.hpp"
#include "sim/kernel/random.hpp"
#include "sim/kernel/task_queue.hpp"
#include "sim/trace/event_bus.hpp"

namespace ksim::sim {

class Fiber;
class FiberPool;
class Host;
class Process;

/// Unwinds the code of a process that has died. Deliberately not a std::exception: let it pass.
struct Cancelled {};

/// One simulated world: virtual time, its hosts and its event stream. Worlds share nothing.
class Simulation {
 public:
  /// More tasks than this at one instant means that something spins.
  static constexpr std::uint64_t max_tasks_per_instant = 5'000'000;

  explicit Simulation(std::uint64_t seed);
  Simulation(const Simulation&) = delete;
  Simulation& operator=(const Simulation&) = delete;
  ~Simulation();

  Time now() const { return now_; }
  Random random(std::string_view stream) const { return {seed_, stream}; }

  Host& add_host(std::string name);
  Host& host(HostId id) const { return *hosts_[id.value]; }
  Host* find_host(std::string_view name) const;
  std::size_t host_count() const { return hosts_.size(); }

  /// Runs tasks until stop() is called or none is left. An exception that escapes a task or fiber comes
  /// out here, and so does LimitExceeded when time stops advancing.
  void run() { run_tasks(never); }
  /// The same, but not beyond `limit`, which is the time afterwards unless the run was stopped.
  void run_until(Time limit);
  void run_for(Duration duration) { run_until(now_ + duration); }
  void stop() { stopped_ = true; }

  /// Silently ends and unwinds every process. Whatever processes refer to (a network, disks, subscribers)
  /// must outlive this call; Network's destructor and this class's make it.
  void shut_down();

  /// Replaces any earlier schedule of the task. A time in the past means now.
  void schedule(Task& task, Time at) {
    task.unlink();
    task.at_ = at < now_ ? now_ : at;
    task.cause_ = cause_;
    queue_.push(task);
  }
  /// Runs the task as soon as the current one ends, before any other that is due. For a fiber this is
  /// cheaper than run_now(), since the processor mispredicts every return that spans a change of stack.
  void schedule_next(Task& task) {
    task.unlink();
    task.at_ = now_;
    task.cause_ = cause_;
    queue_.push_first(task);
  }
  /// Runs the task inside the caller, unless its owner is paused or dead.
  void run_now(Task& task);

  EventBus& events() { return events_; }

  /// Publishes an event of the running process's host. A subscriber may kill that process, and then this
  /// throws Cancelled; or pause it, and then a fiber waits here.
  template <Event E>
  void emit(const E& event) {
    emit(running_host_, event);
  }
  template <Event E>
  void emit(HostId host, const E& event) {
    if (muted_) [[unlikely]]
      return;
    const Stamp stamp{events_.count() + 1, cause_, now_, host};
    cause_ = stamp.id;
    events_.publish(stamp, event);
    if (interrupted_) [[unlikely]]
      honour_interruption();
  }

  /// The event that the next one will name as its cause: the last in this chain of tasks and messages.
  EventId cause() const { return cause_; }
  void set_cause(EventId cause) { cause_ = cause; }

  /// Null in the world's own tasks and outside run().
  Process* running_process() const { return running_process_; }
  bool in_fiber() const { return running_fiber_ != nullptr; }
  /// True while a dead process unwinds. The world must ignore what it does.
  bool running_dead_process() const;

  /// Blocks the running fiber.
  void sleep_until(Time time);
  void sleep(Duration duration) { sleep_until(now_ + duration); }

  /// Called the moment that a process dies, before anything of it unwinds.
  void on_process_exit(std::function<void(Process&)> hook) { exit_hooks_.push_back(std::move(hook)); }
  void on_power_on(std::function<void(Host&)> hook) { power_hooks_.push_back(std::move(hook)); }

 private:
  friend class Fiber;
  friend class Host;
  friend class Process;
  friend class Signal;
  class Activation;

  void run_tasks(Time limit);
  void dispatch(Task& task);
  void run_nested(Task& task);
  void honour_interruption();
  void reap(Process& process);

  Time now_{};
  EventId cause_ = 0;
  Process* running_process_ = nullptr;
  Fiber* running_fiber_ = nullptr;
  HostId running_host_;
  // Some process was killed or paused during the current top-level task.
  bool interrupted_ = false;
  bool muted_ = false;
  bool stopped_ = false;
  std::uint64_t seed_;
  EventBus events_;
  TaskQueue queue_;
  // Fibers whose Signal was destroyed under them.
  ListNode abandoned_waiters_;
  std::unique_ptr<FiberPool> fibers_;
  std::vector<std::unique_ptr<Host>> hosts_;
  // Dead ones too, so that a Process reference stays valid for the whole run.
  std::vector<std::unique_ptr<Process>> processes_;
  std::vector<Process*> unreaped_;
  std::vector<std::function<void(Process&)>> exit_hooks_;
  std::vector<std::function<void(Host&)>> power_hooks_;
};

}  // namespace ksim::sim
