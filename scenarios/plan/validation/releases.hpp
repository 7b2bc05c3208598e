#pragma once

#include "scenarios/plan/plan.hpp"

namespace ksim::plan {

// That the releases, the coordinator and the switches of the plan's nodes go together. Throws PlanError.
void check_releases(const Plan& plan);

}  // namespace ksim::plan
