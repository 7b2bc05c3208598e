#pragma once

#include <cstddef>
#include <iosfwd>
#include <stdexcept>
#include <string>
#include <vector>

namespace ksim::cli {

// In rising order of severity.
enum class ExitStatus : int { held = 0, did_not_hold = 1, bad_input = 2, fault_in_ksim = 3 };

struct Console {
  std::ostream& out;
  std::ostream& err;
  bool colour = false;
  bool err_is_terminal = false;
  size_t width = 100;
};

// Bad usage, or an output that cannot be written.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// The whole program. `words` do not include its name.
ExitStatus run_command_line(const std::vector<std::string>& words, const Console& console);

}  // namespace ksim::cli
