#include "broker/controller/reassignments.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "broker/controller/assignments.hpp"
#include "broker/controller/partition_change.hpp"

namespace ksim {
namespace {

BrokerList sorted_difference(BrokerSpan brokers, const BrokerList& others) {
  BrokerList difference = without_any(brokers, others);
  std::ranges::sort(difference);
  return difference;
}

AdminVerdict start_reassignment(const ClusterState& cluster, PartitionId id, const BrokerList& target,
                                bool may_change_factor, MetadataRecords& records) {
  if (AdminVerdict verdict = check_replicas(cluster.image(), id.index, target)) return verdict;
  const BrokerList current = to_list(cluster.image().partition(id)->replicas);
  Reassignment move = cluster.image().reassignment(id);
  if (!may_change_factor && target.size() != current.size() - move.removing.size()) {
    return AdminRefusal{ErrorCode::invalid_replication_factor, "The replication factor would change."};
  }
  const BrokerList adding = sorted_difference(as_span(target), current);
  const BrokerList removing = sorted_difference(as_span(current), target);
  BrokerList replicas = target;
  replicas.insert(replicas.end(), removing.begin(), removing.end());
  // As in Kafka, an empty list does not replace that of a reassignment in progress.
  if (!adding.empty()) move.adding = adding;
  if (!removing.empty()) move.removing = removing;
  PartitionChange(cluster, id, ElectionMode::online)
      .with_replicas(std::move(replicas), std::move(move))
      .build_into(records);
  return std::nullopt;
}

AdminVerdict cancel_reassignment(const ClusterState& cluster, PartitionId id, MetadataRecords& records) {
  const Reassignment& move = cluster.image().reassignment(id);
  if (!move.in_progress())
    return AdminRefusal{ErrorCode::no_reassignment_in_progress, "There is nothing to cancel."};
  const PartitionState& partition = *cluster.image().partition(id);
  BrokerList replicas = without_any(as_span(partition.replicas), move.adding);
  BrokerList isr = without_any(as_span(partition.isr), move.adding);
  if (isr.empty()) {
    if (replicas.empty() || !cluster.policy(id.topic).unclean_elections) {
      return AdminRefusal{
          ErrorCode::invalid_replica_assignment,
          "None of the original replicas is in sync, so going back needs an unclean election."};
    }
    isr = {replicas.front()};
  }
  PartitionChange(cluster, id)
      .with_isr(std::move(isr), partition.recovering)
      .with_replicas(std::move(replicas), {})
      .build_into(records);
  return std::nullopt;
}

bool is_asked_for(const ListPartitionReassignmentsRequest& request, const TopicImage& topic,
                  std::int32_t index) {
  return !request.topics || std::ranges::any_of(*request.topics, [&](const auto& asked) {
    return asked.name == topic.name && std::ranges::count(asked.partition_indexes, index) > 0;
  });
}

}  // namespace

Decision alter_reassignments(const ClusterState& cluster, const AlterPartitionReassignmentsRequest& request,
                             AlterPartitionReassignmentsResponse& response) {
  response.allow_replication_factor_change = request.allow_replication_factor_change;
  Decision decision{{ChangeReason::reassignment}};
  std::set<PartitionId> seen;
  const auto decide = [&](PartitionId id, const std::optional<BrokerList>& target) -> AdminVerdict {
    if (cluster.image().partition(id) == nullptr)
      return AdminRefusal{ErrorCode::unknown_topic_or_partition, "There is no such partition."};
    if (!seen.insert(id).second)
      return AdminRefusal{ErrorCode::invalid_request, "The request names the partition twice."};
    return target ? start_reassignment(cluster, id, *target, request.allow_replication_factor_change,
                                       decision.records)
                  : cancel_reassignment(cluster, id, decision.records);
  };
  for (const auto& [name, partitions] : request.topics) {
    const TopicImage* topic = cluster.image().topic(name);
    response.responses.push_back({name});
    auto& results = response.responses.back().partitions;
    for (const auto& [index, target] : partitions) {
      results.push_back({index});
      report(decide({topic == nullptr ? Uuid{} : topic->id, index}, target), results.back());
    }
  }
  return decision;
}

ListPartitionReassignmentsResponse list_reassignments(const MetadataImage& image,
                                                      const ListPartitionReassignmentsRequest& request) {
  ListPartitionReassignmentsResponse response;
  for (const TopicImage& topic : image.topics()) {
    ListPartitionReassignmentsResponse::Topic listed{topic.name};
    for (const auto& [index, move] : topic.reassignments) {
      if (!is_asked_for(request, topic, index)) continue;
      listed.partitions.push_back(
          {index, to_list(image.partition({topic.id, index})->replicas), move.adding, move.removing});
    }
    if (!listed.partitions.empty()) response.topics.push_back(std::move(listed));
  }
  return response;
}

}  // namespace ksim
