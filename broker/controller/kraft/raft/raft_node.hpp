#pragma once

#include <deque>
#include <optional>

#include "broker/controller/kraft/raft/fetch_service.hpp"
#include "broker/controller/kraft/raft/log_follower.hpp"
#include "broker/controller/kraft/raft/quorum_peers.hpp"
#include "sim/kernel/signal.hpp"

namespace ksim {

/// Neither call may block.
class RaftListener {
 public:
  /// The log's high watermark has been learnt or has moved. No other node knows of a leader's yet.
  virtual void on_commit() = 0;
  /// The node is about to take this role, and has stopped being the leader if it was.
  virtual void on_role(QuorumRole /*role*/) {}

 protected:
  ~RaftListener() = default;
};

/// A member of a KRaft quorum: a voter, or an observer if its id is not among the voters. Like Kafka's Raft
/// thread, its one fiber takes one message at a time, and answers none while it waits for the disk.
class RaftNode {
 public:
  /// All that it gets by reference must outlive it.
  RaftNode(sim::Network& network, MetadataLog& log, const BrokerConfig& config, BrokerId id,
           const Voters& voters, RaftListener& listener);

  /// Takes up the role that the disk records. The log must be open. BLOCKS.
  void recover(Uuid directory);
  /// BLOCKS until it has shut down.
  void run();
  /// A leader resigns, and a voter stays for up to 5 s to help elect another.
  void begin_shutdown();

  static bool serves(ApiKey api);
  void receive(sim::MessagePtr request, Responder responder);

  /// Invalid while it knows of none.
  BrokerId leader_id() const { return saved_.leader; }
  /// Null unless this node leads.
  QuorumLeader* leader() { return leader_ ? &*leader_ : nullptr; }
  bool has_caught_up() const { return follower_.has_caught_up(); }

 private:
  using Peer = QuorumPeers::Peer;

  struct Request {
    sim::MessagePtr message;
    Responder responder;
  };

  sim::Time now() const { return log_.process().now(); }
  LogEnd log_end() const { return {log_.last_epoch(), log_.log().end_offset()}; }
  bool is_shutting_down() const { return give_up_at_ != sim::never; }
  sim::Time time_out_at() const { return state_.deadline() + lateness_; }
  void poll();
  bool has_shut_down() const;
  void wake();
  void wait_until(sim::Time deadline);

  // raft_node.cpp: time and roles.
  void do_what_is_due();
  sim::Time next_deadline() const;
  void apply_role_changes() {
    if (state_.has_news()) change_roles();
  }
  void change_roles();

  // raft_exchanges.cpp: messages. Sending returns when to try again.
  sim::Time send_requests();
  sim::Time send_fetch();
  template <class MakeRequest>
  sim::Time send_if_ready(Peer& peer, const MakeRequest& make_request);
  void serve(const sim::Message& request, Responder responder);
  void take_outcome(Peer& peer);
  bool take_reply(Peer& peer, const sim::Message& reply);
  template <class Response>
  bool take_election_reply(Peer& peer, const Response& response);
  template <class Partition>
  bool take_fetched(const Partition& result);
  bool is_current(LeaderIdAndEpoch senders_view);
  sim::Time after_backoff() const;

  MetadataLog& log_;
  const BrokerConfig& config_;
  RaftListener& listener_;
  Uuid directory_;
  QuorumState state_;
  // Behind `state_` while the disk is being written.
  ElectionState saved_;
  QuorumLeader::Hooks hooks_;
  std::optional<QuorumLeader> leader_;
  LogFollower follower_;
  FetchService fetches_;
  QuorumPeers peers_;
  std::deque<Request> inbox_;

  sim::Random random_;
  sim::Duration lateness_{};
  sim::Time next_fetch_at_{};
  bool last_fetch_failed_ = false;
  sim::Time give_up_at_ = sim::never;
  sim::Timer timer_;
  sim::Signal woken_;
  bool has_work_ = false;
  bool has_outcomes_ = false;
};

}  // namespace ksim
