#include <fmt/format.h>
#include <fmt/ranges.h>

#include "scenarios/plan/plan.hpp"
#include "scenarios/plan/schema/schema.hpp"
#include "scenarios/plan/validation/references.hpp"

namespace ksim::plan {

// The reader knows every value's range, so a plan built in C++ is written out and read back.
void validate(const Plan& plan) {
  try {
    schema::plan_record().read(schema::plan_record().write(plan));
    check_references(plan);
  } catch (const PlanError& error) {
    throw PlanError(fmt::format("{}", fmt::join(error.path(), "/")), error.cause());
  }
}

}  // namespace ksim::plan
