#pragma once

#include "scenarios/plan/plan.hpp"

namespace ksim::plan {

// Checks that the parts of a plan fit together, given that each value is good on its own. Throws PlanError
// with a path, but no place.
void check_references(const Plan& plan);

}  // namespace ksim::plan
