#pragma once

// The controller's answers to brokers, and to the admin client's elections.

#include "broker/controller/zookeeper/controller/term.hpp"
#include "broker/protocol/messages/allocate_producer_ids.hpp"
#include "broker/protocol/messages/alter_partition.hpp"
#include "broker/protocol/messages/elect_leaders.hpp"

namespace ksim {

AlterPartitionResponse decide(ControllerTerm& term, const AlterPartitionRequest& request);
ControlledShutdownResponse decide(ControllerTerm& term, const ControlledShutdownRequest& request);
AllocateProducerIdsResponse decide(ControllerTerm& term, const AllocateProducerIdsRequest& request);
ElectLeadersResponse decide(ControllerTerm& term, const ElectLeadersRequest& request);

}  // namespace ksim
