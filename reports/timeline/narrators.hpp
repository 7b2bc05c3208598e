#pragma once

#include "reports/timeline/story.hpp"
#include "sim/trace/event_bus.hpp"

// Each subscribes to the events of one part of the cluster, and puts the notable ones into words. What they
// remember lives in their subscriptions.
namespace ksim {

void narrate_scenario(Story& story, sim::EventBus& events);
void narrate_controller(Story& story, sim::EventBus& events);
void narrate_zookeeper(Story& story);
void narrate_quorum(Story& story, sim::EventBus& events);
void narrate_replicas(Story& story, sim::EventBus& events);
void narrate_clients(Story& story);
void narrate_operations(Story& story);

}  // namespace ksim
