#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "scenarios/plan/steps.hpp"
#include "scenarios/runner/steps/watches.hpp"

namespace ksim::runner {

// Decides when the `when` steps fire.
class Triggers {
 public:
  // Called inside the matching event, with the node where that happened; null for a condition.
  using Fire = std::function<void(Node* where)>;

  Triggers(Cluster& cluster, Watches& watches) : cluster_(cluster), watches_(watches) {}
  Triggers(const Triggers&) = delete;
  Triggers& operator=(const Triggers&) = delete;

  void arm(const plan::Step& step, std::int64_t count, const plan::EventMatcher& match, const Nodes& nodes,
           Fire fire);
  // Fires at once if the condition already holds.
  void arm(const plan::Step& step, std::int64_t count, Condition condition, Fire fire);
  void disarm_all();

  // The steps whose trigger has never fired.
  std::vector<const plan::Step*> unmatched() const;

 private:
  struct Trigger {
    const plan::Step* step;
    std::int64_t left;
    Fire fire;
    bool fired = false;
    std::shared_ptr<Watches::Watch> watch;
  };
  struct Listener {
    Trigger* trigger;
    HostSet hosts;
    std::string partition;  // empty: any
    std::int64_t skip;
  };
  using Listeners = std::vector<Listener>;

  void subscribe(const std::string& event, Listeners& listeners);
  void offer(Listeners& listeners, sim::HostId host, std::optional<PartitionId> partition);
  void pull(Trigger& trigger, Node* where);

  Cluster& cluster_;
  Watches& watches_;
  std::deque<Trigger> triggers_;
  std::map<std::string, Listeners> listeners_;  // by event
};

}  // namespace ksim::runner
