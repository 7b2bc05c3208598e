#pragma once

#include <span>
#include <string>

#include "reports/test_case.hpp"

namespace ksim {

// JUnit XML: one suite, with a test case for each variant of each scenario.
std::string junit_report(std::span<const TestCase> tests);

}  // namespace ksim
