#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scenarios/plan/plan.hpp"
#include "scenarios/runner/cluster/selector.hpp"
#include "scenarios/runner/steps/interceptions.hpp"
#include "scenarios/runner/steps/triggers.hpp"
#include "scenarios/runner/steps/watches.hpp"

namespace ksim::runner {

// Everything that the steps of one run share. They run in fibers of `director`, which no fault reaches.
class Stage {
 public:
  Stage(Cluster& on, sim::Process& director_process, std::string scenario_file);

  Condition bind(const plan::Condition& condition, Node* self = nullptr);

  // Time 0.
  void begin() { origin_ = director.now(); }
  bool begun() const { return origin_.has_value(); }
  sim::Duration elapsed() const { return director.now() - origin_.value_or(director.now()); }
  // Blocks; saturates at the end of time.
  void sleep(sim::Duration duration) { director.sleep_until(after(duration)); }
  sim::Time after(sim::Duration duration) const { return std::min(director.now() + duration, sim::never); }

  // Ends the run after the current task. No further step begins.
  void fail(std::string message);
  void fail(const plan::Step& step, std::string_view cause);
  bool failed() const { return !failures_.empty(); }
  const std::vector<std::string>& failures() const { return failures_; }

  // Throws sim::LimitExceeded if steps spin.
  void count_step(const plan::Step& step);

  Cluster& cluster;
  sim::Process& director;
  RememberedNodes remembered;
  Interceptions interceptions;
  Watches watches;
  Triggers triggers;

  // Step lists that triggers have started and that have not ended.
  std::int64_t running_triggers = 0;
  // Notified when a trigger's steps or a parallel branch end.
  sim::Signal branch_ended;

  // What `link` steps have changed, for settling to undo and to outwait.
  std::set<std::pair<sim::HostId, sim::HostId>> changed_links;
  sim::Duration longest_latency;

 private:
  std::string place_of(const plan::Step& step) const;

  std::string scenario_file_;
  std::optional<sim::Time> origin_;
  std::vector<std::string> failures_;
  sim::Time last_step_at_{};
  std::int64_t steps_this_instant_ = 0;
};

}  // namespace ksim::runner
