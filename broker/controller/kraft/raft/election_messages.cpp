#include "broker/controller/kraft/raft/election_messages.hpp"

#include <string>
#include <utility>

#include "broker/controller/kraft/metadata_log.hpp"
#include "broker/metadata/coordinator_link.hpp"

namespace ksim {
namespace {

template <class Request>
Request request_about(typename Request::Partition partition) {
  Request request{.cluster_id = std::string(cluster_id)};
  request.topics.push_back({std::string(metadata_topic_name), {std::move(partition)}});
  return request;
}

/// Unless the sender's epoch is over, `act` does what it asks, and says whether that is a vote.
template <class Response>
Response respond(const QuorumState& state, LeaderEpoch senders_epoch, const auto& act) {
  const bool fenced = senders_epoch < state.epoch();
  const bool granted = !fenced && act();
  const typename Response::Partition partition{
      .error_code = fenced ? ErrorCode::fenced_leader_epoch : ErrorCode::none,
      .leader_id = state.election().leader,
      .leader_epoch = state.epoch(),
      .vote_granted = granted};
  return {.topics = {{std::string(metadata_topic_name), {partition}}}};
}

}  // namespace

VoteRequest vote_request(const QuorumState& state, BrokerId voter, LogEnd log_end, Uuid directory) {
  auto request = request_about<VoteRequest>({.replica_epoch = state.epoch(),
                                             .replica_id = state.self(),
                                             .replica_directory_id = directory,
                                             .last_offset_epoch = log_end.last_epoch,
                                             .last_offset = log_end.offset,
                                             .pre_vote = state.role() == QuorumRole::prospective});
  request.voter_id = voter;
  return request;
}

BeginQuorumEpochRequest begin_epoch_request(const QuorumState& state, BrokerId voter) {
  auto request =
      request_about<BeginQuorumEpochRequest>({.leader_id = state.self(), .leader_epoch = state.epoch()});
  request.voter_id = voter;
  return request;
}

EndQuorumEpochRequest end_epoch_request(const QuorumState& state) {
  EndQuorumEpochRequest::Partition partition{.leader_id = state.self(), .leader_epoch = state.epoch()};
  for (const BrokerId successor : state.successors()) partition.preferred_candidates.push_back({successor});
  return request_about<EndQuorumEpochRequest>(std::move(partition));
}

VoteResponse answer_vote(QuorumState& state, const VoteRequest& request, LogEnd log_end, sim::Time now) {
  const VoteRequest::Partition& asked = request.topics.at(0).partitions.at(0);
  const bool up_to_date = LogEnd{asked.last_offset_epoch, asked.last_offset} >= log_end;
  return respond<VoteResponse>(state, asked.replica_epoch, [&] {
    return state.grant_vote({asked.replica_id, asked.replica_epoch}, up_to_date, asked.pre_vote, now);
  });
}

BeginQuorumEpochResponse answer_begin_epoch(QuorumState& state, const BeginQuorumEpochRequest& request,
                                            sim::Time now) {
  const BeginQuorumEpochRequest::Partition& told = request.topics.at(0).partitions.at(0);
  return respond<BeginQuorumEpochResponse>(state, told.leader_epoch, [&] {
    state.hear_of({told.leader_id, told.leader_epoch}, now);
    return false;
  });
}

EndQuorumEpochResponse answer_end_epoch(QuorumState& state, const EndQuorumEpochRequest& request,
                                        sim::Time now) {
  const EndQuorumEpochRequest::Partition& told = request.topics.at(0).partitions.at(0);
  return respond<EndQuorumEpochResponse>(state, told.leader_epoch, [&] {
    BrokerList successors;
    for (const auto& candidate : told.preferred_candidates) successors.push_back(candidate.candidate_id);
    state.hear_of({told.leader_id, told.leader_epoch}, now);
    state.note_leader_resigned(told.leader_id, as_span(successors), now);
    return false;
  });
}

}  // namespace ksim
