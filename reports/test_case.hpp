#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reports/result.hpp"

namespace ksim {

// One variant of one scenario, run on a range of seeds.
struct TestCase {
  // Enough to show a pattern, and few enough that a million failing seeds take no memory.
  static constexpr size_t max_kept_failures = 5;

  struct Failure {
    std::uint64_t seed = 0;
    std::vector<std::string> reasons;
    std::string replay;  // The command that repeats the run.
  };

  std::string scenario;
  std::string variant;  // Empty for the scenario itself.
  double wall_seconds = 0;
  std::uint64_t runs = 0;
  std::uint64_t failed_runs = 0;
  std::vector<Failure> failures;  // The first few.

  void add(const Result& result, const std::string& replay);
  // For a run that gave no result.
  void add(Failure failure);

  bool ok() const { return failed_runs == 0; }
  // "unclean-election" or "unclean-election/safe".
  std::string name() const { return variant.empty() ? scenario : scenario + "/" + variant; }
};

}  // namespace ksim
