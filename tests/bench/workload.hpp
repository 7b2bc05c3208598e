#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>

// The kernel workloads, which ksim and its peers run alike.
namespace ksim::bench {

inline constexpr std::int64_t round_trips = 200'000;
inline constexpr std::int64_t sleepers = 1'000;
inline constexpr std::int64_t sleeps_each = 400;
// SimGrid frees finished actors only between rounds, so a long round would be unfair to it.
inline constexpr std::int64_t spawns = 100;

/// 1 to 1,000 microseconds, in no pattern that a queue could exploit.
inline std::int64_t next_sleep_micros(std::uint64_t& state) {
  state = state * 6364136223846793005 + 1442695040888963407;
  return static_cast<std::int64_t>((state >> 33) % 1000) + 1;
}

/// Reports CPU seconds per unit of work, given how many units one iteration does.
inline void report_cost(benchmark::State& state, const char* unit, double per_iteration) {
  state.counters[unit] = benchmark::Counter(
      per_iteration, benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert);
}

}  // namespace ksim::bench
