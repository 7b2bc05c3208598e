#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <string_view>

#include "scenarios/cli/command_line.hpp"
#include "scenarios/cli/signals.hpp"

namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool is_terminal(int descriptor) { return ::isatty(descriptor) == 1 && environment("TERM") != "dumb"; }

ksim::cli::Console this_console() {
  ksim::cli::Console console{std::cout, std::cerr};
  console.colour = is_terminal(STDOUT_FILENO) && environment("NO_COLOR").empty();
  console.err_is_terminal = is_terminal(STDERR_FILENO);
  if (winsize size{}; ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    console.width = std::clamp<size_t>(size.ws_col, 60, 140);
  }
  return console;
}

}  // namespace

int main(int argc, char** argv) {
  ksim::cli::install_signal_handlers();
  const auto status = ksim::cli::run_command_line({argv + std::min(argc, 1), argv + argc}, this_console());
  ksim::cli::die_if_interrupted();
  return static_cast<int>(status);
}
