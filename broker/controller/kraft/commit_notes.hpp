#pragma once

#include <cstddef>
#include <deque>

#include "broker/controller/decision.hpp"

namespace ksim {

/// What it takes to emit each decision's events exactly once, even if the controller dies between writing
/// and committing. It is the observer's memory, not the controller's: only events depend on it.
struct CommitNotes {
  struct Note {
    Offset end_offset;
    ChangeCause cause;
  };

  /// Every batch before this has had all its events.
  Offset next_offset{0};
  /// How many the next batch has had.
  std::size_t emitted_events = 0;
  /// For the records from `next_offset` on, oldest first.
  std::deque<Note> causes;
};

}  // namespace ksim
