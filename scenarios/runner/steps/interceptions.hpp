#pragma once

#include <map>
#include <string>
#include <vector>

#include "scenarios/plan/steps.hpp"
#include "scenarios/runner/cluster/selector.hpp"

namespace ksim::runner {

// The holds and drops that steps have placed on the network.
class Interceptions {
 public:
  explicit Interceptions(Cluster& cluster) : cluster_(cluster) {}

  // These three throw StepFailure.
  void hold(const plan::Step& step, const plan::Hold& hold, const Selector& selector);
  void drop(const plan::Step& step, const plan::Drop& drop, const Selector& selector);
  void release(const std::string& name);

  // Of the newest hold with this name; false if there is none.
  bool has_caught(const std::string& name) const;
  // The steps whose hold or drop has caught nothing.
  std::vector<const plan::Step*> unmatched() const;

 private:
  struct Placed {
    const plan::Step* step;
    sim::RuleId rule;
  };
  struct Named {
    sim::RuleId rule;
    bool released = false;
  };

  sim::RuleId place(const plan::Step& step, sim::MessageRule rule, const plan::MessageMatcher& match,
                    const Selector& selector);

  Cluster& cluster_;
  std::vector<Placed> placed_;
  std::map<std::string, Named> holds_;
};

}  // namespace ksim::runner
