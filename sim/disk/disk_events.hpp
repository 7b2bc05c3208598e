#pragma once

#include <cstdint>
#include <string_view>

#include "sim/trace/event.hpp"

namespace ksim::sim {

/// A power loss took something that was not synced.
struct UnsyncedDataLost {
  /// Cut off or turned to zeros.
  std::uint64_t bytes = 0;
  /// Creations, renames, removals and truncations that were undone.
  std::uint64_t metadata_changes = 0;
};
KSIM_EVENT(UnsyncedDataLost, bytes, metadata_changes)

struct DiskWiped {
  std::uint64_t bytes = 0;
};
KSIM_EVENT(DiskWiped, bytes)

/// A file had a bit flipped, was cut, or was removed.
struct DiskDamaged {
  std::string_view path;
};
KSIM_EVENT(DiskDamaged, path)

/// Just before the IoError is thrown.
struct DiskErrorRaised {
  std::string_view error;
};
KSIM_EVENT(DiskErrorRaised, error)

}  // namespace ksim::sim
