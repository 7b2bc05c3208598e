#pragma once

#include <deque>
#include <functional>

#include "broker/controller/kraft/voter_connection.hpp"

namespace ksim {

/// A node's connections to the voters other than itself, and when each may be used.
class QuorumPeers {
 public:
  struct Peer : VoterConnection {
    using VoterConnection::VoterConnection;

    sim::Time ready_at() const { return std::max(retry_at, reconnect_at()); }

    sim::Time retry_at{};
  };

  /// `on_outcome` is called when a request has been answered or has failed.
  QuorumPeers(sim::Process& process, sim::Network& network, BrokerId self, const Voters& voters,
              const BrokerConfig& config, const std::function<void()>& on_outcome);

  std::deque<Peer>& all() { return peers_; }
  /// Null if that is no other voter.
  Peer* find(BrokerId voter);
  /// Null if no request has an outcome.
  Peer* with_outcome();
  bool any_in_use() const;
  /// Any of those that are ready; failing that, the one that will be first.
  Peer& any(sim::Time now);

  /// Forgets every request and back-off, as befits a new role.
  void reset();

 private:
  std::deque<Peer> peers_;
  sim::Random random_;
};

}  // namespace ksim
