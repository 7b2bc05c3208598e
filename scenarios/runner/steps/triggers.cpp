#include "scenarios/runner/steps/triggers.hpp"

#include <boost/describe/enum_from_string.hpp>
#include <boost/mp11/algorithm.hpp>
#include <type_traits>
#include <utility>

#include "broker/events/trigger_events.hpp"

namespace ksim::runner {
namespace {

template <class Event>
std::optional<PartitionId> partition_of(const Event& event) {
  if constexpr (requires { PartitionId(event.partition); }) {
    return event.partition;
  } else {
    return std::nullopt;
  }
}

}  // namespace

void Triggers::arm(const plan::Step& step, std::int64_t count, const plan::EventMatcher& match,
                   const Nodes& nodes, Fire fire) {
  Trigger& trigger = triggers_.emplace_back(Trigger{&step, count, std::move(fire)});
  const auto [entry, first] = listeners_.try_emplace(match.event);
  entry->second.push_back(
      {&trigger, HostSet(nodes), match.partition ? to_string(*match.partition) : "", match.skip});
  if (first) subscribe(match.event, entry->second);
}

void Triggers::arm(const plan::Step& step, std::int64_t count, Condition condition, Fire fire) {
  Trigger& trigger = triggers_.emplace_back(Trigger{&step, count, std::move(fire)});
  trigger.watch = watches_.add(std::move(condition), [this, &trigger](Watches::Watch& /*watch*/, bool holds) {
    if (holds) pull(trigger, nullptr);
  });
  if (trigger.watch->holds) pull(trigger, nullptr);
}

// Subscribing this late puts a trigger after the checks and reports, which so see an event before its
// effects.
void Triggers::subscribe(const std::string& event, Listeners& listeners) {
  sim::EventBus& events = cluster_.simulation().events();
  if (Point point{}; boost::describe::enum_from_string(event.c_str(), point)) {
    events.subscribe<PointReached>(
        [this, &listeners, point](const sim::Stamp& stamp, const PointReached& reached) {
          if (reached.point == point) offer(listeners, stamp.host, reached.partition);
        });
    return;
  }
  boost::mp11::mp_for_each<boost::mp11::mp_transform<std::type_identity, TriggerEvents>>([&](auto type) {
    using Event = typename decltype(type)::type;
    if (sim::event_name<Event> != event) return;
    events.subscribe<Event>([this, &listeners](const sim::Stamp& stamp, const Event& happened) {
      offer(listeners, stamp.host, partition_of(happened));
    });
  });
}

void Triggers::offer(Listeners& listeners, sim::HostId host, std::optional<PartitionId> partition) {
  std::erase_if(listeners, [](const Listener& listener) { return listener.trigger->left == 0; });
  if (listeners.empty()) return;
  const PartitionView* subject = partition ? cluster_.view().partition(*partition) : nullptr;
  // The metadata log has the events of a partition too, which no trigger means.
  if (partition && subject == nullptr) return;

  std::vector<Trigger*> due;
  for (Listener& listener : listeners) {
    if (!listener.hosts.contains(host)) continue;
    if (!listener.partition.empty() && (subject == nullptr || subject->name != listener.partition)) continue;
    if (listener.skip-- <= 0) due.push_back(listener.trigger);
  }
  for (Trigger* trigger : due) pull(*trigger, cluster_.find(host));
}

void Triggers::pull(Trigger& trigger, Node* where) {
  if (trigger.left == 0) return;
  trigger.fired = true;
  if (--trigger.left == 0 && trigger.watch) watches_.end(*trigger.watch);
  trigger.fire(where);
}

void Triggers::disarm_all() {
  for (Trigger& trigger : triggers_) {
    trigger.left = 0;
    if (trigger.watch) watches_.end(*trigger.watch);
  }
}

std::vector<const plan::Step*> Triggers::unmatched() const {
  std::vector<const plan::Step*> steps;
  for (const Trigger& trigger : triggers_) {
    if (!trigger.fired) steps.push_back(trigger.step);
  }
  return steps;
}

}  // namespace ksim::runner
