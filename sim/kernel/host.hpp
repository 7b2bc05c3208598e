#pragma once

#include <cstdint>
#include <string>

#include "sim/kernel/simulation.hpp"

namespace ksim::sim {

/// A machine: it has power, a clock and at most one living process.
class Host {
 public:
  /// Unskewed wall clocks start at 2026-01-01T00:00:00Z.
  static constexpr std::int64_t wall_clock_origin = 1'767'225'600'000;

  /// Use Simulation::add_host().
  Host(Simulation& simulation, HostId id, std::string name)
      : simulation_(simulation), id_(id), name_(std::move(name)) {}

  Simulation& simulation() const { return simulation_; }
  HostId id() const { return id_; }
  const std::string& name() const { return name_; }

  /// The living process, paused or not, or null.
  Process* process() const;
  /// Powers the host on if need be, and gives a new, empty process.
  Process& start();

  bool powered() const { return powered_; }
  /// The process dies and its peers hear nothing. Tell the host's disk separately.
  void power_off();

  /// Milliseconds since 1970. Skew moves this clock only; timers are monotonic.
  std::int64_t wall_clock() const {
    return wall_clock_origin + to_millis(simulation_.now().time_since_epoch() + skew_);
  }
  void set_clock_skew(Duration skew) { skew_ = skew; }

 private:
  Simulation& simulation_;
  HostId id_;
  std::string name_;
  Process* latest_ = nullptr;
  Duration skew_{};
  bool powered_ = true;
};

}  // namespace ksim::sim
