#include "scenarios/runner/steps/targets.hpp"

#include "scenarios/runner/step_failure.hpp"

namespace ksim::runner {

std::string_view unless_exists(const Node& node) { return node.destroyed() ? "has been destroyed" : ""; }

std::string_view unless_powered(const Node& node) {
  return node.host().powered() || node.destroyed() ? unless_exists(node) : "has no power";
}

std::string_view unless_down(const Node& node) {
  return node.process() == nullptr ? unless_exists(node) : "is not down";
}

std::string_view unless_up(const Node& node) {
  return node.process() != nullptr || node.destroyed() ? unless_exists(node) : "is down";
}

std::string_view unless_running(const Node& node) {
  return node.process() != nullptr && node.process()->paused() ? "is paused" : unless_up(node);
}

std::string_view unless_paused(const Node& node) {
  return node.process() != nullptr && node.process()->running() ? "is not paused" : unless_up(node);
}

std::string_view unless_has_disk(const Node& node) {
  return node.disk() != nullptr ? unless_exists(node) : "has no disk";
}

void require(const Node& node, Objection objection) {
  const std::string_view reason = objection(node);
  if (reason.empty()) return;
  if (node.halt_cause().empty()) throw StepFailure("{} {}", node.label(), reason);
  throw StepFailure("{} {}; it halted: {}", node.label(), reason, node.halt_cause());
}

Nodes targets(const Selector& selector, const plan::Nodes& selection, Objection objection) {
  for (const plan::Node& item : selection) {
    if (is_set(item)) continue;
    for (const Node* node : selector.nodes({item})) require(*node, objection);
  }
  Nodes nodes = selector.nodes(selection);
  const Node& first = *nodes.front();
  std::erase_if(nodes, [&](const Node* node) { return !objection(*node).empty(); });
  if (nodes.empty()) require(first, objection);
  return nodes;
}

}  // namespace ksim::runner
