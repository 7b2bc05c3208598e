#include "broker/controller/zookeeper/controller/requests.hpp"

#include <algorithm>
#include <utility>

#include "broker/controller/zookeeper/controller/reassignment.hpp"
#include "broker/controller/zookeeper/controller/request_batch.hpp"
#include "broker/controller/zookeeper/controller/state_changes.hpp"

namespace ksim {
namespace {

// Without broker epochs the controller misses bounces, so the epochs that it has mean nothing.
bool is_current_life(const ControllerTerm& term, BrokerId broker, BrokerEpoch epoch) {
  return term.is_registered(broker) && (!term.has().broker_epochs || term.brokers.at(broker).epoch == epoch);
}

/// Empty if the proposal should be written. No error if it has been already.
std::optional<ErrorCode> judge_proposal(const ControllerTerm& term, const ControlledPartition& partition,
                                        const znode::State& proposed, PartitionEpoch version) {
  if (!partition.state) return ErrorCode::unknown_topic_or_partition;
  const znode::State& known = *partition.state;
  if (proposed.leader_epoch < known.leader_epoch) return ErrorCode::fenced_leader_epoch;
  // The next two checks came in one release.
  const bool strict = term.has().dead_followers_stay_out;
  if (strict && (proposed.leader_epoch > known.leader_epoch || version.value > partition.version))
    return ErrorCode::not_controller;
  if (proposed.leader == known.leader && proposed.leader_epoch == known.leader_epoch &&
      std::ranges::is_permutation(proposed.isr, known.isr)) {
    return ErrorCode::none;
  }
  if (version.value < partition.version) return ErrorCode::invalid_update_version;
  if (strict && !std::ranges::all_of(proposed.isr, [&](BrokerId member) { return term.is_live(member); })) {
    return ErrorCode::ineligible_replica;
  }
  return std::nullopt;
}

void describe_state(const ControlledPartition& partition, AlterPartitionResponse::Partition& result) {
  if (result.error_code != ErrorCode::none || !partition.state) return;
  result.leader_id = partition.state->leader;
  result.leader_epoch = partition.state->leader_epoch;
  result.isr = partition.state->isr;
  result.partition_epoch = PartitionEpoch(partition.version);
}

std::optional<ErrorCode> why_no_election(const ControllerTerm& term, const ControlledPartition* partition,
                                         bool preferred) {
  if (partition == nullptr) return ErrorCode::unknown_topic_or_partition;
  if (partition->topic->marked) return ErrorCode::invalid_topic_exception;
  const bool satisfied = preferred ? partition->leader() == partition->assignment.replicas.front()
                                   : term.is_live(partition->leader());
  return satisfied ? std::optional(ErrorCode::election_not_needed) : std::nullopt;
}

}  // namespace

AlterPartitionResponse decide(ControllerTerm& term, const AlterPartitionRequest& request) {
  if (!is_current_life(term, request.broker_id, request.broker_epoch))
    return {.error_code = ErrorCode::stale_broker_epoch};
  struct Write {
    ControlledPartition* partition;
    AlterPartitionResponse::Partition* result;
    znode::State state;
  };
  AlterPartitionResponse response;
  ControlledPartitions named;
  std::vector<Write> changes;
  std::vector<ZkMulti> writes;
  response.topics.reserve(request.topics.size());
  for (const auto& [topic, proposals] : request.topics) {
    auto& results = response.topics.emplace_back(AlterPartitionResponse::Topic{topic}).partitions;
    results.reserve(proposals.size());
    for (const AlterPartitionRequest::Partition& proposal : proposals) {
      auto& result = results.emplace_back(
          AlterPartitionResponse::Partition{proposal.partition_index, ErrorCode::unknown_topic_id});
      ControlledPartition* partition = term.find({topic, proposal.partition_index});
      if (partition == nullptr) continue;
      named.push_back(partition);
      znode::State state{request.broker_id, proposal.leader_epoch,         {},
                         term.epoch,        ChangeReason::leader_proposal, request.broker_id};
      for (const auto& member : proposal.new_isr_with_epochs) state.isr.push_back(member.broker_id);
      if (const auto verdict = judge_proposal(term, *partition, state, proposal.partition_epoch)) {
        result.error_code = *verdict;
        describe_state(*partition, result);
        continue;
      }
      writes.push_back(znode::set(partition->path(), wire::encode(state), proposal.partition_epoch.value));
      changes.push_back({partition, &result, std::move(state)});
    }
  }
  const std::vector<ZkOutcome> outcomes = term.write(std::move(writes));
  for (std::size_t at = 0; at < changes.size(); ++at) {
    auto& [partition, result, state] = changes[at];
    result->error_code =
        outcomes[at].code == ZkCode::ok ? ErrorCode::none : ErrorCode::invalid_update_version;
    if (outcomes[at].code != ZkCode::ok) continue;
    partition->state = std::move(state);
    partition->version = outcomes[at].version;
    describe_state(*partition, *result);
    if (!partition->assignment.is_moving()) continue;
    term.later([id = partition->id()](ControllerTerm& current) {
      if (ControlledPartition* moving = current.find(id)) complete_reassignments(current, {moving});
    });
  }
  announce(term, named);
  return response;
}

// Partitions with one replica are passed over: there is nobody to hand them to.
ControlledShutdownResponse decide(ControllerTerm& term, const ControlledShutdownRequest& request) {
  const BrokerId broker = request.broker_id;
  if (!term.is_registered(broker)) return {ErrorCode::broker_not_available};
  if (request.broker_epoch.valid() && request.broker_epoch < term.brokers.at(broker).epoch)
    return {ErrorCode::stale_broker_epoch};
  term.brokers.at(broker).shutting_down = true;
  const auto replicated = [&](bool led) {
    return term.select([&](const ControlledPartition& each) {
      const BrokerList& replicas = each.assignment.replicas;
      return each.state && replicas.size() > 1 && contains(replicas, broker) &&
             (each.leader() == broker) == led;
    });
  };
  const ControlledPartitions followed = replicated(false);
  elect(term, replicated(true), ElectionStrategy::controlled_shutdown,
        {ChangeReason::controlled_shutdown, broker});
  ControlBatch batch(term);
  for (const ControlledPartition* partition : followed) batch.stop_replica(*partition, broker, false);
  batch.send();
  take_replicas_offline(term, followed, {broker}, ChangeReason::controlled_shutdown);
  return {.remaining_partitions = static_cast<std::int32_t>(replicated(true).size())};
}

AllocateProducerIdsResponse decide(ControllerTerm& term, const AllocateProducerIdsRequest& request) {
  if (!is_current_life(term, request.broker_id, request.broker_epoch))
    return {.error_code = ErrorCode::stale_broker_epoch};
  return {.producer_id_start = term.self.claim_producer_ids(), .producer_id_len = zk_producer_id_block};
}

ElectLeadersResponse decide(ControllerTerm& term, const ElectLeadersRequest& request) {
  const bool preferred = request.election_type == ElectionType::preferred;
  std::vector<ElectLeadersRequest::Topic> asked;
  if (request.topic_partitions) {
    asked = *request.topic_partitions;
  } else {
    for (const ControlledPartition* each :
         term.select([&](const auto& partition) { return !why_no_election(term, &partition, preferred); })) {
      if (asked.empty() || asked.back().topic != each->topic->name) asked.push_back({each->topic->name});
      asked.back().partitions.push_back(each->index);
    }
  }
  ElectLeadersResponse response;
  for (const auto& [topic, indexes] : asked) {
    auto& results =
        response.replica_election_results.emplace_back(ElectLeadersResponse::Topic{topic}).partition_result;
    const ErrorCode failure =
        preferred ? ErrorCode::preferred_leader_not_available : ErrorCode::eligible_leaders_not_available;
    ControlledPartitions contested;
    for (const std::int32_t index : indexes) {
      const std::optional<ErrorCode> error = why_no_election(term, term.find(topic, index), preferred);
      results.push_back({index, error.value_or(failure)});
      if (!error) contested.push_back(term.find(topic, index));
    }
    for (const ControlledPartition* won :
         elect(term, contested, preferred ? ElectionStrategy::preferred : ElectionStrategy::forced,
               {preferred ? ChangeReason::preferred_election : ChangeReason::unclean_election})) {
      std::ranges::find(results, won->index, &ElectLeadersResponse::Partition::partition_id)->error_code =
          ErrorCode::none;
    }
  }
  return response;
}

}  // namespace ksim
