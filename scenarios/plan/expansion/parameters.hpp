#pragma once

#include "scenarios/plan/document/value.hpp"

namespace ksim::plan {

// Replaces $name and ${name} throughout the scenario by the values under `params`. A parameter may use those
// before it. Throws PlanError with a path.
void expand_parameters(Value& root);

}  // namespace ksim::plan
