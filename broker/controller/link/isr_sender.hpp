#pragma once

#include <functional>
#include <map>
#include <utility>

#include "broker/metadata/coordinator_link.hpp"

namespace ksim {

/// Sends a leader's ISR proposals as AlterPartition, one request at a time, and never gives up on one.
class IsrSender {
 public:
  /// Adds the broker's id and epoch, and asks the controller. BLOCKS. Null without an answer.
  using Call = std::function<PacketPtr<AlterPartitionResponse>(AlterPartitionRequest)>;

  IsrSender(sim::Process& process, CoordinatorListener& listener, Call call)
      : process_(process), listener_(listener), call_(std::move(call)) {}

  /// False if the partition has an unanswered proposal.
  bool propose(IsrProposal proposal);
  void stop() { stopped_ = true; }

 private:
  AlterPartitionRequest next_request() const;
  void send_until_done(AlterPartitionRequest request);
  void deliver(const AlterPartitionResponse& response);

  sim::Process& process_;
  CoordinatorListener& listener_;
  Call call_;
  std::map<PartitionId, IsrProposal> unanswered_;
  bool sending_ = false;
  bool stopped_ = false;
};

}  // namespace ksim
