#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scenarios/cli/command_line.hpp"
#include "scenarios/runner/run.hpp"

namespace ksim::cli {

// One run, however it ended.
struct Attempt {
  ExitStatus status = ExitStatus::held;
  std::optional<Result> result;
  std::string trouble;  // why there is no result
  std::string replay;   // the command that repeats it
};

// `set` are the --set arguments that made the plan.
Attempt attempt(const Plan& plan, const std::vector<std::string>& set, const RunOptions& options);

// On standard error, for an attempt with no result.
void report_trouble(const Attempt& failed, const Console& console);

}  // namespace ksim::cli
