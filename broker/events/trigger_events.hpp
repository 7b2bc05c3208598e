#pragma once

#include <boost/mp11/list.hpp>

#include "broker/events/client_events.hpp"
#include "broker/events/controller_events.hpp"
#include "broker/events/log_events.hpp"
#include "broker/events/quorum_events.hpp"
#include "broker/events/replication_events.hpp"
#include "sim/kernel/kernel_events.hpp"

namespace ksim {

/// The events that a trigger can name, besides each Point. Those inside a metadata batch are left out,
/// because the state between them never exists; a trigger on a condition sees the batch as a whole.
using TriggerEvents =
    boost::mp11::mp_list<sim::ProcessStarted, sim::ProcessExited, QuorumRoleChanged, ControllerActive,
                         MetadataCommitted, BrokerServing, MetadataApplied, ReplicaStateApplied,
                         IsrExpansionProposed, IsrShrinkProposed, IsrProposalRefused, TruncationDecided,
                         FollowerReconciled, FollowerStopped, LogOpened, BatchAppended, HighWatermarkMoved,
                         LogTruncated, LogStartMoved, SegmentRolled, LogFlushed, LogDeleted, BatchSealed,
                         BatchRetried, BatchFinished, BatchConsumed, PositionReset>;

}  // namespace ksim
