#pragma once

#include <chrono>
#include <cstdint>

namespace ksim::sim {

using Duration = std::chrono::nanoseconds;

/// Only a tag: the current time comes from a Simulation.
struct VirtualClock {};
using Time = std::chrono::time_point<VirtualClock, Duration>;

/// Longer than any run, yet safe to add to a time. Longer settings saturate to it.
inline constexpr Duration forever = std::chrono::hours(24 * 365 * 100);
inline constexpr Time never{forever};

constexpr std::int64_t to_millis(Duration duration) {
  return std::chrono::duration_cast<std::chrono::milliseconds>(duration).count();
}

constexpr Duration from_millis(std::int64_t millis) {
  return millis >= to_millis(forever) ? forever : std::chrono::milliseconds(millis);
}

}  // namespace ksim::sim
