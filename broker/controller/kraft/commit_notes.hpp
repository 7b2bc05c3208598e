#pragma once

#include <deque>

#include "broker/events/controller_events.hpp"

namespace ksim {

/// Why the controller wrote some records.
struct ChangeCause {
  ChangeReason reason = ChangeReason::created;
  BrokerId broker;
};

/// What it takes to emit each decision's events exactly once, even if the controller dies between writing
/// and committing. It is the observer's memory, not the controller's: only events depend on it.
struct CommitNotes {
  struct Note {
    Offset end_offset;
    ChangeCause cause;
  };

  /// Of the first record whose events have not been emitted.
  Offset next_offset{0};
  /// For the records from `next_offset` on, oldest first.
  std::deque<Note> causes;
};

}  // namespace ksim
