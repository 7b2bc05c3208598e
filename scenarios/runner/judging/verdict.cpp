#include "scenarios/runner/judging/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <string_view>

#include "scenarios/runner/step_failure.hpp"
#include "scenarios/runner/wording.hpp"

namespace ksim::runner {
namespace {

using Failures = std::vector<std::string>;

void compare_errors(Comparison& comparison, const std::map<std::string, plan::Range>& wanted,
                    const std::map<std::string, std::int64_t>& actual) {
  for (const auto& [name, range] : wanted) {
    const auto found = actual.find(name);
    comparison.number("errors." + name, range, found != actual.end() ? found->second : 0);
  }
  if (!wanted.empty()) return;
  for (const auto& [name, count] : actual) comparison.number("errors." + name, plan::Range(0), count);
}

void judge_ledger(const plan::Expectation& expect, const Ledger& ledger, Failures& failures) {
  Comparison comparison(&failures);
  comparison.number("sent", expect.sent, ledger.sent);
  comparison.number("acked", expect.acked, ledger.acked);
  comparison.number("failed", expect.failed, ledger.failed);
  comparison.number("unknown", expect.unknown, ledger.unknown);
  comparison.number("lost", expect.lost, ledger.lost);
  comparison.number("unavailable", expect.unavailable, ledger.unavailable);
  comparison.number("duplicated", expect.duplicated, ledger.duplicated);
  comparison.number("reordered", expect.reordered, ledger.reordered);
  if (expect.errors) compare_errors(comparison, *expect.errors, ledger.errors);
}

std::string differences_from(const plan::Condition& wanted,
                             const std::function<Condition(const plan::Condition&)>& bind) {
  try {
    return bind(wanted).differences();
  } catch (const StepFailure& unresolved) {
    return unresolved.what();
  }
}

// One bug often breaks several checks, so a partition with an expected violation may have others.
void judge_violations(const std::vector<std::string>& expected, const std::vector<Finding>& findings,
                      Failures& failures) {
  std::map<std::string_view, std::set<std::string_view>> partitions_by_check;
  for (const Finding& finding : findings) {
    if (finding.kind == FindingClass::violation) partitions_by_check[finding.check].insert(finding.partition);
  }
  std::set<std::string_view> excused;
  for (const std::string& check : expected) {
    const auto found = partitions_by_check.find(check);
    if (found == partitions_by_check.end()) {
      failures.push_back(fmt::format("{} was not violated, wanted a violation", check));
    } else {
      excused.insert(found->second.begin(), found->second.end());
    }
  }
  for (const auto& [check, partitions] : partitions_by_check) {
    std::vector<std::string> places;
    for (const std::string_view partition : partitions) {
      if (!excused.contains(partition)) places.emplace_back(partition.empty() ? "the cluster" : partition);
    }
    if (!places.empty()) failures.push_back(fmt::format("{} was violated in {}", check, listed(places)));
  }
}

}  // namespace

Failures unmet_expectations(const plan::Expectation& expect, const Result& result,
                            const std::function<Condition(const plan::Condition&)>& bind) {
  Failures failures;
  judge_ledger(expect, result.ledger, failures);
  for (const plan::Condition& wanted : expect.state) {
    const std::string differences = differences_from(wanted, bind);
    if (!differences.empty()) failures.push_back(fmt::format("state {}: {}", to_string(wanted), differences));
  }
  judge_violations(expect.violations, result.findings, failures);
  return failures;
}

}  // namespace ksim::runner
