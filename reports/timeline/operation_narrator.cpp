#include <fmt/format.h>

#include <memory>
#include <set>

#include "broker/events/controller_events.hpp"
#include "reports/run_events.hpp"
#include "reports/timeline/narrators.hpp"

namespace ksim {

// The step says what is asked of the settings. Only the removal of a throttle comes later, by itself.
void narrate_operations(Story& story) {
  const auto throttled = std::make_shared<std::set<BrokerId>>();
  story.on<SettingCommitted>([&story, throttled](const sim::Stamp&, const SettingCommitted& event) {
    if (event.name != "leader.replication.throttled.rate" || !event.broker.valid()) return;
    if (!event.removed) {
      throttled->insert(event.broker);
    } else if (throttled->erase(event.broker) > 0) {
      story.tell_of_node(EntryKind::change, "the throttle is removed from {}",
                         fmt::format("broker {}", event.broker.value));
    }
  });
  story.on<RollReached>([&story](const sim::Stamp&, const RollReached& event) {
    story.next_chapter();
    story.tell(EntryKind::change, fmt::format("the rolling restart {} {}{}{}",
                                              event.started ? "starts" : "stops", story.node(event.node),
                                              event.release.empty() ? "" : " with Kafka ", event.release));
  });
}

}  // namespace ksim
