#pragma once

#include <algorithm>
#include <cstdint>

#include "sim/kernel/random.hpp"
#include "sim/kernel/time.hpp"

namespace ksim {

/// The Java clients' waiting time: it doubles up to a maximum, with a jitter of a fifth either way.
struct Backoff {
  sim::Duration initial;
  sim::Duration maximum;

  sim::Duration after(std::int64_t earlier_failures, sim::Random& random) const {
    if (maximum <= initial) return maximum;
    sim::Duration term = initial;
    for (; earlier_failures > 0 && term < maximum && term.count() > 0; --earlier_failures) term *= 2;
    term = std::min(term, maximum);
    return std::min(random.between(term - term / 5, term + term / 5), maximum);
  }
};

/// Java's loops take real time. Without this floor, a backoff of zero on a network without latency would
/// repeat for ever within one instant.
inline constexpr sim::Duration shortest_retry_loop = std::chrono::milliseconds(1);

}  // namespace ksim
