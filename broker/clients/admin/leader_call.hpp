#pragma once

#include <cstddef>
#include <functional>
#include <vector>

#include "broker/clients/admin.hpp"
#include "broker/clients/admin/call_runner.hpp"

namespace ksim {

/// An admin operation that each partition's leader carries out.
struct LeaderOperation {
  struct Answer {
    Admin::Partition partition;
    Admin::Result result;
  };

  /// One attempt at one broker, which blocks. Empty if there was no response.
  std::function<std::vector<Answer>(CallRunner::Target, const CallRunner::Budget&,
                                    const std::vector<Admin::PartitionAt>&)>
      ask;
  /// Whether an error sends the call back to looking up the leader. Other retriable errors are retried
  /// at the same broker.
  bool (*leader_moved)(ErrorCode) = nullptr;
  /// Whether an unknown topic is waited for, rather than an error.
  bool waits_for_topic = true;
};

/// Looks up the leaders and asks them all at once, until every partition has a result or time is up.
std::vector<Admin::Result> call_leaders(CallRunner& runner, const LeaderOperation& operation,
                                        const std::vector<Admin::PartitionAt>& partitions);

}  // namespace ksim
