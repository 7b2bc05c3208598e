#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "broker/clients/cluster/cluster_client.hpp"
#include "broker/clients/consumer.hpp"

namespace ksim {

/// Where a consumer is in one partition.
struct AssignedPartition {
  enum class State : std::uint8_t { resetting, validating, fetching, stuck };

  TopicRoutes& topic;
  PartitionId id;
  State state = State::resetting;
  Offset position;
  /// The epoch of the last record read, by which truncation is detected.
  LeaderEpoch position_epoch;
  /// The leader that the position holds for. It outlasts metadata that names no leader.
  BrokerConnection* leader = nullptr;
  LeaderEpoch leader_epoch;
  /// That leader has refused, and no other is known, so fetching waits for the next metadata.
  bool parked = false;

  /// Rises with each change of state, which makes replies to earlier requests stale.
  std::uint32_t version = 0;
  /// When the next request to reset or validate may go. Never while one is in flight.
  sim::Time retry_at;

  /// The fetch session that has the partition, and by which id.
  BrokerConnection* session = nullptr;
  PartitionId session_id;
  bool in_changed = false;
  bool in_unsettled = false;

  bool fetchable() const { return state == State::fetching && !parked; }
  bool settled() const { return state == State::fetching || state == State::stuck; }
};

/// A consumer's partitions and the rules that move their positions (KIP-320). It sends nothing, but lists
/// the partitions that need a request, so that idle ones cost nothing.
class Assignment {
 public:
  Assignment(ClusterClient& client, OffsetReset reset_policy, const std::vector<std::string>& topics);

  /// Takes on new partitions, and has positions validated against new leaders.
  void follow_metadata();
  void follow_leader(AssignedPartition& partition);

  AssignedPartition* find(const PartitionId& id) const {
    const auto found = by_id_.find(id);
    return found != by_id_.end() ? found->second : nullptr;
  }
  const AssignedPartition* find(std::string_view topic, std::int32_t index) const;

  /// Records have been read.
  void advance(AssignedPartition& partition, Offset position, LeaderEpoch epoch) {
    partition.position = position;
    partition.position_epoch = epoch;
    mark_changed(partition);
  }
  /// The leader has no such offset.
  void out_of_range(AssignedPartition& partition) { reset(partition, StuckReason::offset_out_of_range); }
  /// The broker does not lead the partition, or does not know it.
  void refused(AssignedPartition& partition);
  void complete_reset(AssignedPartition& partition, Offset offset);
  /// The leader's greatest epoch not above the position's, and where that epoch ends.
  void complete_validation(AssignedPartition& partition, LeaderEpoch epoch, Offset end);
  void give_up(AssignedPartition& partition, StuckReason reason);

  /// Visits the partitions whose fetch request may have changed since the last call.
  template <class Visit>
  void take_changed(Visit visit) {
    for (AssignedPartition* partition : changed_) {
      partition->in_changed = false;
      visit(*partition);
    }
    changed_.clear();
  }
  /// The partitions that await a reset or a validation.
  const std::vector<AssignedPartition*>& unsettled();
  const std::vector<ConsumerFailure>& failures() const { return failures_; }

 private:
  struct Topic {
    TopicRoutes& routes;
    std::deque<AssignedPartition> partitions;
  };

  void adopt(AssignedPartition& partition);
  void reset(AssignedPartition& partition, StuckReason without_policy);
  void enter(AssignedPartition& partition, AssignedPartition::State state);
  void mark_changed(AssignedPartition& partition) {
    if (!partition.in_changed) changed_.push_back(&partition);
    partition.in_changed = true;
  }

  ClusterClient& client_;
  OffsetReset reset_policy_;
  std::deque<Topic> topics_;
  boost::unordered_flat_map<PartitionId, AssignedPartition*> by_id_;
  std::vector<AssignedPartition*> changed_;
  std::vector<AssignedPartition*> unsettled_;
  std::vector<ConsumerFailure> failures_;
};

}  // namespace ksim
