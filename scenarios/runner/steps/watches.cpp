#include "scenarios/runner/steps/watches.hpp"

#include <utility>

namespace ksim::runner {

Watches::Watches(Cluster& cluster) : checker_(cluster.checker()) {
  cluster.simulation().events().subscribe<sim::MessageHeld>(
      [this](const sim::Stamp& /*stamp*/, const sim::MessageHeld& /*held*/) { retest(); });
}

std::shared_ptr<Watches::Watch> Watches::add(Condition condition, OnFlip on_flip) {
  if (watches_.empty()) checker_.on_change([this] { retest(); });
  const bool holds = condition.holds();
  return watches_.emplace_back(
      std::make_shared<Watch>(Watch{std::move(condition), std::move(on_flip), holds}));
}

void Watches::end(Watch& watch) {
  watch.ended = true;
  std::erase_if(watches_, [](const auto& each) { return each->ended; });
  if (watches_.empty()) checker_.on_change(nullptr);
}

void Watches::end_all() {
  while (!watches_.empty()) end(*watches_.back());
}

void Watches::retest() {
  // All are tested before any is told, because what a trigger does must not hide this state from the rest.
  std::vector<std::pair<std::shared_ptr<Watch>, bool>> flipped;
  for (const auto& watch : watches_) {
    if (watch->condition.holds() == watch->holds) continue;
    watch->holds = !watch->holds;
    flipped.emplace_back(watch, watch->holds);
  }
  for (const auto& [watch, holds] : flipped) {
    if (!watch->ended) watch->on_flip(*watch, holds);
  }
}

}  // namespace ksim::runner
