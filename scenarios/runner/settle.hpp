#pragma once

#include "scenarios/runner/steps/stage.hpp"

namespace ksim::runner {

// Ends the load and every fault, brings back every node that was not destroyed, and blocks until the
// cluster is at rest. What does not come to rest becomes a `convergence` finding.
void settle(Stage& stage);

}  // namespace ksim::runner
