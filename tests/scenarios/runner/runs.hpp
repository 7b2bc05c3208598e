#pragma once

#include <gtest/gtest.h>

#include <string>

#include "scenarios/plan/yaml.hpp"
#include "scenarios/runner/api/scenario.hpp"

namespace ksim::runner_test {

// Seven lines, so the first of a test's steps is on line 8.
inline const std::string orders = R"(topics:
  orders: {replicas: [[1, 2, 3]], config: {min.insync.replicas: 2}}
producers:
  shop: {topic: orders}
consumers:
  audit: {topics: [orders], config: {auto.offset.reset: earliest}}
steps:)";

inline Plan plan_of(const std::string& yaml, const plan::Overrides& overrides = {}) {
  return plan::read_plan({"test.yaml", yaml}, overrides);
}

// The scenario's own `check` steps and `expect` are the assertions.
inline ::testing::AssertionResult holds(const std::string& yaml, const plan::Overrides& overrides = {}) {
  const api::ReportedRun run = api::run_with_report(plan_of(yaml, overrides));
  return ::testing::AssertionResult(run.result.ok) << "\n" << run.report;
}

}  // namespace ksim::runner_test
