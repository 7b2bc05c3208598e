#pragma once

#include <span>

#include "scenarios/plan/steps.hpp"

namespace ksim::plan {

// The lists of steps that `when`, `repeat` and `parallel` hold. Other steps have none.
inline std::span<const Steps> nested_steps(const Action& action) {
  if (const auto* when = std::get_if<When>(&action)) return {&when->steps, 1};
  if (const auto* repeat = std::get_if<Repeat>(&action)) return {&repeat->steps, 1};
  if (const auto* parallel = std::get_if<Parallel>(&action)) return parallel->branches;
  return {};
}

// Every step, nested ones too, in the order written.
template <class Visitor>
void for_each_step(const Steps& steps, const Visitor& visit) {
  for (const Step& step : steps) {
    visit(step);
    for (const Steps& nested : nested_steps(step.action)) for_each_step(nested, visit);
  }
}

}  // namespace ksim::plan
