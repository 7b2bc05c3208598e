#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <vector>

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

  const std::vector<std::unique_ptr<Peer>>& all() const { return peers_; }
  /// Null if that is no other voter.
  Peer* find(BrokerId voter) const {
    return first([voter](const Peer& peer) { return peer.voter() == voter; });
  }
  /// Null if no request has an outcome.
  Peer* with_outcome() const {
    return first([](const Peer& peer) { return peer.has_outcome(); });
  }
  bool any_in_use() const {
    return first([](const Peer& peer) { return peer.in_use(); }) != nullptr;
  }
  /// Any of those that are ready; failing that, the one that will be first.
  Peer& any(sim::Time now);

  /// Forgets every request and back-off, as befits a new role.
  void reset();

 private:
  template <class Predicate>
  Peer* first(Predicate matches) const {
    for (const auto& peer : peers_) {
      if (matches(*peer)) return peer.get();
    }
    return nullptr;
  }

  std::vector<std::unique_ptr<Peer>> peers_;
  sim::Random random_;
};

}  // namespace ksim
