#include "broker/controller/link/isr_sender.hpp"

#include <utility>

namespace ksim {
namespace {

constexpr sim::Duration alter_partition_backoff = std::chrono::milliseconds(50);

}  // namespace

// As in Kafka, the first proposal goes alone, and those made meanwhile wait for its answer.
bool IsrSender::propose(IsrProposal proposal) {
  const PartitionId partition = proposal.partition;
  if (unanswered_.contains(partition)) return false;
  unanswered_[partition] = std::move(proposal);
  if (!std::exchange(sending_, true)) {
    process_.spawn([this, first = next_request()] { send_until_done(first); });
  }
  return true;
}

AlterPartitionRequest IsrSender::next_request() const {
  AlterPartitionRequest request;
  for (const auto& [id, proposal] : unanswered_) {
    if (request.topics.empty() || request.topics.back().topic_id != id.topic)
      request.topics.push_back({id.topic});
    request.topics.back().partitions.push_back({.partition_index = id.index,
                                                .leader_epoch = proposal.leader_epoch,
                                                .new_isr_with_epochs = proposal.isr,
                                                .leader_recovery_state = proposal.recovering
                                                                             ? LeaderRecoveryState::recovering
                                                                             : LeaderRecoveryState::recovered,
                                                .partition_epoch = proposal.partition_epoch});
  }
  return request;
}

void IsrSender::send_until_done(AlterPartitionRequest request) {
  for (; !request.topics.empty(); request = next_request()) {
    const auto response = call_(std::move(request));
    if (stopped_) return;
    if (response != nullptr && response->body.error_code == ErrorCode::none) {
      deliver(response->body);
    } else {
      process_.sleep(alter_partition_backoff);
    }
  }
  sending_ = false;
}

void IsrSender::deliver(const AlterPartitionResponse& response) {
  for (const AlterPartitionResponse::Topic& topic : response.topics) {
    for (const AlterPartitionResponse::Partition& result : topic.partitions) {
      const auto answered = unanswered_.extract({topic.topic_id, result.partition_index});
      KSIM_ASSERT(!answered.empty());
      listener_.on_isr_result(
          answered.mapped(), {.error = result.error_code,
                              .leader = result.leader_id,
                              .leader_epoch = result.leader_epoch,
                              .partition_epoch = result.partition_epoch,
                              .isr = result.isr,
                              .recovering = result.leader_recovery_state == LeaderRecoveryState::recovering});
    }
  }
}

}  // namespace ksim
