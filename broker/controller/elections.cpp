#include "broker/controller/elections.hpp"

#include <utility>

#include "broker/controller/partition_change.hpp"

namespace ksim {
namespace {

using Mode = PartitionChange::Mode;

ErrorCode elect_one(const ClusterState& cluster, PartitionId id, ElectionType type,
                    MetadataRecords& records) {
  const PartitionState* partition = cluster.image().partition(id);
  if (partition == nullptr) return ErrorCode::unknown_topic_or_partition;
  if (type == ElectionType::preferred) {
    if (partition->leader == partition->replicas[0]) return ErrorCode::election_not_needed;
    const bool changed = PartitionChange(cluster, id, Mode::preferred).build_into(records);
    return changed ? ErrorCode::none : ErrorCode::preferred_leader_not_available;
  }
  if (partition->leader.valid()) return ErrorCode::election_not_needed;
  const bool changed = PartitionChange(cluster, id, Mode::unclean).build_into(records);
  return changed ? ErrorCode::none : ErrorCode::eligible_leaders_not_available;
}

void elect_everywhere(const ClusterState& cluster, ElectionType type, ElectLeadersResponse& response,
                      MetadataRecords& records) {
  for (const TopicImage& topic : cluster.image().topics()) {
    ElectLeadersResponse::Topic& results = response.replica_election_results.emplace_back();
    results.topic = topic.name;
    for (std::int32_t index = 0; std::cmp_less(index, topic.partitions.size()); ++index) {
      const ErrorCode error = elect_one(cluster, {topic.id, index}, type, records);
      if (error != ErrorCode::election_not_needed) results.partition_result.push_back({index, error});
    }
  }
}

}  // namespace

Decision elect_preferred_leaders(const ClusterState& cluster) {
  Decision decision{{ChangeReason::preferred_election}};
  if (!cluster.config().has.kraft_preferred_elections) return decision;
  for (const PartitionId id : cluster.imbalanced()) {
    if (decision.records.size() == max_periodic_elections) break;
    elect_one(cluster, id, ElectionType::preferred, decision.records);
  }
  return decision;
}

Decision elect_unclean_leaders(const ClusterState& cluster) {
  Decision decision{{ChangeReason::unclean_election}};
  for (const PartitionId id : cluster.leaderless()) {
    if (decision.records.size() == max_periodic_elections) break;
    if (cluster.policy(id.topic).unclean_elections) {
      elect_one(cluster, id, ElectionType::unclean, decision.records);
    }
  }
  return decision;
}

Decision elect_leaders(const ClusterState& cluster, const ElectLeadersRequest& request,
                       ElectLeadersResponse& response) {
  const ElectionType type = request.election_type;
  Decision decision{
      {type == ElectionType::preferred ? ChangeReason::preferred_election : ChangeReason::unclean_election}};
  if (!request.topic_partitions) {
    elect_everywhere(cluster, type, response, decision.records);
    return decision;
  }
  for (const ElectLeadersRequest::Topic& asked : *request.topic_partitions) {
    const TopicImage* topic = cluster.image().topic(asked.topic);
    ElectLeadersResponse::Topic& results = response.replica_election_results.emplace_back();
    results.topic = asked.topic;
    for (const std::int32_t index : asked.partitions) {
      const PartitionId id{topic == nullptr ? Uuid{} : topic->id, index};
      results.partition_result.push_back({index, elect_one(cluster, id, type, decision.records)});
    }
  }
  return decision;
}

}  // namespace ksim
