#include <vector>

#include "scenarios/runner/step_failure.hpp"
#include "scenarios/runner/steps/perform.hpp"
#include "scenarios/runner/steps/targets.hpp"
#include "scenarios/runner/wording.hpp"

namespace ksim::runner {
namespace {

// What is done to one node can fire a trigger that gets to a later one first.
template <class Action>
void for_each_target(const Cue& cue, const plan::Nodes& selection, Objection objection, Action action) {
  for (Node* node : targets(cue.select(), selection, objection)) {
    if (objection(*node).empty()) action(*node);
  }
}

sim::Keep keep_of(plan::PowerLoss::Keep keep) {
  switch (keep) {
    case plan::PowerLoss::Keep::none: return sim::Keep::none;
    case plan::PowerLoss::Keep::all: return sim::Keep::all;
    case plan::PowerLoss::Keep::random: break;
  }
  return sim::Keep::random;
}

}  // namespace

void perform(const Cue& cue, const plan::Start& start) {
  for_each_target(cue, start.node, unless_down, [](Node& node) { node.start(); });
}

void perform(const Cue& cue, const plan::Stop& stop) {
  std::vector<const sim::Process*> stopping;
  for_each_target(cue, stop.node, unless_running, [&](Node& node) {
    stopping.push_back(node.process());
    node.begin_stop();
  });
  await_exits(cue, stopping);
}

void await_exits(const Cue& cue, const std::vector<const sim::Process*>& stopping) {
  Cluster& cluster = cue.cluster();
  const sim::Time deadline = cue.stage.after(cluster.patience());
  for (const sim::Process* process : stopping) {
    if (cluster.activity().wait_until(deadline, [&] { return !process->alive(); })) continue;
    throw StepFailure("{} has not exited after {}", cluster.find(process->host_id())->label(),
                      spell(cluster.patience()));
  }
}

void perform(const Cue& cue, const plan::Kill& kill) {
  for_each_target(cue, kill.node, unless_up, [](Node& node) { node.process()->kill(); });
}

void perform(const Cue& cue, const plan::PowerLoss& loss) {
  for_each_target(cue, loss.node, unless_powered, [&](Node& node) { node.power_loss(keep_of(loss.keep)); });
}

void perform(const Cue& cue, const plan::Wipe& wipe) {
  for_each_target(cue, wipe.node, unless_exists, [](Node& node) { node.wipe(); });
}

void perform(const Cue& cue, const plan::Destroy& destroy) {
  for_each_target(cue, destroy.node, unless_exists, [](Node& node) { node.destroy(); });
}

void perform(const Cue& cue, const plan::Pause& pause) {
  for_each_target(cue, pause.node, unless_running, [](Node& node) { node.process()->pause(); });
}

void perform(const Cue& cue, const plan::Resume& resume) {
  for_each_target(cue, resume.node, unless_paused, [](Node& node) { node.process()->resume(); });
}

void perform(const Cue& cue, const plan::Skew& skew) {
  for_each_target(cue, skew.node, unless_exists, [&](Node& node) { node.host().set_clock_skew(skew.by); });
}

}  // namespace ksim::runner
