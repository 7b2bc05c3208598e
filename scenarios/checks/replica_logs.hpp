#pragma once

#include <vector>

#include "broker/events/log_events.hpp"
#include "reports/result.hpp"
#include "scenarios/checks/history/history.hpp"

// Follows what each replica's log holds, and calls the checks that each change concerns.
namespace ksim::checks {

void follow(History& history, Partition& partition, Replica& replica, const LogOpened& event);
void follow(History& history, Partition& partition, Replica& replica, const BatchAppended& event);
void follow(History& history, Partition& partition, Replica& replica, const BatchCut& event);
void follow(History& history, Partition& partition, Replica& replica, const HighWatermarkMoved& event);
void follow(History& history, Partition& partition, Replica& replica, const LogTruncated& event);
void follow(History& history, Partition& partition, Replica& replica, const LogStartMoved& event);
void follow(History& history, Partition& partition, Replica& replica, const LogDeleted& event);

/// Finds out from the disk what the fault has taken.
void follow_fault(History& history, Partition& partition, Replica& replica, DiskFault fault);
/// All that the partition's leader held counts as deleted on purpose.
void follow_topic_deletion(History& history, Partition& partition);
/// Replaces the replica's log by what its disk holds, and returns that for the result.
std::vector<EpochRun> read_final_log(History& history, Partition& partition, Replica& replica);

}  // namespace ksim::checks
