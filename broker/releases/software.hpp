#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "broker/releases/release.hpp"
#include "broker/releases/switch_table.hpp"

namespace ksim {

/// Switches that are set by hand, by name.
using SwitchFlips = std::map<std::string, bool, std::less<>>;

/// What one process runs. That decides its switches, and the defaults of its settings.
struct Software {
  Release release;
  CoordinatorMode coordinator = CoordinatorMode::kraft;
  /// The inter-broker protocol or metadata version, if it is older than the release's own.
  std::optional<Release> protocol;
  SwitchFlips flips;
  /// For a client, the oldest broker that it talks to.
  std::optional<Release> oldest_broker;

  bool operator==(const Software&) const = default;
};

/// Throws ReleaseError if a flip names no switch, is of the other coordinator, or contradicts another.
Switches switches_of(const Software& software);

/// Null if there is none.
const SwitchRow* find_switch(std::string_view name);
/// Throws ReleaseError, with a suggestion.
const SwitchRow& switch_named(std::string_view name);
/// The switch without which `row` cannot work, or null.
const SwitchRow* needed_by(const SwitchRow& row);

/// KRaft, from the release that declared it fit for production.
CoordinatorMode default_coordinator(Release release);

}  // namespace ksim
