#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "scenarios/runner/judging/condition.hpp"

namespace ksim::runner {

// Tests conditions after every change to the cluster. While none is watched, changes cost nothing.
class Watches {
 public:
  struct Watch;
  // Called inside the event that made the condition true or false.
  using OnFlip = std::function<void(Watch&, bool holds)>;

  struct Watch {
    Condition condition;
    OnFlip on_flip;
    bool holds = false;
    bool ended = false;
  };

  explicit Watches(Cluster& cluster);
  Watches(const Watches&) = delete;
  Watches& operator=(const Watches&) = delete;

  std::shared_ptr<Watch> add(Condition condition, OnFlip on_flip);
  void end(Watch& watch);
  void end_all();
  // For a change that the cluster's view does not see.
  void retest();

 private:
  Checker& checker_;
  std::vector<std::shared_ptr<Watch>> watches_;
};

}  // namespace ksim::runner
