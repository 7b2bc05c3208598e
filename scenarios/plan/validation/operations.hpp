#pragma once

#include "scenarios/plan/validation/directory.hpp"

namespace ksim::plan {

// Checks the steps that reshape a running cluster, as far as that can be done before the run. Steps must come
// in the order written, since an upgrade widens what later ones may ask for. Throws PlanError.
class OperationValidator {
 public:
  // Both must outlive this, and the plan's releases must have been checked.
  OperationValidator(const Plan& plan, const Directory& names);

  void check(const Reassign& step) const;
  void check(const AlterConfig& step) const;
  void check(const AddPartitions& step) const;
  void check(const RollingRestart& step);

  // The oldest release that brokers run, counting the rolling restarts of all brokers so far.
  const Software& oldest() const { return oldest_; }

 private:
  void check_change(const AlterConfig& step, const std::string& name,
                    std::optional<std::string_view> value) const;

  const Plan& plan_;
  const Directory& names_;
  Software oldest_;
};

}  // namespace ksim::plan
