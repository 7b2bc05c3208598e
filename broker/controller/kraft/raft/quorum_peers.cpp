#include "broker/controller/kraft/raft/quorum_peers.hpp"

#include <algorithm>

namespace ksim {

QuorumPeers::QuorumPeers(sim::Process& process, sim::Network& network, BrokerId self, const Voters& voters,
                         const BrokerConfig& config, const std::function<void()>& on_outcome)
    : random_(process.random("quorum-peers")) {
  const VoterConnection::Options options{"raft", config.controller_quorum_request_timeout,
                                         std::chrono::milliseconds(500)};
  for (const Voter& voter : voters) {
    if (voter.id != self)
      peers_.push_back(std::make_unique<Peer>(process, network, voter, config, options, on_outcome));
  }
}

QuorumPeers::Peer& QuorumPeers::any(sim::Time now) {
  const std::size_t first = random_.below(peers_.size());
  for (std::size_t step = 0; step < peers_.size(); ++step) {
    Peer& peer = *peers_[(first + step) % peers_.size()];
    if (peer.ready_at() <= now) return peer;
  }
  return **std::ranges::min_element(peers_, {}, &Peer::ready_at);
}

void QuorumPeers::reset() {
  for (const auto& peer : peers_) {
    peer->abandon();
    peer->retry_at = {};
  }
}

}  // namespace ksim
