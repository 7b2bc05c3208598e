#pragma once

#include <chrono>

#include "scenarios/cli/command_line.hpp"
#include "scenarios/runner/run.hpp"

namespace ksim::cli {

// Tells standard error how long work is going: in place on a terminal, otherwise a line now and then. Short
// work prints nothing.
class ProgressLine {
 public:
  explicit ProgressLine(const Console& console);
  ~ProgressLine() { clear(); }
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;

  void update(const Plan& plan, const Progress& progress);
  // Before anything else is printed.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  const Console& console_;
  Clock::time_point due_;
  bool on_screen_ = false;
};

}  // namespace ksim::cli
