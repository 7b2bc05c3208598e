#pragma once

#include "scenarios/cli/arguments.hpp"

// They throw UsageError, PlanError or ReleaseError for bad input.
namespace ksim::cli {

ExitStatus run_command(const Arguments& arguments, const Console& console);
ExitStatus test_command(const Arguments& arguments, const Console& console);
ExitStatus list_command(const Arguments& arguments, const Console& console);
ExitStatus show_command(const Arguments& arguments, const Console& console);
ExitStatus dump_log_command(const Arguments& arguments, const Console& console);
ExitStatus releases_command(const Arguments& arguments, const Console& console);
ExitStatus settings_command(const Arguments& arguments, const Console& console);

}  // namespace ksim::cli
