#include "reports/junit_report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "reports/text/printable.hpp"

namespace ksim {
namespace {

std::string escaped(std::string_view text) {
  std::string xml;
  for (const char letter : printable(text)) {
    switch (letter) {
      case '&': xml += "&amp;"; break;
      case '<': xml += "&lt;"; break;
      case '>': xml += "&gt;"; break;
      case '"': xml += "&quot;"; break;
      default: xml += letter;
    }
  }
  return xml;
}

std::string failure_element(const TestCase& test) {
  std::string body;
  for (const TestCase::Failure& failure : test.failures) {
    for (const std::string& reason : failure.reasons)
      body += fmt::format("seed {}: {}\n", failure.seed, escaped(reason));
    if (!failure.replay.empty()) body += fmt::format("replay: {}\n", escaped(failure.replay));
  }
  return fmt::format("      <failure message=\"{} of {} seeds failed\">{}</failure>\n", test.failed_runs,
                     test.runs, body);
}

std::string test_element(const TestCase& test) {
  const std::string start = fmt::format(R"(    <testcase classname="{}" name="{}" time="{:.3f}")",
                                        escaped(test.scenario), escaped(test.name()), test.wall_seconds);
  return test.ok() ? start + "/>\n" : start + ">\n" + failure_element(test) + "    </testcase>\n";
}

}  // namespace

std::string junit_report(std::span<const TestCase> tests) {
  std::string cases;
  double seconds = 0;
  for (const TestCase& test : tests) {
    cases += test_element(test);
    seconds += test.wall_seconds;
  }
  const std::string totals =
      fmt::format(R"(name="ksim" tests="{}" failures="{}" errors="0" time="{:.3f}")", tests.size(),
                  std::ssize(tests) - std::ranges::count_if(tests, &TestCase::ok), seconds);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<testsuites {0}>\n"
      "  <testsuite {0}>\n"
      "{1}"
      "  </testsuite>\n"
      "</testsuites>\n",
      totals, cases);
}

}  // namespace ksim
