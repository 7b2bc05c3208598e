#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "scenarios/plan/yaml.hpp"

// The scenarios that are built into ksim: the YAML files of this folder.
namespace ksim::catalog {

// Sorted.
std::vector<std::string_view> names();

std::optional<plan::Source> find(std::string_view name);

// The file of that name or, if there is none, the built-in scenario. Throws PlanError.
plan::Source load(std::string_view file_or_name);

}  // namespace ksim::catalog
