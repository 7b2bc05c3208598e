#pragma once

#include <cstdint>
#include <string_view>
#include <utility>

#include "sim/kernel/time.hpp"

namespace ksim::sim {

/// One named stream of random numbers (SplitMix64), the same on every compiler and machine.
class Random {
 public:
  Random(std::uint64_t seed, std::string_view name);

  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  /// In [0, bound).
  std::uint64_t below(std::uint64_t bound) {
    return static_cast<std::uint64_t>((static_cast<__uint128_t>(next()) * bound) >> 64);
  }

  /// In [low, high].
  std::int64_t between(std::int64_t low, std::int64_t high) {
    return low + static_cast<std::int64_t>(below(static_cast<std::uint64_t>(high - low) + 1));
  }
  Duration between(Duration low, Duration high) { return Duration(between(low.count(), high.count())); }

  bool one_in(std::uint64_t outcomes) { return below(outcomes) == 0; }

  template <class Sequence>
  void shuffle(Sequence& items) {
    for (auto left = items.size(); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  std::uint64_t state_;
};

}  // namespace ksim::sim
