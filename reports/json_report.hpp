#pragma once

#include <span>
#include <string>

#include "reports/result.hpp"
#include "reports/test_case.hpp"

namespace ksim {

// Each gives one JSON document that ends in a newline. docs/results.md describes them.
std::string json_report(const Result& result);
std::string json_report(std::span<const TestCase> tests);

}  // namespace ksim
