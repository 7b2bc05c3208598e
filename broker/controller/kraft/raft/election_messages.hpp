#pragma once

// Between the election rules and Kafka's messages. A response may be sent only once the changes of role that
// its request caused have been acted on.

#include "broker/controller/kraft/raft/quorum_state.hpp"
#include "broker/protocol/messages/quorum_election.hpp"

namespace ksim {

VoteRequest vote_request(const QuorumState& state, BrokerId voter, LogEnd log_end, Uuid directory);
BeginQuorumEpochRequest begin_epoch_request(const QuorumState& state, BrokerId voter);
EndQuorumEpochRequest end_epoch_request(const QuorumState& state);

VoteResponse answer_vote(QuorumState& state, const VoteRequest& request, LogEnd log_end, sim::Time now);
BeginQuorumEpochResponse answer_begin_epoch(QuorumState& state, const BeginQuorumEpochRequest& request,
                                            sim::Time now);
EndQuorumEpochResponse answer_end_epoch(QuorumState& state, const EndQuorumEpochRequest& request,
                                        sim::Time now);

}  // namespace ksim
