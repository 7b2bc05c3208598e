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

bool is_on(const SwitchRow& row, const Plan& plan) {
  return switches_of(plan::controller_software(plan)).*row.field;
}

bool differ_only_in(const SwitchRow& row, Plan off, Plan on) {
  if (is_on(row, off) || !is_on(row, on)) return false;
  for (Plan* each : {&off, &on}) {
    each->switches.erase(std::string(row.name));
    each->expect = {};
    each->about.clear();
  }
  return off == on;
}

// A switch that adds a promise, as ELR does, prevents a loss that was permitted without it.
bool prevents_harm(const Result& off, const Result& on) {
  const auto violates = [](const Result& result) {
    return std::ranges::count(result.findings, FindingClass::violation, &Finding::kind) > 0;
  };
  return off.ok && on.ok && !violates(on) && (violates(off) || (off.ledger.lost > 0 && on.ledger.lost == 0));
}

bool shows(const SwitchRow& row, const std::vector<Plan>& plans) {
  return std::ranges::any_of(plans, [&](const Plan& off) {
    return std::ranges::any_of(plans, [&](const Plan& on) {
      return differ_only_in(row, off, on) && prevents_harm(run(off), run(on));
    });
  });
}

TEST(SafetySwitches, EachHasAScenarioThatFailsWithItOffAndPassesWithItOn) {
  std::vector<std::vector<Plan>> scenarios;
  for (const std::string_view name : catalog::names())
    scenarios.push_back(with_its_variants(catalog::load(name)));
  for (const SwitchRow& row : switch_table()) {
    if (!row.safety) continue;
    EXPECT_TRUE(
        std::ranges::any_of(scenarios, [&](const std::vector<Plan>& plans) { return shows(row, plans); }))
        << "no scenario of the catalogue has a variant that flips just " << row.name << " and shows the harm";
  }
}

}  // namespace
}  // namespace ksim
