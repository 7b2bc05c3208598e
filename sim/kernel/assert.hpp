#pragma once

#include <stdexcept>

namespace ksim::sim {

/// A broken internal assumption: a fault in ksim, never in the simulated system.
class AssertionFailure : public std::logic_error {
 public:
  using std::logic_error::logic_error;
};

/// The run cannot go on within the simulator's limits.
class LimitExceeded : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[noreturn]] void fail_assertion(const char* condition, const char* file, int line);

}  // namespace ksim::sim

/// On in every build type.
#define KSIM_ASSERT(...)                                    \
  (__builtin_expect(static_cast<bool>(__VA_ARGS__), 1) != 0 \
       ? void()                                             \
       : ::ksim::sim::fail_assertion(#__VA_ARGS__, __FILE__, __LINE__))
