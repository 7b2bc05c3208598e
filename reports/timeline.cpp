#include "reports/timeline.hpp"

#include "reports/timeline/narrators.hpp"
#include "reports/timeline/story.hpp"

namespace ksim {

Timeline::Timeline() : story_(std::make_unique<Story>()) {}
Timeline::~Timeline() = default;

void Timeline::attach(sim::Simulation& simulation) {
  story_->attach(simulation);
  narrate_scenario(*story_, simulation.events());  // First, because it begins the story.
  narrate_controller(*story_, simulation.events());
  narrate_zookeeper(*story_);
  narrate_quorum(*story_, simulation.events());
  narrate_replicas(*story_, simulation.events());
  narrate_clients(*story_);
  narrate_operations(*story_);
}

std::vector<TimelineEntry> Timeline::entries(size_t limit) const { return story_->entries(limit); }

}  // namespace ksim
