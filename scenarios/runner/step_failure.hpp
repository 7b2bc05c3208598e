#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <utility>

namespace ksim::runner {

// A step cannot be done. what() is the cause; the director adds the step and its line.
class StepFailure : public std::runtime_error {
 public:
  template <class... Arguments>
  explicit StepFailure(fmt::format_string<Arguments...> cause, Arguments&&... arguments)
      : std::runtime_error(fmt::format(cause, std::forward<Arguments>(arguments)...)) {}
};

}  // namespace ksim::runner
