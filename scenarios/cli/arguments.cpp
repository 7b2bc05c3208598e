#include "scenarios/cli/arguments.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>

#include "broker/releases/spelling.hpp"
#include "scenarios/cli/commands.hpp"

namespace ksim::cli {
namespace {

constexpr auto unsupported_commands = std::to_array<std::string_view>(
    {"explore", "shrink", "merge", "explain", "compare", "import", "ui", "shell", "serve", "ctl"});
constexpr auto unsupported_options = std::to_array<std::string_view>({"--html", "--metrics"});

uint64_t parse_seed(std::string_view text) {
  const auto seed = parse_integer(text);
  if (!seed || *seed < 0)
    throw UsageError(
        fmt::format("{} is not a seed, which is a whole number from 0 to 2^63-1", in_quotes(text)));
  return static_cast<uint64_t>(*seed);
}

SeedRange parse_seeds(std::string_view text) {
  const size_t dots = text.find("..");
  if (dots == std::string_view::npos || dots == 0 || text.ends_with("..")) {
    throw UsageError(fmt::format("--seeds takes a range such as 1..200, not {}; for one seed use --seed",
                                 in_quotes(text)));
  }
  const SeedRange seeds{parse_seed(text.substr(0, dots)), parse_seed(text.substr(dots + 2))};
  if (seeds.last < seeds.first) throw UsageError(fmt::format("--seeds {} holds no seed", text));
  return seeds;
}

class Grammar {
 public:
  Grammar() {
    app_.set_version_flag("--version", "ksim " KSIM_VERSION " (simulates Apache Kafka 0.8.2 to 4.4)");
    app_.footer(
        "Start with: ksim run unclean-election\n"
        "Exit status: 0 expectations held, 1 they did not, 2 bad usage or input, 3 a fault in ksim");
    app_.require_subcommand(1);
    app_.add_flag("--json", arguments_.json, "Print one JSON document");

    CLI::App& run = command("run", run_command, "Simulate a scenario once: timeline, ledger, verdict");
    one_scenario(run);
    output(run, "--trace", arguments_.trace_file, "Write every event to FILE, as JSON Lines", "FILE");
    output(run, "--export-logs", arguments_.export_directory,
           "Write the brokers' disks to DIR, which must be new or empty", "DIR");
    run.add_flag("--full-timeline", arguments_.full_timeline, "Do not shorten the timeline to fit a screen");

    CLI::App& test = command("test", test_command, "Run scenarios with all their variants");
    test.add_option("PATH", arguments_.inputs,
                    "Files, directories or built-in names; by default, the whole catalogue");
    scenario_options(test);
    test.add_option_function<std::string>(
            "--seeds", [this](const std::string& text) { arguments_.seeds = parse_seeds(text); },
            "Run every seed from A to B")
        ->type_name("A..B")
        ->excludes("--seed");
    output(test, "--junit", arguments_.junit_file, "Write a JUnit XML report to FILE", "FILE");

    command("list", list_command, "List the built-in scenarios");
    one_scenario(command("show", show_command, "Print a scenario's YAML, to copy and edit"));
    release(command("settings", settings_command,
                    "List the Kafka settings that ksim models, with their defaults"),
            "--kafka", "Those of this release")
        .type_name("RELEASE");

    CLI::App& releases =
        command("releases", releases_command, "Show which Kafka release has which behaviour");
    CLI::Option& one =
        release(releases, "RELEASE", "Show this release's switches, and the defaults that differ");
    const auto choose = [this](const std::string& text) {
      arguments_.coordinator = text == "kraft" ? CoordinatorMode::kraft : CoordinatorMode::zookeeper;
    };
    releases.add_option_function<std::string>("--coordinator", choose, "Instead of the release's default")
        ->check(CLI::IsMember({"kraft", "zookeeper"}))
        ->needs(&one);

    CLI::App& dump =
        command("dump-log", dump_log_command, "Read and verify segments and indexes, ksim's or Kafka's");
    dump.add_option("FILE", arguments_.inputs, "Files, or a partition's directory")->required();
    dump.add_flag_callback(
        "--records", [this] { arguments_.detail = dump_log::Detail::records; },
        "Also print each record's key, value and headers");
    dump.add_flag_callback(
            "--summary", [this] { arguments_.detail = dump_log::Detail::summary; },
            "Print only damage and totals")
        ->excludes("--records");
    dump.footer("Exit status: 0 no damage, 1 damage, 2 a file that cannot be used");
  }

  Arguments parse(const std::vector<std::string>& words, const Console& console) {
    if (words.empty()) throw UsageError("give a command: try 'ksim run unclean-election', or 'ksim --help'");
    std::vector<std::string> reversed(words.rbegin(), words.rend());
    if (reversed.back() == "help") {
      reversed.pop_back();
      reversed.insert(reversed.begin(), "--help");
    }
    check_words({reversed.rbegin(), reversed.rend()});
    try {
      app_.parse(reversed);
    } catch (const CLI::Success& request) {
      app_.exit(request, console.out, console.err);
      return {};
    } catch (const CLI::ParseError& error) {
      throw UsageError(fmt::format("{}; see 'ksim --help'", error.what()));
    }
    return arguments_;
  }

 private:
  CLI::App& command(const std::string& name, Arguments::Command function, const std::string& description) {
    CLI::App& added = *app_.add_subcommand(name, description);
    added.callback([this, function] { arguments_.command = function; });
    added.add_flag("--json", arguments_.json, "Print one JSON document");
    return added;
  }

  CLI::Option& release(CLI::App& parent, const std::string& name, const std::string& description) {
    return *parent.add_option_function<std::string>(
        name, [this](const std::string& text) { arguments_.release = Release::parse(text); }, description);
  }

  void one_scenario(CLI::App& parent) {
    parent
        .add_option_function<std::string>(
            "SCENARIO", [this](const std::string& text) { arguments_.inputs = {text}; },
            "A file, or a name from 'ksim list'")
        ->required();
    scenario_options(parent);
  }

  void scenario_options(CLI::App& parent) {
    const auto one_seed = [this](const std::string& text) {
      arguments_.seeds = SeedRange{parse_seed(text), parse_seed(text)};
    };
    parent.add_option_function<std::string>("--seed", one_seed, "Use this seed instead of the scenario's")
        ->type_name("N");
    parent.add_option("--variant", arguments_.overrides.variant, "Use this variant of the scenario")
        ->type_name("NAME");
    parent
        .add_option("--set", arguments_.overrides.set,
                    "Override a key, a parameter, a switch or a Kafka setting; may be repeated")
        ->type_name("[NAME:]KEY=VALUE")
        ->allow_extra_args(false);
  }

  static void output(CLI::App& parent, const std::string& name, std::string& path,
                     const std::string& description, const std::string& type) {
    const auto check = [](const std::string& text) {
      return text.empty() || text.starts_with('-') ? "give a path to write to" : "";
    };
    parent.add_option(name, path, description)->type_name(type)->check(check);
  }

  // CLI11 makes no suggestions, and would echo a mistyped option's value, which may be a secret.
  void check_words(const std::vector<std::string>& words) const {
    const CLI::App* current = &app_;
    bool after_set = false;
    for (const std::string& word : words) {
      if (word == "--") return;
      if (after_set && word.find('=') == std::string::npos)
        throw UsageError("--set takes KEY=VALUE, with no space");
      after_set = word == "--set";
      if (word.starts_with("--")) {
        check_option(*current, word.substr(0, word.find('=')));
      } else if (current == &app_ && !word.starts_with('-')) {
        current = &find_command(word);
      }
    }
  }

  const CLI::App& find_command(const std::string& word) const {
    std::vector<std::string_view> names;
    for (const CLI::App* each : app_.get_subcommands({})) {
      if (each->get_name() == word) return *each;
      names.emplace_back(each->get_name());
    }
    if (std::ranges::count(unsupported_commands, word) > 0)
      throw UsageError(fmt::format("the command '{}' is not supported yet", word));
    throw UsageError(
        fmt::format("unknown command {}{}", in_quotes(word), suggestion_or_choices(word, names)));
  }

  void check_option(const CLI::App& current, const std::string& option) const {
    if (current.get_option_no_throw(option) != nullptr) return;
    if (std::ranges::count(unsupported_options, option) > 0)
      throw UsageError(fmt::format("the option {} is not supported yet", option));
    for (const CLI::App* other : app_.get_subcommands({})) {
      if (other->get_option_no_throw(option) != nullptr) {
        throw UsageError(fmt::format("{} belongs after 'ksim {}'", option, other->get_name()));
      }
    }
    std::vector<std::string> names;
    for (const CLI::Option* each : current.get_options()) {
      if (each->nonpositional()) names.push_back(each->get_name());
    }
    const std::vector<std::string_view> views(names.begin(), names.end());
    throw UsageError(
        fmt::format("unknown option {}{}", in_quotes(option), suggestion_or_choices(option, views)));
  }

  CLI::App app_{"Simulates an Apache Kafka cluster under faults, and says what happened to every record.",
                "ksim"};
  Arguments arguments_;
};

}  // namespace

Arguments parse_arguments(const std::vector<std::string>& words, const Console& console) {
  return Grammar().parse(words, console);
}

}  // namespace ksim::cli
