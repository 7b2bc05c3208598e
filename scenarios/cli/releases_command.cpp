// `ksim releases`: the table of switches, or what one release lacks and which of its defaults differ.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <ostream>

#include "broker/releases/features.hpp"
#include "broker/releases/setting_table.hpp"
#include "broker/releases/spelling.hpp"
#include "reports/text/page.hpp"
#include "scenarios/cli/commands.hpp"

namespace ksim::cli {
namespace {

using Json = nlohmann::ordered_json;
using SwitchRows = std::vector<const SwitchRow*>;

constexpr size_t releases_width = 100;

std::vector<std::string_view> first_releases(const SwitchRow& row) { return split_list(row.since, ' '); }

SwitchRows oldest_first() {
  SwitchRows rows;
  for (const SwitchRow& row : switch_table()) rows.push_back(&row);
  std::ranges::sort(rows, {}, [](const SwitchRow* row) {
    return std::pair(Release::parse(first_releases(*row).back()), row->name);
  });
  return rows;
}

struct ChangedDefault {
  SettingInfo setting;
  std::string newest;
};

std::vector<ChangedDefault> changed_defaults(Release release) {
  const std::vector<SettingInfo> newest = modelled_settings();
  std::vector<ChangedDefault> changed;
  for (const SettingInfo& setting : modelled_settings(release)) {
    const auto same = std::ranges::find_if(newest, [&](const SettingInfo& other) {
      return other.scope == setting.scope && other.name == setting.name;
    });
    if (same == newest.end()) {
      if (setting.default_value) changed.push_back({setting, "gone"});
    } else if (same->default_value != setting.default_value) {
      changed.push_back({setting, std::string(same->default_value.value_or("null"))});
    }
  }
  return changed;
}

std::string notes_on(const SwitchRow& row) {
  std::vector<std::string> notes;
  if (row.safety) notes.emplace_back("safety");
  if (row.only) notes.push_back(fmt::format("{} only", coordinator_name(*row.only)));
  if (auto backports = first_releases(row); backports.size() > 1) {
    backports.pop_back();
    notes.push_back(fmt::format("also {}", fmt::join(backports, ", ")));
  }
  if (!row.broken_from.empty()) notes.push_back(fmt::format("on before {}", row.broken_from));
  if (!row.protocol.empty()) notes.push_back(fmt::format("protocol {}", Release::parse(row.protocol).line()));
  if (const SwitchRow* needed = needed_by(row)) notes.push_back(fmt::format("needs {}", needed->name));
  return fmt::format("{}", fmt::join(notes, "; "));
}

void write_switch(Page& page, const SwitchRow& row) {
  page.line({fmt::format("  {:<9} {:<31} {:<12} ", first_releases(row).back(), row.name, row.source),
             Style::strong},
            {notes_on(row), Style::faint});
  page.line({std::string(12, ' ')}, {std::string(row.summary)});
}

void write_table(Page& page) {
  std::vector<std::string> last_patches;
  for (const Release release : Release::all()) {
    if (release == release.last_patch()) last_patches.push_back(release.name());
  }
  page.line({}, {"Releases, each with its earlier patches", Style::strong});
  page.indented({fmt::format("{}", fmt::join(last_patches, " "))});
  page.heading("Switches: the first release that has each, and what is so when it is on");
  for (const SwitchRow* row : oldest_first()) write_switch(page, *row);
  page.blank_line();
  page.line(
      {},
      {"Without a safety switch, Kafka can break a promise. One with a protocol waits for that inter-broker "
       "protocol or metadata version. Try: ksim releases 2.4, or ksim run SCENARIO --set NAME=false"});
}

void write_release(Page& page, const Software& software) {
  const Switches has = switches_of(software);
  page.line({}, {fmt::format("Kafka {}, coordinator {}", software.release.name(),
                             coordinator_name(software.coordinator)),
                 Style::strong});
  std::vector<std::string_view> on;
  SwitchRows off;
  for (const SwitchRow* row : oldest_first()) {
    if (!(has.*row->field)) {
      off.push_back(row);
    } else if (!row->only || row->only == software.coordinator) {
      on.push_back(row->name);
    }
  }
  page.heading("Switches that are on");
  page.indented({on.empty() ? "none" : fmt::format("{}", fmt::join(on, ", "))});
  if (!off.empty()) page.heading("Switches that are off: the first release that has each, and what it lacks");
  for (const SwitchRow* row : off) write_switch(page, *row);

  const std::vector<ChangedDefault> changed = changed_defaults(software.release);
  if (!changed.empty()) page.heading(fmt::format("Defaults that differ from those of {}", Release().line()));
  for (const auto& [setting, newest] : changed) {
    page.line({fmt::format("  {:<9} {:<39} ", scope_name(setting.scope), setting.name)},
              {fmt::format("{} (now {})", setting.default_value.value_or("null"), newest)});
  }
}

Json text_or_null(std::string_view text) { return text.empty() ? Json() : Json(text); }

Json table_json() {
  Json releases = Json::array(), switches = Json::array();
  for (const Release release : Release::all()) releases.push_back(release.name());
  for (const SwitchRow* row : oldest_first()) {
    const SwitchRow* needed = needed_by(*row);
    switches.push_back({{"name", row->name},
                        {"source", row->source},
                        {"since", first_releases(*row)},
                        {"broken_from", text_or_null(row->broken_from)},
                        {"protocol", text_or_null(row->protocol)},
                        {"coordinator", row->only ? Json(coordinator_name(*row->only)) : Json()},
                        {"safety", row->safety},
                        {"needs", needed != nullptr ? Json(needed->name) : Json()},
                        {"summary", row->summary}});
  }
  return {{"releases", releases}, {"switches", switches}};
}

Json release_json(const Software& software) {
  const Switches has = switches_of(software);
  Json switches = Json::object(), defaults = Json::array();
  for (const SwitchRow* row : oldest_first()) switches[std::string(row->name)] = has.*row->field;
  for (const ChangedDefault& changed : changed_defaults(software.release)) {
    const SettingInfo& setting = changed.setting;
    defaults.push_back({{"name", setting.name},
                        {"scope", scope_name(setting.scope)},
                        {"default", setting.default_value ? Json(*setting.default_value) : Json()}});
  }
  return {{"kafka", software.release.name()},
          {"coordinator", coordinator_name(software.coordinator)},
          {"switches", switches},
          {"defaults", defaults}};
}

}  // namespace

ExitStatus releases_command(const Arguments& arguments, const Console& console) {
  std::optional<Software> one;
  if (const auto release = arguments.release) {
    one = {*release, arguments.coordinator.value_or(default_coordinator(*release))};
    require_runnable(*one);
  }
  if (arguments.json) {
    console.out << (one ? release_json(*one) : table_json()).dump(2) << '\n';
    return ExitStatus::held;
  }
  Page page(releases_width, console.colour);
  one ? write_release(page, *one) : write_table(page);
  console.out << page.text();
  return ExitStatus::held;
}

}  // namespace ksim::cli
