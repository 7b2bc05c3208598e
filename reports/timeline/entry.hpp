#pragma once

#include <cstdint>
#include <string>

#include "sim/kernel/time.hpp"

namespace ksim {

enum class EntryKind : uint8_t {
  narration,  // What the scenario says.
  step,       // What the scenario does.
  detail,     // What the cluster does, routinely. The first to go when a story is cut.
  change,     // What the cluster decides.
  trouble,    // Records are refused or removed, or a partition is offline.
  gap,        // Stands for entries that were left out.
};

struct TimelineEntry {
  sim::Duration at{};  // Since the first step.
  EntryKind kind = EntryKind::change;
  std::string text;  // May hold users' text as they wrote it.
};

}  // namespace ksim
