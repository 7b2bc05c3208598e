#pragma once

#include <vector>

#include "scenarios/plan/steps.hpp"
#include "scenarios/runner/steps/stage.hpp"

namespace ksim::runner {

// Boots the servers, creates the topics once every broker is unfenced, and starts the clients at time 0,
// when every replica has its role. Blocks. If the cluster never gets there, the stage has failed.
void start_up(Stage& stage, const std::vector<plan::Topic>& topics);

}  // namespace ksim::runner
