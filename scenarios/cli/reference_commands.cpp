// The commands that run nothing: list, show and settings.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <ostream>

#include "broker/releases/setting_table.hpp"
#include "scenarios/catalog/catalog.hpp"
#include "scenarios/cli/commands.hpp"

namespace ksim::cli {
namespace {

using Json = nlohmann::ordered_json;

Json summary_of(const plan::Source& source, const Plan& plan) {
  return {{"name", plan.name}, {"about", plan.about}, {"variants", plan::variant_names(source)}};
}

}  // namespace

ExitStatus list_command(const Arguments& arguments, const Console& console) {
  Json all = Json::array();
  for (const std::string_view name : catalog::names()) {
    const plan::Source source = *catalog::find(name);
    const Plan plan = plan::read_plan(source);
    if (arguments.json) {
      all.push_back(summary_of(source, plan));
      continue;
    }
    const std::vector<std::string> variants = plan::variant_names(source);
    const std::string note =
        variants.empty() ? "" : fmt::format("  (--variant {})", fmt::join(variants, ", "));
    console.out << fmt::format("{}{}\n    {}\n", name, note, plan.about);
  }
  if (arguments.json) console.out << all.dump(2) << '\n';
  return ExitStatus::held;
}

// A built-in scenario appears as it was written. Anything else is written out from its plan, which applies
// the overrides and leaves out what may be secrets.
ExitStatus show_command(const Arguments& arguments, const Console& console) {
  const plan::Source source = catalog::load(arguments.inputs.at(0));
  Plan plan = plan::read_plan(source, arguments.overrides);
  if (arguments.seeds) plan.seed = arguments.seeds->first;
  const auto built_in = catalog::find(source.file);
  const bool as_written = built_in && built_in->text == source.text && arguments.overrides.variant.empty() &&
                          plan == plan::read_plan(source);
  const std::string yaml = as_written ? source.text : plan::write_plan(plan);
  if (arguments.json) {
    Json summary = summary_of(source, plan);
    summary["yaml"] = yaml;
    console.out << summary.dump(2) << '\n';
  } else {
    console.out << yaml;
  }
  return ExitStatus::held;
}

ExitStatus settings_command(const Arguments& arguments, const Console& console) {
  Json all = Json::array();
  for (const SettingInfo& setting : modelled_settings(arguments.release.value_or(Release()))) {
    if (arguments.json) {
      all.push_back({{"name", setting.name},
                     {"scope", scope_name(setting.scope)},
                     {"default", setting.default_value ? Json(*setting.default_value) : Json()}});
    } else {
      console.out << fmt::format("{:<9}{:<49}{:<20} {}\n", scope_name(setting.scope), setting.name,
                                 setting.default_value.value_or("null"), setting.accepts);
    }
  }
  if (arguments.json) console.out << all.dump(2) << '\n';
  return ExitStatus::held;
}

}  // namespace ksim::cli
