#pragma once

#include <functional>
#include <string>
#include <vector>

#include "reports/result.hpp"
#include "scenarios/plan/conditions.hpp"
#include "scenarios/runner/judging/condition.hpp"

namespace ksim::runner {

// Every way in which the end of a run is not what was expected, in plain words.
std::vector<std::string> unmet_expectations(const plan::Expectation& expect, const Result& result,
                                            const std::function<Condition(const plan::Condition&)>& bind);

}  // namespace ksim::runner
