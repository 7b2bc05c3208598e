#pragma once

#include <cstddef>
#include <map>
#include <utility>

#include "broker/controller/decision.hpp"

namespace ksim {

/// What it takes to emit each decision's events exactly once, whichever voter commits it. It is the
/// observer's memory, not the controllers': only events depend on it.
struct CommitNotes {
  /// Every batch before this has had all its events.
  Offset next_offset{0};
  /// Of the last of them.
  LeaderEpoch epoch{0};
  /// How many events the next batch has had.
  std::size_t emitted_events = 0;
  /// For the decisions that may yet commit, by epoch and last offset.
  std::map<std::pair<LeaderEpoch, Offset>, ChangeCause> causes;
};

}  // namespace ksim
