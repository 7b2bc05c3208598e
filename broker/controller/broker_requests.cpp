#include "broker/controller/broker_requests.hpp"

#include <algorithm>
#include <vector>

#include "broker/controller/partition_change.hpp"

namespace ksim {
namespace {

using Proposal = AlterPartitionRequest::Partition;

constexpr std::int32_t producer_id_block_size = 1000;

template <class Request>
bool refuse_stale(const ClusterState& cluster, const Request& request, typename Request::Response& response) {
  if (cluster.has_epoch(request.broker_id, request.broker_epoch)) return false;
  response.error_code = ErrorCode::stale_broker_epoch;
  return true;
}

ErrorCode existence_error(const MetadataImage& image, PartitionId id) {
  if (image.topic(id.topic) == nullptr) return ErrorCode::unknown_topic_id;
  return image.partition(id) == nullptr ? ErrorCode::unknown_topic_or_partition : ErrorCode::none;
}

BrokerList members(const Proposal& proposal) {
  BrokerList isr;
  for (const auto& member : proposal.new_isr_with_epochs) isr.push_back(member.broker_id);
  return isr;
}

bool is_recovering(const Proposal& proposal) {
  return proposal.leader_recovery_state == LeaderRecoveryState::recovering;
}

bool is_well_formed(const PartitionState& partition, const Proposal& proposal) {
  const BrokerList isr = members(proposal);
  const auto fits = [&](BrokerId member) {
    return contains(partition.replicas, member) && std::ranges::count(isr, member) == 1;
  };
  if (!std::ranges::all_of(isr, fits) || !contains(isr, partition.leader)) return false;
  return !is_recovering(proposal) || (partition.recovering && isr.size() == 1);
}

// The order of the tests decides which error the leader sees, and so whether it retries.
ErrorCode proposal_error(const ClusterState& cluster, const PartitionState& partition, BrokerId sender,
                         const Proposal& proposal) {
  if (proposal.leader_epoch > partition.leader_epoch) return ErrorCode::not_controller;
  if (proposal.partition_epoch > partition.partition_epoch) return ErrorCode::not_controller;
  if (proposal.leader_epoch < partition.leader_epoch) return ErrorCode::fenced_leader_epoch;
  if (sender != partition.leader) return ErrorCode::invalid_request;
  if (proposal.partition_epoch < partition.partition_epoch) return ErrorCode::invalid_update_version;
  if (!is_well_formed(partition, proposal)) return ErrorCode::invalid_request;
  const Switches& has = cluster.config().has;
  for (const auto& [broker, epoch] : proposal.new_isr_with_epochs) {
    const bool inactive = has.fenced_brokers_leave_isr && !cluster.is_active(broker);
    const bool restarted = has.isr_broker_epochs && epoch.valid() && !cluster.has_epoch(broker, epoch);
    if (inactive || restarted) return ErrorCode::ineligible_replica;
  }
  return ErrorCode::none;
}

AlterPartitionResponse::Partition alter_one(const ClusterState& cluster, PartitionId id, BrokerId sender,
                                            const Proposal& proposal, MetadataRecords& records) {
  ErrorCode error = existence_error(cluster.image(), id);
  if (error != ErrorCode::none) return {id.index, error};
  PartitionState state = *cluster.image().partition(id);
  error = proposal_error(cluster, state, sender, proposal);
  if (error != ErrorCode::none) return {id.index, error};
  if (PartitionChange(cluster, id).with_isr(members(proposal), is_recovering(proposal)).build_into(records)) {
    merge(state, std::get<PartitionChangeRecord>(records.back()));
  }
  if (state.leader != sender) {
    return {id.index, cluster.config().has.fenced_brokers_leave_isr ? ErrorCode::new_leader_elected
                                                                    : ErrorCode::fenced_leader_epoch};
  }
  return {.partition_index = id.index,
          .leader_id = state.leader,
          .leader_epoch = state.leader_epoch,
          .isr = to_list(state.isr),
          .leader_recovery_state =
              state.recovering ? LeaderRecoveryState::recovering : LeaderRecoveryState::recovered,
          .partition_epoch = state.partition_epoch};
}

// The election within this change still sees the old directory, so it cannot make the broker leader.
ErrorCode assign_one(const ClusterState& cluster, PartitionId id, BrokerId broker, Uuid directory,
                     MetadataRecords& records) {
  const ErrorCode error = existence_error(cluster.image(), id);
  if (error != ErrorCode::none) return error;
  if (!contains(cluster.image().partition(id)->replicas, broker)) return ErrorCode::not_leader_or_follower;
  PartitionChange(cluster, id, PartitionChange::Mode::online)
      .with_directory(broker, directory)
      .build_into(records);
  return ErrorCode::none;
}

}  // namespace

Decision alter_partition(const ClusterState& cluster, const AlterPartitionRequest& request,
                         AlterPartitionResponse& response) {
  if (refuse_stale(cluster, request, response)) return {};
  Decision decision{{ChangeReason::leader_proposal, request.broker_id}};
  for (const AlterPartitionRequest::Topic& topic : request.topics) {
    AlterPartitionResponse::Topic& results = response.topics.emplace_back();
    results.topic_id = topic.topic_id;
    for (const Proposal& proposal : topic.partitions) {
      const PartitionId id{topic.topic_id, proposal.partition_index};
      results.partitions.push_back(alter_one(cluster, id, request.broker_id, proposal, decision.records));
    }
  }
  return decision;
}

Decision assign_directories(const ClusterState& cluster, const AssignReplicasToDirsRequest& request,
                            AssignReplicasToDirsResponse& response) {
  if (refuse_stale(cluster, request, response)) return {};
  const BrokerId broker = request.broker_id;
  Decision decision{{ChangeReason::directory_assigned, broker}};
  std::vector<PartitionId> offline;
  for (const auto& [directory, topics] : request.directories) {
    // A wiped broker that is still waiting to register names a directory that the controller does not know.
    const Uuid known = cluster.image().broker(broker)->directory;
    const bool registered = !known.valid() || directory == known;
    response.directories.push_back({directory});
    for (const auto& [topic, partitions] : topics) {
      auto& results = response.directories.back().topics.emplace_back();
      results.topic_id = topic;
      for (const auto [index] : partitions) {
        const ErrorCode error = assign_one(cluster, {topic, index}, broker, directory, decision.records);
        results.partitions.push_back({index, error});
        if (error == ErrorCode::none && !registered) offline.push_back({topic, index});
      }
    }
  }
  for (const PartitionId id : offline)
    PartitionChange(cluster, id).without(broker).build_into(decision.records);
  return decision;
}

Decision allocate_producer_ids(const ClusterState& cluster, const AllocateProducerIdsRequest& request,
                               AllocateProducerIdsResponse& response) {
  if (refuse_stale(cluster, request, response)) return {};
  response.producer_id_start = cluster.image().next_producer_id();
  response.producer_id_len = producer_id_block_size;
  const ProducerId next = response.producer_id_start + producer_id_block_size;
  return {.records = {ProducerIdsRecord{request.broker_id, request.broker_epoch, next}}};
}

}  // namespace ksim
