#pragma once

#include "broker/events/controller_events.hpp"
#include "broker/events/replication_events.hpp"
#include "scenarios/checks/history/history.hpp"

// Follows who leads and who could, and calls the checks that each change concerns.
namespace ksim::checks {

void follow(History& history, Partition& partition, const PartitionCommitted& event);

void follow(History& history, Partition& partition, Replica& replica, const ReplicaStateApplied& event);
void follow(History& history, Partition& partition, Replica& replica, const IsrExpansionProposed& event);
void follow(History& history, Partition& partition, Replica& replica, const IsrProposalRefused& event);
void follow(History& history, Partition& partition, Replica& replica, const FollowerReconciled& event);
void follow(History& history, Partition& partition, Replica& replica, const LatestOffsetGiven& event);
void follow(History& history, Partition& partition, Replica& replica, const FollowerLogStartReported& event);

/// The replica has a new role, or its broker has begun to serve.
void set_to_work(History& history, Partition& partition, Replica& replica);

}  // namespace ksim::checks
