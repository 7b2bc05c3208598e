#include "scenarios/runner/steps/perform.hpp"

#include <string>
#include <variant>

#include "reports/run_events.hpp"
#include "scenarios/runner/step_failure.hpp"
#include "scenarios/runner/steps/describe.hpp"

namespace ksim::runner {
namespace {

void remember_subject(const Cue& cue) {
  const plan::Nodes* subject = plan::subject_of(cue.step.action);
  if (subject != nullptr && !cue.step.as.empty())
    cue.stage.remembered[cue.step.as] = cue.select().nodes(*subject);
}

void run_step(const Cue& cue) {
  const auto act = [&] { std::visit([&](const auto& action) { perform(cue, action); }, cue.step.action); };
  if (std::holds_alternative<plan::Say>(cue.step.action)) return act();

  const std::string text = to_string(cue.step);
  const std::string verb = text.substr(0, text.find(':'));
  const std::string description = describe(cue.step, cue.select());
  const Scope& scope = cue.scope;
  remember_subject(cue);
  cue.stage.director.emit(StepBegan{scope.index, scope.depth, verb, description, cue.step.line.number});
  act();
  if (cue.stage.failed()) return;
  cue.stage.director.emit(StepEnded{scope.index, scope.depth, verb, description, cue.step.line.number});
}

}  // namespace

void run_steps(Stage& stage, const plan::Steps& steps, Scope scope) {
  for (const plan::Step& step : steps) {
    if (stage.failed()) return;
    stage.count_step(step);
    try {
      run_step({stage, step, scope});
    } catch (const StepFailure& failure) {
      stage.fail(step, failure.what());
    }
    if (scope.depth == 0) ++scope.index;
  }
}

}  // namespace ksim::runner
