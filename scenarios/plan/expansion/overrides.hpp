#pragma once

#include <string>
#include <string_view>

#include "scenarios/plan/document/value.hpp"

namespace ksim::plan {

// One --set, or one entry of a variant's `set`.
struct Override {
  std::string target;  // the NAME of NAME:KEY; empty for everything that has the key
  std::string key;
  Value value;  // its line is where errors are reported

  // `entry.key` is KEY or NAME:KEY.
  explicit Override(Value entry);
};

// Before parameters are expanded. Does nothing unless the key is a parameter.
void override_parameter(Value& root, const Override& change);

// After they are. Throws PlanError if neither the scenario nor Kafka has such a key.
void apply_override(Value& root, const Override& change);

// Those that do must be applied first, since others depend on which brokers there are.
bool changes_brokers(const Override& change);

}  // namespace ksim::plan
