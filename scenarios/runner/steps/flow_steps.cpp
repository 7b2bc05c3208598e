#include <fmt/format.h>

#include <cstddef>
#include <variant>

#include "reports/run_events.hpp"
#include "scenarios/runner/step_failure.hpp"
#include "scenarios/runner/steps/describe.hpp"
#include "scenarios/runner/steps/perform.hpp"
#include "scenarios/runner/wording.hpp"

namespace ksim::runner {
namespace {

void require(const Condition& condition) {
  if (!condition.holds()) throw StepFailure("{}", condition.differences());
}

// The steps begin inside the event, and whatever emitted it goes on only when they first block or end.
void fire(const Cue& cue, const plan::When& when, Node* where) {
  Stage& stage = cue.stage;
  if (where != nullptr && !cue.step.as.empty()) stage.remembered[cue.step.as] = {where};
  Scope scope = cue.scope.nested();
  scope.in_trigger = true;
  if (where != nullptr) scope.self = where;

  ++stage.running_triggers;
  stage.director.interject([&stage, &when, scope, where, line = cue.step.line.number] {
    stage.director.emit(TriggerFired{describe_firing(when, where), line});
    run_steps(stage, when.steps, scope);
    --stage.running_triggers;
    stage.branch_ended.notify();
  });
}

}  // namespace

void perform(const Cue& cue, const plan::Wait& wait) { cue.stage.sleep(wait.duration); }

void perform(const Cue& cue, const plan::At& at) {
  if (at.time < cue.stage.elapsed()) throw StepFailure("{} has already passed", spell(at.time));
  cue.stage.sleep(at.time - cue.stage.elapsed());
}

// The next step comes at the same instant, but only after the node that made the change has finished its
// task. Cutting in is what `when` is for.
void perform(const Cue& cue, const plan::Until& until) {
  Stage& stage = cue.stage;
  const Condition condition = cue.bind(until.condition);
  if (condition.holds()) return;

  sim::Signal came_true(stage.director);
  const auto watch = stage.watches.add(condition, [&](Watches::Watch& flipped, bool /*holds*/) {
    stage.watches.end(flipped);
    came_true.notify();
  });
  if (came_true.wait_until(stage.after(until.within), [&] { return watch->ended; })) return;
  stage.watches.end(*watch);
  throw StepFailure("after {}, {}", spell(until.within), condition.differences());
}

void perform(const Cue& cue, const plan::Check& check) { require(cue.bind(check.condition)); }

void perform(const Cue& cue, const plan::Always& always) {
  const Condition condition = cue.bind(always.condition);
  require(condition);
  cue.stage.watches.add(condition, [cue](Watches::Watch& watch, bool /*holds*/) {
    cue.stage.watches.end(watch);
    const std::string differences = watch.condition.differences();
    cue.stage.fail(cue.step, differences.empty() ? "it was false for a moment" : differences);
  });
}

void perform(const Cue& cue, const plan::Never& never) {
  const Condition condition = cue.bind(never.condition);
  if (condition.holds()) throw StepFailure("it is already true");
  cue.stage.watches.add(condition, [cue](Watches::Watch& watch, bool /*holds*/) {
    cue.stage.watches.end(watch);
    cue.stage.fail(cue.step, "it came true");
  });
}

void perform(const Cue& cue, const plan::When& when) {
  const Triggers::Fire run_its_steps = [cue, &when](Node* where) { fire(cue, when, where); };
  Triggers& triggers = cue.stage.triggers;
  if (const auto* event = std::get_if<plan::EventMatcher>(&when.trigger)) {
    triggers.arm(cue.step, when.count, *event, cue.select().nodes_or_all(event->node), run_its_steps);
  } else {
    triggers.arm(cue.step, when.count, cue.bind(std::get<plan::Condition>(when.trigger)), run_its_steps);
  }
}

void perform(const Cue& cue, const plan::Repeat& repeat) {
  for (std::int64_t round = 0; round < repeat.times && !repeat.steps.empty() && !cue.stage.failed();
       ++round) {
    run_steps(cue.stage, repeat.steps, cue.scope.nested());
  }
}

void perform(const Cue& cue, const plan::Parallel& parallel) {
  Stage& stage = cue.stage;
  std::size_t running = parallel.branches.size();
  for (const plan::Steps& branch : parallel.branches) {
    stage.director.spawn_now([&] {
      run_steps(stage, branch, cue.scope.nested());
      --running;
      stage.branch_ended.notify();
    });
  }
  stage.branch_ended.wait([&] { return running == 0; });
}

void perform(const Cue& cue, const plan::Say& say) { cue.stage.director.emit(Narrated{say.text}); }

}  // namespace ksim::runner
