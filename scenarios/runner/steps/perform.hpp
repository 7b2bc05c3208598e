#pragma once

#include <cstdint>

#include "scenarios/plan/steps.hpp"
#include "scenarios/runner/steps/stage.hpp"

namespace ksim::runner {

// Where in a scenario a list of steps runs.
struct Scope {
  std::int32_t index = 0;  // of the top-level step
  std::int32_t depth = 0;
  bool in_trigger = false;
  Node* self = nullptr;  // where the trigger fired

  Scope nested() const { return {index, depth + 1, in_trigger, self}; }
};

// A step whose turn has come.
struct Cue {
  Stage& stage;
  const plan::Step& step;
  Scope scope;

  Cluster& cluster() const { return stage.cluster; }
  Selector select() const { return {stage.cluster, stage.remembered, scope.self}; }
  Condition bind(const plan::Condition& condition) const { return stage.bind(condition, scope.self); }
};

// In a fiber of the director. Stops at the first failure, which it leaves on the stage.
void run_steps(Stage& stage, const plan::Steps& steps, Scope scope);

// Each of these throws StepFailure if it cannot be done.

// flow_steps.cpp
void perform(const Cue& cue, const plan::Wait& wait);
void perform(const Cue& cue, const plan::At& at);
void perform(const Cue& cue, const plan::Until& until);
void perform(const Cue& cue, const plan::Check& check);
void perform(const Cue& cue, const plan::Always& always);
void perform(const Cue& cue, const plan::Never& never);
void perform(const Cue& cue, const plan::When& when);
void perform(const Cue& cue, const plan::Repeat& repeat);
void perform(const Cue& cue, const plan::Parallel& parallel);
void perform(const Cue& cue, const plan::Say& say);

// node_steps.cpp
// Waits for the processes of nodes that have been told to stop.
void await_exits(const Cue& cue, const std::vector<const sim::Process*>& stopping);
void perform(const Cue& cue, const plan::Start& start);
void perform(const Cue& cue, const plan::Stop& stop);
void perform(const Cue& cue, const plan::Kill& kill);
void perform(const Cue& cue, const plan::PowerLoss& loss);
void perform(const Cue& cue, const plan::Wipe& wipe);
void perform(const Cue& cue, const plan::Destroy& destroy);
void perform(const Cue& cue, const plan::Pause& pause);
void perform(const Cue& cue, const plan::Resume& resume);
void perform(const Cue& cue, const plan::Skew& skew);

// disk_steps.cpp
void perform(const Cue& cue, const plan::Flush& flush);
void perform(const Cue& cue, const plan::Disk& change);
void perform(const Cue& cue, const plan::Damage& damage);

// network_steps.cpp
void perform(const Cue& cue, const plan::Link& link);
void perform(const Cue& cue, const plan::Cut& cut);
void perform(const Cue& cue, const plan::Isolate& isolate);
void perform(const Cue& cue, const plan::Heal& heal);
void perform(const Cue& cue, const plan::Reset& reset);
void perform(const Cue& cue, const plan::Hold& hold);
void perform(const Cue& cue, const plan::Release& release);
void perform(const Cue& cue, const plan::Drop& drop);

// client_steps.cpp
void perform(const Cue& cue, const plan::Produce& produce);
void perform(const Cue& cue, const plan::Elect& elect);
void perform(const Cue& cue, const plan::DeleteRecords& deletion);
void perform(const Cue& cue, const plan::CreateTopic& creation);
void perform(const Cue& cue, const plan::DeleteTopic& deletion);
void perform(const Cue& cue, const plan::Reassign& move);
void perform(const Cue& cue, const plan::AlterConfig& change);
void perform(const Cue& cue, const plan::AddPartitions& addition);

// rolling_restart.cpp
void perform(const Cue& cue, const plan::RollingRestart& roll);

}  // namespace ksim::runner
