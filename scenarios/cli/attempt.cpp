#include "scenarios/cli/attempt.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <new>
#include <ostream>

#include "broker/releases/setting_table.hpp"
#include "reports/text/printable.hpp"
#include "scenarios/cli/signals.hpp"
#include "sim/kernel/assert.hpp"

namespace ksim::cli {
namespace {

std::string shell_word(std::string_view word) {
  constexpr std::string_view safe = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=,+@";
  if (!word.empty() && word.find_first_not_of(safe) == std::string_view::npos) return std::string(word);
  std::string out = "'";
  for (const char letter : word) out += letter == '\'' ? "'\\''" : std::string(1, letter);
  return out + "'";
}

// Such a setting changes nothing, and its value may be a secret.
bool is_ignored_everywhere(std::string_view argument) {
  std::string_view key = argument.substr(0, argument.find('='));
  key = key.substr(key.find(':') + 1);
  const auto ignored = [&](SettingScope scope) { return is_ignored_setting(scope, key); };
  const auto modelled = [&](SettingScope scope) { return is_kafka_setting(scope, key) && !ignored(scope); };
  return std::ranges::any_of(all_setting_scopes, ignored) &&
         std::ranges::none_of(all_setting_scopes, modelled);
}

std::string replay_command(const Plan& plan, const std::vector<std::string>& set) {
  const std::string& file = plan.origin.file;
  std::string command = "ksim run " + shell_word(file.starts_with('-') ? "./" + file : file);
  if (!plan.origin.variant.empty()) command += " --variant " + shell_word(plan.origin.variant);
  for (const std::string& argument : set) {
    if (!is_ignored_everywhere(argument)) command += " --set " + shell_word(argument);
  }
  return printable(fmt::format("{} --seed {}", command, plan.seed));
}

}  // namespace

Attempt attempt(const Plan& plan, const std::vector<std::string>& set, const RunOptions& options) {
  Attempt made;
  made.replay = replay_command(plan, set);
  set_replay_command(made.replay);
  const auto give_up = [&](ExitStatus status, std::string_view kind, std::string_view cause) {
    made.status = status;
    made.trouble = fmt::format("{}: {}", kind, cause);
  };
  try {
    made.result = run(plan, options);
    made.status = made.result->ok ? ExitStatus::held : ExitStatus::did_not_hold;
  } catch (const sim::LimitExceeded& error) {
    give_up(ExitStatus::bad_input, "the run was stopped", error.what());
  } catch (const std::bad_alloc&) {
    give_up(ExitStatus::bad_input, "the run was stopped", "out of memory; send less, or set retention.bytes");
  } catch (const PlanError& error) {
    give_up(ExitStatus::bad_input, plan.origin.file, error.what());
  } catch (const UsageError&) {
    throw;
  } catch (const Interrupted&) {
    throw;
  } catch (const std::exception& error) {
    give_up(ExitStatus::fault_in_ksim, "a fault in ksim itself", error.what());
  }
  return made;
}

void report_trouble(const Attempt& failed, const Console& console) {
  console.err << "ksim: " << printable(failed.trouble) << '\n';
  if (failed.status == ExitStatus::fault_in_ksim) console.err << "Replay it with: " << failed.replay << '\n';
}

}  // namespace ksim::cli
