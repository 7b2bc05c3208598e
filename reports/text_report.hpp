#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "reports/result.hpp"
#include "reports/test_case.hpp"
#include "reports/timeline.hpp"

namespace ksim {

struct TextOptions {
  bool colour = false;
  size_t width = 100;
  size_t timeline_entries = 40;
};

// The timeline, the replicas' logs, the ledger, the findings and the verdict.
std::string text_report(const Result& result, const Timeline& timeline, const TextOptions& options = {});

// One line for a case that passed; for one that failed, its reasons and how to replay it as well.
std::string text_report(const TestCase& test, const TextOptions& options = {});

// "12 passed, 1 failed".
std::string text_summary(std::span<const TestCase> tests, const TextOptions& options = {});

}  // namespace ksim
