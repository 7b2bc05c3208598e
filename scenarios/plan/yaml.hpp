#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/plan/plan.hpp"

// Scenario files. Whatever reads throws PlanError, with file, line and cause.
namespace ksim::plan {

struct Source {
  std::string file;  // as messages name it
  std::string text;
};

struct Overrides {
  std::string variant;           // empty: none
  std::vector<std::string> set;  // "KEY=VALUE" or "NAME:KEY=VALUE", applied in order after the variant
};

Source load_source(const std::filesystem::path& path);

// The plan is valid. Unless the scenario names itself, it takes the file's name.
Plan read_plan(const Source& source, const Overrides& overrides = {});

// In the order of the file.
std::vector<std::string> variant_names(const Source& source);

// Reads back as an equal plan, except that the values of ignored settings, which may be secrets, are blank.
std::string write_plan(const Plan& plan);

}  // namespace ksim::plan
