#pragma once

#include <string>

#include "scenarios/plan/document/value.hpp"

namespace ksim::plan {

// A whole file, laid out as people write scenarios. `root` is a map.
std::string emit_document(const Value& root);

// "{a: 1, b: [2, 3]}".
std::string emit_line(const Value& value);

}  // namespace ksim::plan
