#include "broker/controller/kraft/raft/quorum_peers.hpp"

#include <algorithm>

namespace ksim {

QuorumPeers::QuorumPeers(sim::Process& process, sim::Network& network, BrokerId self, const Voters& voters,
                         const BrokerConfig& config, const std::function<void()>& on_outcome)
    : random_(process.random("quorum-peers")) {
  const VoterConnection::Options options{"raft", config.controller_quorum_request_timeout,
                                         std::chrono::milliseconds(500)};
  for (const Voter& voter : voters) {
    if (voter.id != self) peers_.emplace_back(process, network, voter, config, options, on_outcome);
  }
}

QuorumPeers::Peer* QuorumPeers::find(BrokerId voter) {
  const auto found = std::ranges::find(peers_, voter, &Peer::voter);
  return found == peers_.end() ? nullptr : &*found;
}

QuorumPeers::Peer* QuorumPeers::with_outcome() {
  const auto found = std::ranges::find_if(peers_, &Peer::has_outcome);
  return found == peers_.end() ? nullptr : &*found;
}

bool QuorumPeers::any_in_use() const {
  return std::ranges::any_of(peers_,
                             [](const Peer& peer) { return peer.is_waiting() || peer.has_outcome(); });
}

QuorumPeers::Peer& QuorumPeers::any(sim::Time now) {
  const std::size_t first = random_.below(peers_.size());
  for (std::size_t step = 0; step < peers_.size(); ++step) {
    Peer& peer = peers_[(first + step) % peers_.size()];
    if (peer.ready_at() <= now) return peer;
  }
  return *std::ranges::min_element(peers_, {}, &Peer::ready_at);
}

void QuorumPeers::reset() {
  for (Peer& peer : peers_) {
    peer.abandon();
    peer.retry_at = {};
  }
}

}  // namespace ksim
