#pragma once

#include <functional>

#include "scenarios/runner/cluster/selector.hpp"
#include "scenarios/runner/judging/comparison.hpp"

// Conditions on the KRaft quorum and its voters. The arguments must outlive the test that is returned.
namespace ksim::runner {

std::function<void(Comparison&)> quorum_test(const plan::QuorumCondition& wanted, const Selector& selector,
                                             const QuorumView& quorum);
std::function<void(Comparison&)> quorum_test(const plan::ControllerCondition& wanted,
                                             const Selector& selector, const QuorumView& quorum);

}  // namespace ksim::runner
