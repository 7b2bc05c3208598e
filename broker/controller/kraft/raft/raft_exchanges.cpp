// A Raft node's messages: what it asks in each role, how it answers, and what it makes of replies.

#include <algorithm>
#include <type_traits>
#include <utility>

#include "broker/controller/kraft/raft/election_messages.hpp"
#include "broker/controller/kraft/raft/raft_node.hpp"

namespace ksim {

bool RaftNode::serves(ApiKey api) {
  return api == ApiKey::fetch || api == ApiKey::fetch_snapshot || api == ApiKey::vote ||
         api == ApiKey::begin_quorum_epoch || api == ApiKey::end_quorum_epoch;
}

void RaftNode::receive(sim::MessagePtr request, Responder responder) {
  // An observer's fetch changes nothing, so an idle fiber need not wake for it.
  if (woken_.has_waiters() && envelope_of(*request).api == ApiKey::fetch) {
    const auto& fetch = body_of<FetchRequest>(*request);
    if (!contains(state_.voters(), fetch.replica_state.replica_id)) return fetches_.fetch(fetch, responder);
  }
  inbox_.push_back({std::move(request), responder});
  wake();
}

void RaftNode::serve(const sim::Message& request, Responder responder) {
  const auto reply = [&](auto response) {
    apply_role_changes();
    responder.reply(make_packet(std::move(response)));
  };
  switch (envelope_of(request).api) {
    case ApiKey::fetch: return fetches_.fetch(body_of<FetchRequest>(request), responder);
    case ApiKey::fetch_snapshot:
      return fetches_.fetch_snapshot(body_of<FetchSnapshotRequest>(request), responder);
    case ApiKey::begin_quorum_epoch:
      return reply(answer_begin_epoch(state_, body_of<BeginQuorumEpochRequest>(request), now()));
    case ApiKey::end_quorum_epoch:
      return reply(answer_end_epoch(state_, body_of<EndQuorumEpochRequest>(request), now()));
    default: break;
  }
  const auto& vote = body_of<VoteRequest>(request);
  const bool understood = config_.has.pre_vote || !vote.topics.at(0).partitions.at(0).pre_vote;
  reply(understood ? answer_vote(state_, vote, log_end(), now())
                   : VoteResponse{.error_code = ErrorCode::unsupported_version});
}

template <class MakeRequest>
sim::Time RaftNode::send_if_ready(Peer& peer, const MakeRequest& make_request) {
  if (peer.in_use()) return sim::never;
  if (peer.ready_at() > now()) return peer.ready_at();
  peer.send(make_packet(make_request()));
  return sim::never;
}

sim::Time RaftNode::send_requests() {
  const QuorumRole role = state_.role();
  if (role == QuorumRole::follower || role == QuorumRole::unattached) return send_fetch();
  const BrokerList uninformed = leader_ ? leader_->progress().take_uninformed(now()) : BrokerList();
  sim::Time retry_at = sim::never;
  for (const auto& each : peers_.all()) {
    Peer& peer = *each;
    const auto send = [&](const auto& make_request) {
      retry_at = std::min(retry_at, send_if_ready(peer, make_request));
    };
    if (contains(uninformed, peer.voter())) {
      send([&] { return begin_epoch_request(state_, peer.voter()); });
    } else if (state_.awaits_answer_from(peer.voter()) && role == QuorumRole::resigned) {
      send([&] { return end_epoch_request(state_); });
    } else if (state_.awaits_answer_from(peer.voter())) {
      send([&] { return vote_request(state_, peer.voter(), log_end(), directory_); });
    }
  }
  return retry_at;
}

// A fetch is also how a node finds the leader: any voter answers with the one that it knows. Before
// pre-vote, only observers looked for it in that way.
sim::Time RaftNode::send_fetch() {
  if (is_shutting_down() || peers_.any_in_use()) return sim::never;
  if (next_fetch_at_ > now()) return next_fetch_at_;
  Peer* peer = peers_.find(saved_.leader);
  if (config_.has.pre_vote || !state_.is_voter()) {
    const bool doubts_leader =
        last_fetch_failed_ || (!config_.has.pre_vote && state_.fetch_is_overdue(now()));
    if (peer == nullptr || peer->ready_at() > now() || doubts_leader) peer = &peers_.any(now());
  }
  if (peer == nullptr) return sim::never;
  if (peer->ready_at() > now()) return peer->ready_at();
  follower_.ask(*peer, directory_);
  return sim::never;
}

// Never at once, which would stop the simulation's clock.
sim::Time RaftNode::after_backoff() const {
  return now() +
         std::max<sim::Duration>(config_.controller_quorum_retry_backoff, std::chrono::milliseconds(1));
}

void RaftNode::take_outcome(Peer& peer) {
  const sim::MessagePtr reply = peer.take_reply();
  last_fetch_failed_ = reply == nullptr;
  const bool failed = reply == nullptr ? peer.reconnect_at() > now() : !take_reply(peer, *reply);
  if (failed) peer.retry_at = after_backoff();
  apply_role_changes();
}

/// Learns from the sender's view of the quorum. False if that is outdated, or has outdated the request.
bool RaftNode::is_current(LeaderIdAndEpoch senders_view) {
  const LeaderEpoch asked_in = state_.epoch();
  if (senders_view.leader_epoch >= asked_in) state_.hear_of(senders_view, now());
  return senders_view.leader_epoch == asked_in;
}

template <class Response>
bool RaftNode::take_election_reply(Peer& peer, const Response& response) {
  if (response.error_code == ErrorCode::unsupported_version) state_.skip_pre_vote(now());
  if (response.error_code != ErrorCode::none) return false;
  const typename Response::Partition& result = response.topics.at(0).partitions.at(0);
  if (!is_current({result.leader_id, result.leader_epoch}) || result.error_code != ErrorCode::none)
    return false;
  if constexpr (std::is_same_v<Response, VoteResponse>) {
    state_.count_vote(peer.voter(), result.vote_granted, now());
  } else if constexpr (std::is_same_v<Response, EndQuorumEpochResponse>) {
    state_.note_resignation_heard(peer.voter());
  } else if (leader_) {
    leader_->progress().note_informed(peer.voter());
  }
  return true;
}

// Kafka asks again at once after a voter says that it does not lead. The pause keeps a cluster without a
// leader cheap to simulate.
template <class Partition>
bool RaftNode::take_fetched(const Partition& result) {
  const sim::Time arrived = now();
  const ErrorCode error = result.error_code;
  if (!is_current(result.current_leader) || error == ErrorCode::not_leader_or_follower ||
      error == ErrorCode::unknown_leader_epoch) {
    next_fetch_at_ = after_backoff();
    return true;
  }
  if (error == ErrorCode::unknown_server_error) return false;
  apply_role_changes();
  state_.note_fetch(arrived);
  if (!follower_.take(result)) next_fetch_at_ = after_backoff();
  return true;
}

/// False if the voter should be left alone for a while.
bool RaftNode::take_reply(Peer& peer, const sim::Message& reply) {
  switch (envelope_of(reply).api) {
    case ApiKey::fetch: {
      const auto& response = body_of<FetchResponse>(reply);
      return response.error_code == ErrorCode::none &&
             take_fetched(response.responses.at(0).partitions.at(0));
    }
    case ApiKey::fetch_snapshot: {
      const auto& response = body_of<FetchSnapshotResponse>(reply);
      return response.error_code == ErrorCode::none && take_fetched(response.topics.at(0).partitions.at(0));
    }
    case ApiKey::vote: return take_election_reply(peer, body_of<VoteResponse>(reply));
    case ApiKey::begin_quorum_epoch:
      return take_election_reply(peer, body_of<BeginQuorumEpochResponse>(reply));
    default: return take_election_reply(peer, body_of<EndQuorumEpochResponse>(reply));
  }
}

}  // namespace ksim
