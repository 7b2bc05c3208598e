#pragma once

#include <cstdint>

#include "broker/clients/admin.hpp"
#include "sim/kernel/signal.hpp"

namespace ksim {

/// kafka-reassign-partitions, for moves with a throttle. Each call blocks, and they take turns, as one
/// operator's commands would.
class ReassignmentTool {
 public:
  ReassignmentTool(sim::Process& process, Admin& admin) : process_(process), admin_(admin), turn_(process) {}

  /// `--execute --additional --throttle`: throttles every move in progress and this one, then begins it.
  Admin::Result execute(const Admin::Partition& partition, const BrokerList& replicas,
                        std::int64_t bytes_a_second);
  /// `--verify` once a second, until no partition is being moved and it has removed the throttles.
  void verify_until_done(const Admin::Partition& partition, const BrokerList& replicas);

 private:
  Admin::Result clear_throttles(const Admin::Partition& partition, const BrokerList& replicas);

  sim::Process& process_;
  Admin& admin_;
  sim::Mutex turn_;
};

}  // namespace ksim
