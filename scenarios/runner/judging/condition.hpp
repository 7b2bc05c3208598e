#pragma once

#include <functional>
#include <string>

#include "scenarios/plan/conditions.hpp"
#include "scenarios/runner/cluster/selector.hpp"
#include "scenarios/runner/judging/comparison.hpp"

namespace ksim::runner {

class Interceptions;

// A plan's condition, with its roles and remembered names resolved once, when it is made.
class Condition {
 public:
  // Throws StepFailure if it names a role that nobody has. `plan` must outlive it.
  Condition(const plan::Condition& plan, const Selector& selector, const ClusterView& view,
            const Interceptions& interceptions);

  bool holds() const;
  // "isr is [1, 2], wanted [1]; hw is 5, wanted 10". Empty if it holds.
  std::string differences() const;

 private:
  std::function<void(Comparison&)> compare_;
};

}  // namespace ksim::runner
