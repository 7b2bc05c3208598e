#pragma once

// What the director of a run does, as opposed to what the cluster does.

#include <cstdint>
#include <string_view>

#include "sim/trace/event.hpp"

namespace ksim {

/// The cluster is ready, and clients and steps begin. This is time 0: every reported time counts from it.
struct RunStarted {};
KSIM_EVENT(RunStarted)

/// `line` is neither hashed nor traced, so that moving text in a file does not change its run.
struct StepBegan {
  /// The position, from 0, of this step or of the top-level step that holds it.
  std::int32_t index = 0;
  /// 0 at the top level.
  std::int32_t depth = 0;
  /// As in a scenario file: "kill", "produce".
  std::string_view verb;
  /// In plain words, with roles resolved: "kill broker 1".
  std::string_view description;
  /// 0 if unknown.
  std::int32_t line = 0;
};
KSIM_EVENT(StepBegan, index, depth, verb, description)

/// Repeats its StepBegan. A step that fails has none.
struct StepEnded {
  std::int32_t index = 0;
  std::int32_t depth = 0;
  std::string_view verb;
  std::string_view description;
  std::int32_t line = 0;
};
KSIM_EVENT(StepEnded, index, depth, verb)

/// A `say` step, which has no StepBegan.
struct Narrated {
  std::string_view text;
};
KSIM_EVENT(Narrated, text)

/// A `when` step's trigger matched; its steps follow.
struct TriggerFired {
  std::string_view description;
  std::int32_t line = 0;
};
KSIM_EVENT(TriggerFired, description)

/// The last step is over. Load stops, faults end, and nodes return.
struct SettlingBegan {};
KSIM_EVENT(SettlingBegan)

struct SettlingEnded {
  bool converged = false;
};
KSIM_EVENT(SettlingEnded, converged)

// A rolling restart stops a node, or has started it again.
struct RollReached {
  sim::HostId node;
  bool started = false;
  std::string_view release;  // Empty unless it has changed.
};
KSIM_EVENT(RollReached, node, started, release)

}  // namespace ksim
