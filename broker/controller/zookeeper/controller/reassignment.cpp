#include "broker/controller/zookeeper/controller/reassignment.hpp"

#include <algorithm>
#include <utility>

#include "broker/controller/assignments.hpp"
#include "broker/controller/zookeeper/controller/request_batch.hpp"
#include "broker/controller/zookeeper/controller/state_changes.hpp"
#include "broker/controller/zookeeper/controller/topic_deletion.hpp"

namespace ksim {
namespace {

BrokerList target_of(const znode::Assignment& assignment) {
  return without_any(as_span(assignment.replicas), assignment.removing);
}

BrokerList origin_of(const znode::Assignment& assignment) {
  return without_any(as_span(assignment.replicas), assignment.adding);
}

znode::Assignment moving_to(const znode::Assignment& current, const BrokerList& target) {
  const BrokerList origin = origin_of(current);
  znode::Assignment next{target, without_any(as_span(target), origin), without_any(as_span(origin), target)};
  next.replicas.insert(next.replicas.end(), next.removing.begin(), next.removing.end());
  return next;
}

void store_assignments(ControllerTerm& term, const ControlledTopic& topic) {
  znode::Topic layout{topic.id};
  for (const ControlledPartition& partition : topic.partitions)
    layout.partitions.push_back(partition.assignment);
  term.write({znode::set(znode::child(znode::topics, topic.name), wire::encode(layout))});
}

// A broker that is down hears nothing, and keeps its log.
void retire_replicas(ControllerTerm& term, ControlledPartition& partition, const BrokerList& brokers) {
  take_replicas_offline(term, {&partition}, brokers, ChangeReason::reassignment);
  ControlBatch batch(term);
  for (const BrokerId broker : brokers) batch.stop_replica(partition, broker, true);
  batch.send();
}

// Leaders that write to ZooKeeper themselves tell the controller too late, so it watches.
bool target_is_in_sync(ControllerTerm& term, ControlledPartition& partition) {
  if (!partition.assignment.is_moving()) return true;
  const auto state =
      znode::decode<znode::State>(term.read_states({&partition}, !term.has().alter_partition).front());
  const BrokerList target = target_of(partition.assignment);
  return state && without_any(as_span(target), state->isr).empty();
}

void finish_reassignment(ControllerTerm& term, ControlledPartition& partition) {
  const BrokerList removed = partition.assignment.removing;
  partition.assignment = {target_of(partition.assignment)};
  if (contains(partition.assignment.replicas, partition.leader()) && term.is_live(partition.leader())) {
    raise_leader_epoch(term, partition);
  } else {
    elect(term, {&partition}, ElectionStrategy::reassignment, {ChangeReason::reassignment});
  }
  retire_replicas(term, partition, removed);
  store_assignments(term, *partition.topic);
  announce(term, {&partition});
  if (partition.topic->marked) term.later(resume_deletions);
}

void advance_reassignment(ControllerTerm& term, ControlledPartition& partition) {
  target_is_in_sync(term, partition) ? finish_reassignment(term, partition)
                                     : raise_leader_epoch(term, partition);
}

AdminVerdict start_reassignment(ControllerTerm& term, ControlledPartition* partition,
                                const std::optional<BrokerList>& asked) {
  if (partition == nullptr || partition->topic->marked || !partition->state) {
    return AdminRefusal{ErrorCode::unknown_topic_or_partition, "There is no such partition."};
  }
  if (!asked && !partition->assignment.is_moving()) {
    return AdminRefusal{ErrorCode::no_reassignment_in_progress, "There is no reassignment to cancel."};
  }
  const BrokerList target = asked.value_or(origin_of(partition->assignment));
  const znode::Assignment next = moving_to(partition->assignment, target);
  if (target.empty() || std::set(target.begin(), target.end()).size() != target.size()) {
    return AdminRefusal{ErrorCode::invalid_replica_assignment,
                        "The replicas must be some brokers, each once."};
  }
  if (!std::ranges::all_of(next.adding, [&](BrokerId broker) { return term.is_live(broker); })) {
    return AdminRefusal{ErrorCode::invalid_replica_assignment, "Every new replica's broker must be alive."};
  }
  if (next != partition->assignment) {
    const BrokerList abandoned = without_any(as_span(partition->assignment.replicas), next.replicas);
    partition->assignment = next;
    store_assignments(term, *partition->topic);
    retire_replicas(term, *partition, abandoned);
  }
  advance_reassignment(term, *partition);
  return std::nullopt;
}

}  // namespace

AlterPartitionReassignmentsResponse decide(ControllerTerm& term,
                                           const AlterPartitionReassignmentsRequest& request) {
  AlterPartitionReassignmentsResponse response;
  for (const auto& [name, partitions] : request.topics) {
    response.responses.push_back({name});
    for (const auto& [index, replicas] : partitions) {
      response.responses.back().partitions.push_back({index});
      report(start_reassignment(term, term.find(name, index), replicas),
             response.responses.back().partitions.back());
    }
  }
  return response;
}

ListPartitionReassignmentsResponse decide(ControllerTerm& term,
                                          const ListPartitionReassignmentsRequest& request) {
  const auto is_listed = [&](const ControlledPartition& partition) {
    const auto names_it = [&](const ListPartitionReassignmentsRequest::Topic& asked) {
      return asked.name == partition.topic->name &&
             std::ranges::count(asked.partition_indexes, partition.index) > 0;
    };
    return partition.assignment.is_moving() &&
           (!request.topics || std::ranges::any_of(*request.topics, names_it));
  };
  ListPartitionReassignmentsResponse response;
  for (const ControlledPartition* partition : term.select(is_listed)) {
    const std::string& name = partition->topic->name;
    if (response.topics.empty() || response.topics.back().name != name) response.topics.push_back({name});
    const auto& [replicas, adding, removing] = partition->assignment;
    response.topics.back().partitions.push_back({partition->index, replicas, adding, removing});
  }
  return response;
}

void resume_reassignments(ControllerTerm& term, const BrokerList& brokers) {
  for (ControlledPartition* partition :
       term.select([](const auto& each) { return each.assignment.is_moving(); })) {
    const BrokerList target = target_of(partition->assignment);
    if (brokers.empty() || std::ranges::find_first_of(target, brokers) != target.end())
      advance_reassignment(term, *partition);
  }
}

void complete_reassignments(ControllerTerm& term, const ControlledPartitions& partitions) {
  for (ControlledPartition* partition : partitions) {
    if (partition->assignment.is_moving() && target_is_in_sync(term, *partition))
      finish_reassignment(term, *partition);
  }
}

}  // namespace ksim
