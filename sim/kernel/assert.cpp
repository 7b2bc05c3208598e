#include "sim/kernel/assert.hpp"

#include <fmt/format.h>

namespace ksim::sim {

void fail_assertion(const char* condition, const char* file, int line) {
  throw AssertionFailure(fmt::format("{}:{}: assertion failed: {}", file, line, condition));
}

}  // namespace ksim::sim
