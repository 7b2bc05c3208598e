#pragma once

#include <memory>
#include <vector>

#include "reports/timeline/entry.hpp"
#include "sim/kernel/simulation.hpp"

namespace ksim {

class Story;

// Tells the story of a run from its events, in plain words and bounded memory.
class Timeline {
 public:
  Timeline();
  ~Timeline();

  // Call before the first event. The timeline must outlive the run, and can be read afterwards.
  void attach(sim::Simulation& simulation);

  // In time order, with gaps where a long story was cut to about `limit` entries.
  std::vector<TimelineEntry> entries(size_t limit) const;

 private:
  std::unique_ptr<Story> story_;
};

}  // namespace ksim
