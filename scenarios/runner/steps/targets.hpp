#pragma once

#include <string_view>

#include "scenarios/runner/cluster/selector.hpp"

namespace ksim::runner {

// Why a step cannot be done to a node, such as "is down". Empty if it can.
using Objection = std::string_view (*)(const Node&);

std::string_view unless_exists(const Node& node);
std::string_view unless_powered(const Node& node);
std::string_view unless_down(const Node& node);
// Running or paused.
std::string_view unless_up(const Node& node);
std::string_view unless_running(const Node& node);
std::string_view unless_paused(const Node& node);
std::string_view unless_has_disk(const Node& node);

// Throws StepFailure if there is an objection.
void require(const Node& node, Objection objection);

// The nodes that a step acts on. Of a set such as `brokers` it takes those that it can, so that
// `start: brokers` starts the ones that are down. Throws StepFailure for any other node that it cannot act
// on, and if none is left.
Nodes targets(const Selector& selector, const plan::Nodes& selection, Objection objection);

}  // namespace ksim::runner
