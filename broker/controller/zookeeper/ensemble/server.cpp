#include "broker/controller/zookeeper/ensemble/server.hpp"

#include <algorithm>
#include <memory>
#include <utility>

#include "broker/controller/zookeeper/ensemble/election.hpp"
#include "broker/controller/zookeeper/ensemble/leader.hpp"
#include "broker/events/zookeeper_events.hpp"

namespace ksim {
namespace {

constexpr sim::Duration first_campaign_delay = std::chrono::milliseconds(200);

/// Looks for a leader, leads or follows, and serves clients only in the last two.
class ZkServer {
 public:
  ZkServer(sim::Process& process, sim::Network& network, sim::Disk& disk, ZkServerOptions options)
      : state_{process, network, std::move(options), {process, disk}}, changed_(process) {
    state_.spawn([this] { run(); });
  }

 private:
  using SocketRef = std::shared_ptr<sim::Socket>;

  bool looking() const { return leading_ == nullptr && followed_ == nullptr; }

  void run() {
    state_.history.load();
    state_.network.listen(state_.process, [this](sim::Socket socket) {
      state_.spawn([this, accepted = std::make_shared<sim::Socket>(std::move(socket))] { greet(accepted); });
    });
    for (sim::Duration delay = first_campaign_delay;; delay = std::min(2 * delay, zk_tick)) {
      const auto epoch = looking() ? zk_campaign(state_, [this] { return looking(); }) : std::nullopt;
      if (epoch) lead(*epoch);
      if (epoch || !looking()) {
        changed_.wait([this] { return looking(); });
        delay = first_campaign_delay;
      }
      changed_.wait_until(state_.process.now() + delay);
    }
  }

  void lead(std::int32_t epoch) {
    const auto leader = leading_ = std::make_shared<ZkLeader>(state_, clients_, epoch);
    leader->run();
    if (leading_ == leader) end_role();
  }

  void end_role() {
    if (leading_ != nullptr) std::exchange(leading_, nullptr)->resign();
    if (followed_ != nullptr) std::exchange(followed_, nullptr)->close();
    const bool was_serving = clients_.serving();
    clients_.stop();
    changed_.notify();
    if (was_serving) state_.process.emit(ZkStoppedServing{});
  }

  // A connection's first message says what it is for.
  void greet(const SocketRef& socket) {
    sim::MessagePtr first = socket->receive();
    if (first == nullptr) return;
    switch (envelope_of(*first).api) {
      case ApiKey::zk_connect: return clients_.accept(std::move(*socket), body_of<ZkConnectRequest>(*first));
      case ApiKey::zk_vote:
        return vote(*socket, body_of<ZkVoteRequest>(*first), envelope_of(*first).correlation_id);
      case ApiKey::zk_propose: return follow(socket, packet_cast<ZkProposeRequest>(std::move(first)));
      default: return;
    }
  }

  void vote(sim::Socket& socket, const ZkVoteRequest& request, std::int32_t correlation_id) {
    send_packet(socket, make_packet(zk_vote(state_, request, looking())), correlation_id);
    if (leading_ != nullptr) leading_->invite(request.server);
    // The other waits for this one to stand.
    if (looking() && zk_outranks(state_, request.server, request.last_zxid)) changed_.notify();
  }

  void follow(const SocketRef& leader, PacketPtr<ZkProposeRequest> proposal) {
    ZkHistory& history = state_.history;
    if (proposal->body.epoch < history.accepted_epoch()) return acknowledge(*leader);
    // An invitation that a later one from the same leader has overtaken.
    if (proposal->body.transactions.back().zxid < history.last_zxid()) return;
    while (!looking()) end_role();
    followed_ = leader;
    history.replace(std::exchange(proposal->body.transactions, {}));
    while (proposal != nullptr && followed_ == leader) {
      for (ZkTransaction& transaction : proposal->body.transactions) history.append(std::move(transaction));
      history.sync();
      if (followed_ != leader) return;
      clients_.commit(proposal->body.committed, [leader](ZkTransaction transaction) {
        send_packet(*leader, make_packet(ZkForwardRequest{std::move(transaction)}), 0);
      });
      acknowledge(*leader);
      proposal = packet_cast<ZkProposeRequest>(leader->receive(state_.process.now() + zk_sync_limit));
    }
    if (followed_ == leader) end_role();
  }

  void acknowledge(sim::Socket& leader) {
    ZkProposeResponse ack{state_.history.accepted_epoch(), state_.history.size()};
    for (const ZkSessionId session : std::exchange(state_.sessions_heard, {}))
      ack.sessions_heard.push_back(session);
    send_packet(leader, make_packet(std::move(ack)), 0);
  }

  ZkServerState state_;
  ZkClientService clients_{state_};
  sim::Signal changed_;
  std::shared_ptr<ZkLeader> leading_;
  SocketRef followed_;
};

}  // namespace

void start_zookeeper(sim::Process& process, sim::Network& network, sim::Disk& disk, ZkServerOptions options) {
  process.make<ZkServer>(process, network, disk, std::move(options));
}

}  // namespace ksim
