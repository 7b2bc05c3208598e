#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <string>

#include "reports/run_events.hpp"
#include "reports/timeline/narrators.hpp"
#include "sim/disk/disk_events.hpp"
#include "sim/kernel/kernel_events.hpp"
#include "sim/net/net_events.hpp"

namespace ksim {
namespace {

using sim::Stamp;

// These change nothing in the cluster, or only hold other steps.
bool is_silent(std::string_view verb) {
  constexpr std::array silent{"wait",  "at",   "until",  "check",   "always",
                              "never", "when", "repeat", "parallel"};
  return std::ranges::find(silent, verb) != silent.end();
}

void narrate_steps(Story& story) {
  story.on<Narrated>([&story](const Stamp&, const Narrated& event) {
    story.tell(EntryKind::narration, std::string(event.text));
  });
  story.on<StepBegan>([&story](const Stamp&, const StepBegan& step) {
    if (is_silent(step.verb)) return;
    const bool is_new = story.tell(EntryKind::step, std::string(step.description));
    if (is_new && step.verb == "produce") story.next_chapter();
  });
  story.on<TriggerFired>([&story](const Stamp&, const TriggerFired& trigger) {
    story.tell(EntryKind::step, fmt::format("a trigger fires: {}", trigger.description));
  });
}

void narrate_settling(Story& story) {
  const auto settling = std::make_shared<bool>(false);
  story.on<SettlingBegan>([&story, settling](const Stamp&, const SettlingBegan&) {
    *settling = true;
    story.tell(EntryKind::step, "settle: end every fault, and let the cluster catch up");
  });
  // Until then, a start has a step that says so.
  story.on<sim::ProcessStarted>([&story, settling](const Stamp& stamp, const sim::ProcessStarted&) {
    if (!*settling) return;
    story.tell_of_node(EntryKind::step, "start {} again", story.node(stamp.host));
  });
  story.on<SettlingEnded>([&story](const Stamp&, const SettlingEnded& event) {
    if (!event.converged) story.tell(EntryKind::trouble, "the cluster has not settled, and the run ends");
  });
}

template <class E>
void narrate_interference(Story& story, std::string_view verb) {
  story.on<E>([&story, verb](const Stamp& stamp, const E& event) {
    story.tell_recurring({verb, event.type.value, stamp.host.value}, EntryKind::change, [&] {
      return fmt::format("the network {} {}'s {} to {}", verb, story.node(stamp.host), event.type.name,
                         story.node(event.to));
    });
  });
}

}  // namespace

void narrate_scenario(Story& story, sim::EventBus& events) {
  events.subscribe<RunStarted>([&story](const Stamp&, const RunStarted&) { story.begin(); });
  narrate_steps(story);
  narrate_settling(story);
  narrate_interference<sim::MessageHeld>(story, "holds");
  narrate_interference<sim::MessageDropped>(story, "drops");
  story.on<sim::UnsyncedDataLost>([&story](const Stamp& stamp, const sim::UnsyncedDataLost&) {
    story.tell_of_node(EntryKind::trouble, "writes that were not yet on disk are lost on {}",
                       story.node(stamp.host));
  });
  story.on<sim::ProcessExited>([&story](const Stamp& stamp, const sim::ProcessExited& exit) {
    if (exit.reason != sim::ExitReason::halted) return;
    story.tell(EntryKind::trouble, fmt::format("{} halts: {}", story.node(stamp.host), exit.detail));
  });
}

}  // namespace ksim
