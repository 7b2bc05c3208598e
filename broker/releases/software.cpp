#include "broker/releases/software.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "broker/releases/spelling.hpp"

namespace ksim {
namespace {

bool has_by_release(const SwitchRow& row, const Software& software) {
  if (row.only && row.only != software.coordinator) return software.coordinator == CoordinatorMode::kraft;
  if (!row.broken_from.empty() && !software.release.includes(row.broken_from)) return true;
  const bool gated = !row.protocol.empty() && software.protocol && !software.protocol->includes(row.protocol);
  return !gated && software.release.includes(row.since);
}

// Validation needs a broker of 2.3, and from 2.4 a client distrusts the epochs of any older one (KAFKA-9212).
void limit_to_broker(Release client, Release broker, Switches& has) {
  if (!broker.includes("2.3.0")) has.consumer_validates_position = false;
  if (client.includes("2.4.0") && !broker.includes("2.4.0"))
    has.consumer_validates_position = has.client_leader_epochs = has.leader_hints = false;
}

void flip_with_relatives(const SwitchRow& row, bool on, const SwitchFlips& flips, Switches& has) {
  has.*row.field = on;
  for (const SwitchRow& other : switch_table()) {
    if (on ? other.field != row.needs : other.needs != row.field) continue;
    if (const auto chosen = flips.find(other.name); chosen != flips.end() && chosen->second != on) {
      throw ReleaseError(fmt::format("the switch {} cannot be on while {} is off", (on ? row : other).name,
                                     (on ? other : row).name));
    }
    flip_with_relatives(other, on, flips, has);
  }
}

}  // namespace

Switches switches_of(const Software& software) {
  Switches has;
  for (const SwitchRow& row : switch_table()) has.*row.field = has_by_release(row, software);
  if (software.oldest_broker) limit_to_broker(software.release, *software.oldest_broker, has);
  for (const auto& [name, on] : software.flips) {
    const SwitchRow& row = switch_named(name);
    if (!row.only || row.only == software.coordinator) {
      flip_with_relatives(row, on, software.flips, has);
    } else if (on != has_by_release(row, software)) {
      throw ReleaseError(fmt::format("the switch {} can be {} only with coordinator: {}", name,
                                     on ? "on" : "off", coordinator_name(*row.only)));
    }
  }
  return has;
}

const SwitchRow* find_switch(std::string_view name) {
  const auto row = std::ranges::find(switch_table(), name, &SwitchRow::name);
  return row == switch_table().end() ? nullptr : &*row;
}

const SwitchRow& switch_named(std::string_view name) {
  if (const SwitchRow* row = find_switch(name)) return *row;
  std::vector<std::string_view> names;
  for (const SwitchRow& row : switch_table()) names.push_back(row.name);
  const std::string near = suggestion(name, names);
  throw ReleaseError(fmt::format("unknown switch {}{}", in_quotes(name),
                                 near.empty() ? "; `ksim releases` lists them" : near));
}

const SwitchRow* needed_by(const SwitchRow& row) {
  const auto needed = std::ranges::find(switch_table(), row.needs, &SwitchRow::field);
  return needed == switch_table().end() ? nullptr : &*needed;
}

CoordinatorMode default_coordinator(Release release) {
  return release.includes("3.3.0") ? CoordinatorMode::kraft : CoordinatorMode::zookeeper;
}

}  // namespace ksim
