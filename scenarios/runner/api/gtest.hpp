#pragma once

#include <gtest/gtest.h>

#include "scenarios/runner/api/scenario.hpp"

namespace ksim::api {

// For EXPECT_TRUE(passes(scenario)), which prints the text report if the run fails.
inline ::testing::AssertionResult passes(const Scenario& scenario) {
  const ReportedRun run = run_with_report(scenario.plan());
  return ::testing::AssertionResult(run.result.ok) << "\n" << run.report;
}

}  // namespace ksim::api
