#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "broker/releases/release.hpp"
#include "broker/releases/switches.hpp"

namespace ksim {

/// Where a switch came from. Releases are named exactly: "2.1.0", never "2.1".
struct SwitchRow {
  bool Switches::* field = nullptr;
  std::string_view name;    // the field's, in kebab case
  std::string_view source;  // KIP or ticket
  /// The first release that has it, after any backports: "2.7.2 2.8.1 3.0.0". The last holds from then on,
  /// and each other for the rest of its line.
  std::string_view since;
  /// If it fixes a regression: the first release with the bug. Earlier ones have the switch on.
  std::string_view broken_from;
  /// The lowest inter-broker protocol or metadata version that enables it, if it depends on one.
  std::string_view protocol;
  /// The only coordinator under which it can differ. ZooKeeper mode never has a switch of KRaft's, and KRaft
  /// always has those of ZooKeeper mode.
  std::optional<CoordinatorMode> only;
  /// Without it, Kafka can break a promise.
  bool safety = false;
  /// It cannot work without this switch, so flipping either takes the other along.
  bool Switches::* needs = nullptr;
  std::string_view summary;  // what is so when it is on
};

/// One row for each field of Switches.
std::span<const SwitchRow> switch_table();

}  // namespace ksim
