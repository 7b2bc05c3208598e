#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "sim/kernel/host.hpp"
#include "sim/kernel/kernel_events.hpp"
#include "sim/kernel/simulation.hpp"

namespace ksim::sim {

/// One life of a program on a host. It owns its fibers and objects, and loses them all when it dies.
class Process {
 public:
  /// Use Host::start().
  Process(Host& host, std::uint32_t incarnation);

  Simulation& simulation() const { return simulation_; }
  Host& host() const { return host_; }
  HostId host_id() const { return host_id_; }
  /// 1 for the host's first process.
  std::uint32_t incarnation() const { return incarnation_; }

  bool running() const { return state_ == State::running; }
  bool paused() const { return state_ == State::paused; }
  bool alive() const { return state_ != State::dead; }

  Time now() const { return simulation_.now(); }
  /// Milliseconds since 1970 by this host's clock.
  std::int64_t wall_clock() const { return host_.wall_clock(); }
  /// A stream private to this name, host and incarnation.
  Random random(std::string_view stream) const;

  template <Event E>
  void emit(const E& event) {
    simulation_.emit(host_id_, event);
  }

  /// Makes an object that lives until the process has died and its fibers have unwound. Objects are
  /// destroyed newest first.
  template <class T, class... Arguments>
  T& make(Arguments&&... arguments) {
    auto object = std::make_shared<T>(std::forward<Arguments>(arguments)...);
    objects_.push_back(object);
    return *object;
  }

  /// Starts a fiber after the tasks that are already due.
  void spawn(std::function<void()> body);
  /// Starts a fiber as soon as the current task ends.
  void spawn_next(std::function<void()> body);
  /// Starts a fiber inside the caller, which goes on when the fiber first blocks or ends.
  void spawn_now(std::function<void()> body);
  /// The same, for an event's subscriber: if the fiber kills or pauses the emitter, that takes hold only
  /// after the other subscribers have seen the event.
  void interject(std::function<void()> body);

  /// Block the running fiber.
  void sleep(Duration duration) { simulation_.sleep(duration); }
  void sleep_until(Time time) { simulation_.sleep_until(time); }

  /// From outside. The process is cut off from the world at once, and unwinds after the current task.
  void kill(ExitReason reason = ExitReason::killed, std::string_view detail = {});
  /// From inside.
  [[noreturn]] void exit(ExitReason reason = ExitReason::finished, std::string_view detail = {});

  void pause();
  void resume();

 private:
  friend class Simulation;
  friend class Fiber;
  enum class State : std::uint8_t { running, paused, dead };

  void unwind();

  State state_ = State::running;
  HostId host_id_;
  std::uint32_t incarnation_;
  Simulation& simulation_;
  Host& host_;
  ListNode fibers_;
  // Tasks that fell due during a pause.
  ListNode deferred_;
  std::vector<std::shared_ptr<void>> objects_;
};

}  // namespace ksim::sim
