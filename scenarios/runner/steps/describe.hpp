#pragma once

#include <string>

#include "scenarios/plan/steps.hpp"
#include "scenarios/runner/cluster/selector.hpp"

namespace ksim::runner {

// A step in plain words for the timeline, with roles resolved: "kill broker 1". Throws StepFailure if a
// role means nobody.
std::string describe(const plan::Step& step, const Selector& selector);

// "broker 1 reaches after_append". `where` is null for a condition.
std::string describe_firing(const plan::When& when, const Node* where);

}  // namespace ksim::runner
