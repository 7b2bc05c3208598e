#pragma once

#include "scenarios/plan/document/source_text.hpp"
#include "scenarios/plan/document/value.hpp"

namespace ksim::plan {

// Reads one YAML document. Wherever yaml-cpp would silently read something other than what a person meant,
// this gives the right value or throws PlanError.
Value parse_document(const SourceText& source);

}  // namespace ksim::plan
