#include "scenarios/cli/command_line.hpp"

#include <filesystem>
#include <ostream>

#include "reports/text/printable.hpp"
#include "scenarios/cli/arguments.hpp"
#include "scenarios/cli/signals.hpp"

namespace ksim::cli {
namespace {

ExitStatus complain(const Console& console, const std::exception& error) {
  console.err << "ksim: " << printable(error.what()) << '\n';
  return ExitStatus::bad_input;
}

}  // namespace

ExitStatus run_command_line(const std::vector<std::string>& words, const Console& console) {
  try {
    const Arguments arguments = parse_arguments(words, console);
    const ExitStatus status =
        arguments.command == nullptr ? ExitStatus::held : arguments.command(arguments, console);
    if (!console.out.flush()) throw UsageError("cannot write to standard output");
    return status;
  } catch (const UsageError& error) {
    return complain(console, error);
  } catch (const PlanError& error) {
    return complain(console, error);
  } catch (const ReleaseError& error) {
    return complain(console, error);
  } catch (const std::filesystem::filesystem_error& error) {
    return complain(console, error);
  } catch (const Interrupted& error) {
    return complain(console, error);
  } catch (const std::exception& error) {
    console.err << "ksim: a fault in ksim itself: " << printable(error.what()) << '\n'
                << "To see it again, repeat the command.\n";
    return ExitStatus::fault_in_ksim;
  }
}

}  // namespace ksim::cli
