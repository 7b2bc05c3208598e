#include "reports/test_case.hpp"

#include <utility>

namespace ksim {

void TestCase::add(const Result& result, const std::string& replay) {
  if (result.ok) {
    ++runs;
  } else {
    add({result.seed, result.failures, replay});
  }
}

void TestCase::add(Failure failure) {
  ++runs;
  ++failed_runs;
  if (failures.size() < max_kept_failures) failures.push_back(std::move(failure));
}

}  // namespace ksim
