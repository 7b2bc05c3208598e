#include <gtest/gtest.h>

#include <algorithm>

#include "scenarios/catalog/catalog.hpp"
#include "scenarios/plan/software.hpp"
#include "scenarios/runner/run.hpp"

namespace ksim {
namespace {

std::vector<Plan> with_its_variants(const plan::Source& source) {
  std::vector<Plan> plans{plan::read_plan(source)};
  for (const std::string& variant : plan::variant_names(source))
    plans.push_back(plan::read_plan(source, {.variant = variant}));
  return plans;
}

// The same steps and expectations, which allow no violation, must pass with the switch and fail without.
bool depends_on(const SwitchRow& row, Plan plan) {
  if (!(switches_of(plan::controller_software(plan)).*row.field) || !plan.expect.violations.empty())
    return false;
  if (!run(plan).ok) return false;
  plan.switches[std::string(row.name)] = false;
  return !run(plan).ok;
}

bool shows(const SwitchRow& row, const std::vector<Plan>& plans) {
  return std::ranges::any_of(plans, [&](const Plan& plan) { return plan.switches.contains(row.name); }) &&
         std::ranges::any_of(plans, [&](const Plan& plan) { return depends_on(row, plan); });
}

TEST(SafetySwitches, EachHasAScenarioThatFailsWithItOffAndPassesWithItOn) {
  std::vector<std::vector<Plan>> scenarios;
  for (const std::string_view name : catalog::names())
    scenarios.push_back(with_its_variants(catalog::load(name)));
  for (const SwitchRow& row : switch_table()) {
    if (!row.safety) continue;
    EXPECT_TRUE(
        std::ranges::any_of(scenarios, [&](const std::vector<Plan>& plans) { return shows(row, plans); }))
        << "no scenario of the catalogue flips " << row.name << " and fails only without it";
  }
}

}  // namespace
}  // namespace ksim
