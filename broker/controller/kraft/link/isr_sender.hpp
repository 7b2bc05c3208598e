#pragma once

#include <map>

#include "broker/controller/kraft/link/broker_lifecycle.hpp"
#include "broker/metadata/coordinator_link.hpp"

namespace ksim {

/// Sends a leader's ISR proposals as AlterPartition, one request at a time, and never gives up on one.
class IsrSender {
 public:
  IsrSender(const LinkContext& context, const MetadataFetcher& quorum, const BrokerLifecycle& lifecycle,
            CoordinatorListener& listener);

  /// False if the partition has an unanswered proposal.
  bool propose(IsrProposal proposal);
  void stop();

 private:
  AlterPartitionRequest next_request() const;
  void send_until_done(AlterPartitionRequest request);
  void deliver(const AlterPartitionResponse& response);

  const LinkContext& context_;
  const BrokerLifecycle& lifecycle_;
  CoordinatorListener& listener_;
  ControllerChannel channel_;
  std::map<PartitionId, IsrProposal> unanswered_;
  bool sending_ = false;
  bool stopped_ = false;
};

}  // namespace ksim
