#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <filesystem>
#include <optional>
#include <ostream>

#include "broker/releases/spelling.hpp"
#include "reports/json_report.hpp"
#include "reports/junit_report.hpp"
#include "reports/text/printable.hpp"
#include "reports/text_report.hpp"
#include "scenarios/catalog/catalog.hpp"
#include "scenarios/cli/attempt.hpp"
#include "scenarios/cli/commands.hpp"
#include "scenarios/cli/outputs.hpp"
#include "scenarios/cli/progress_line.hpp"

namespace ksim::cli {
namespace {

namespace fs = std::filesystem;

// At any depth, but for hidden files and directories.
std::vector<std::string> scenario_files_in(const std::string& directory) {
  std::vector<std::string> files;
  for (auto entry = fs::recursive_directory_iterator(directory); entry != fs::end(entry); ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (is_scenario_name(entry->path()) && !entry->is_directory() && !entry->is_other()) {
      files.push_back(entry->path().string());
    }
  }
  if (files.empty()) throw UsageError(fmt::format("{} holds no .yaml or .yml file", directory));
  std::ranges::sort(files);
  return files;
}

std::vector<std::string> scenarios_in(const std::vector<std::string>& paths) {
  std::vector<std::string> all;
  for (const std::string& path : paths) {
    std::error_code ignored;
    const auto found = fs::is_directory(path, ignored) ? scenario_files_in(path) : std::vector{path};
    all.insert(all.end(), found.begin(), found.end());
  }
  return all;
}

// The scenario itself and each variant; or only the variant asked for, if it has it.
void add_plans(const plan::Source& source, const plan::Overrides& overrides, std::vector<Plan>& plans) {
  std::vector<std::string> variants = plan::variant_names(source);
  variants.insert(variants.begin(), "");
  for (const std::string& variant : variants) {
    if (overrides.variant.empty() || overrides.variant == variant) {
      plans.push_back(plan::read_plan(source, {variant, overrides.set}));
    }
  }
}

// Every file is read before any runs, and every bad one is reported.
std::vector<Plan> read_plans(const std::vector<std::string>& scenarios, const plan::Overrides& overrides,
                             const Console& console) {
  std::vector<Plan> plans;
  if (scenarios.empty()) {
    for (const std::string_view name : catalog::names()) add_plans(*catalog::find(name), overrides, plans);
  }
  size_t bad = 0;
  for (const std::string& scenario : scenarios) {
    try {
      add_plans(catalog::load(scenario), overrides, plans);
    } catch (const PlanError& error) {
      if (scenarios.size() == 1) throw;
      const std::string_view message = error.what();
      console.err << "ksim: "
                  << printable(message.starts_with(scenario) ? std::string(message)
                                                             : fmt::format("{}: {}", scenario, message))
                  << '\n';
      ++bad;
    }
  }
  if (bad > 0)
    throw UsageError(
        fmt::format("{} of {} scenarios could not be read, so none was run", bad, scenarios.size()));
  if (plans.empty())
    throw UsageError(fmt::format("no scenario has a variant {}", in_quotes(overrides.variant)));
  return plans;
}

class Tester {
 public:
  Tester(const Arguments& arguments, const Console& console)
      : arguments_(arguments), console_(console), progress_line_(console) {}

  ExitStatus status() const { return status_; }

  TestCase test(Plan plan) {
    const auto began = std::chrono::steady_clock::now();
    TestCase test_case{.scenario = plan.name, .variant = plan.origin.variant};
    RunOptions options;
    options.progress = [&](const Progress& progress) {
      stop_if_interrupted();
      progress_line_.update(plan, progress);
    };
    const SeedRange seeds = arguments_.seeds.value_or(SeedRange{plan.seed, plan.seed});
    for (plan.seed = seeds.first; plan.seed <= seeds.last; ++plan.seed) {
      record(attempt(plan, arguments_.overrides.set, options), plan.seed, test_case);
    }
    progress_line_.clear();
    test_case.wall_seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - began).count();
    return test_case;
  }

 private:
  void record(const Attempt& made, uint64_t seed, TestCase& test_case) {
    stop_if_interrupted();
    if (made.result) {
      test_case.add(*made.result, made.replay);
    } else {
      test_case.add({seed, {made.trouble}, made.replay});
      if (made.status > status_) {
        progress_line_.clear();
        report_trouble(made, console_);
      }
    }
    status_ = std::max(status_, made.status);
  }

  const Arguments& arguments_;
  const Console& console_;
  ProgressLine progress_line_;
  ExitStatus status_ = ExitStatus::held;
};

}  // namespace

ExitStatus test_command(const Arguments& arguments, const Console& console) {
  const std::vector<std::string> scenarios = scenarios_in(arguments.inputs);
  std::vector<Plan> plans = read_plans(scenarios, arguments.overrides, console);
  std::optional<OutputFile> junit;
  if (!arguments.junit_file.empty()) junit.emplace(arguments.junit_file, scenarios);

  const TextOptions text{.colour = console.colour, .width = console.width};
  Tester tester(arguments, console);
  std::vector<TestCase> tests;
  for (Plan& plan : plans) {
    tests.push_back(tester.test(std::move(plan)));
    if (!arguments.json) console.out << text_report(tests.back(), text) << std::flush;
  }
  if (junit) {
    junit->stream() << junit_report(tests);
    junit->commit();
  }
  console.out << (arguments.json ? json_report(tests) : text_summary(tests, text));
  return tester.status();
}

}  // namespace ksim::cli
