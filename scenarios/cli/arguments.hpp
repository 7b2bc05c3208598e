#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/cli/command_line.hpp"
#include "scenarios/cli/dump_log/detail.hpp"
#include "scenarios/plan/yaml.hpp"

namespace ksim::cli {

// Both ends are included.
struct SeedRange {
  uint64_t first = 0;
  uint64_t last = 0;
};

struct Arguments {
  using Command = ExitStatus (*)(const Arguments&, const Console&);

  Command command = nullptr;  // null if help or the version was asked for, and has been printed
  std::vector<std::string> inputs;
  plan::Overrides overrides;
  std::optional<SeedRange> seeds;
  std::optional<Release> release;
  std::optional<CoordinatorMode> coordinator;
  bool json = false;
  bool full_timeline = false;
  dump_log::Detail detail = dump_log::Detail::batches;
  std::string trace_file;
  std::string junit_file;
  std::string export_directory;
};

// Throws UsageError or ReleaseError.
Arguments parse_arguments(const std::vector<std::string>& words, const Console& console);

}  // namespace ksim::cli
