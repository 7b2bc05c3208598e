#pragma once

#include "reports/result.hpp"
#include "scenarios/checks/history/history.hpp"

namespace ksim::checks {

/// Reads the disks, runs the checks that need the end of the run, and fills in the result's ledger,
/// findings, partitions and brokers.
void judge_final_state(History& history, Result& result);

}  // namespace ksim::checks
