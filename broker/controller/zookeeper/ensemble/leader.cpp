#include "broker/controller/zookeeper/ensemble/leader.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "broker/events/zookeeper_events.hpp"

namespace ksim {
namespace {

sim::Time next_multiple(sim::Duration period, sim::Time after) {
  return sim::Time((after.time_since_epoch() / period + 1) * period);
}

}  // namespace

ZkLeader::ZkLeader(ZkServerState& state, ZkClientService& clients, std::int32_t epoch)
    : state_(state), clients_(clients), epoch_(epoch), changed_(state.process) {}

// Nothing of an earlier epoch counts as committed until the first transaction of this one is.
void ZkLeader::run() {
  sim::Process& process = state_.process;
  propose({.kind = ZkTransaction::Kind::begin_epoch});
  state_.spawn([self = shared_from_this()] { self->keep_logging(); });
  for (std::int32_t server = 0; server < state_.size(); ++server) invite(server);

  const sim::Time must_be_followed_by = process.now() + zk_sync_limit;
  while (!changed_.wait_until(next_multiple(zk_tick / 2, process.now()), [this] { return resigned_; })) {
    if (!has_majority() && (clients_.serving() || process.now() > must_be_followed_by)) return resign();
    expire_sessions();
    broadcast({});
  }
}

void ZkLeader::resign() {
  resigned_ = true;
  for (const auto& [server, link] : links_) link->socket.close();
  links_.clear();
  changed_.notify();
}

void ZkLeader::invite(std::int32_t server) {
  if (resigned_ || server == state_.self()) return;
  std::shared_ptr<Link>& slot = links_[server];
  // It may have asked before the invitation reached it.
  if (slot != nullptr && slot->logged == 0) return;
  if (slot != nullptr) slot->socket.close();
  slot = std::make_shared<Link>();
  slot->socket =
      state_.network.connect(state_.process, state_.options.ensemble[static_cast<std::size_t>(server)]);
  state_.process.spawn([self = shared_from_this(), link = slot] {
    self->listen_to(*link);
    std::erase_if(self->links_, [&](const auto& entry) { return entry.second == link; });
  });
}

void ZkLeader::listen_to(Link& link) {
  if (!link.socket.wait_open(state_.process.now() + zk_sync_limit)) return;
  link.sent_history = true;
  send_packet(link.socket,
              make_packet(ZkProposeRequest{epoch_, state_.history.transactions(), state_.applied}), 0);
  while (const sim::MessagePtr message = link.socket.receive(state_.process.now() + zk_sync_limit)) {
    if (resigned_) return;
    if (envelope_of(*message).api == ApiKey::zk_forward) {
      propose(body_of<ZkForwardRequest>(*message).transaction);
      continue;
    }
    const auto& ack = body_of<ZkProposeResponse>(*message);
    if (ack.accepted_epoch > epoch_) return resign();
    state_.sessions_heard.insert(ack.sessions_heard.begin(), ack.sessions_heard.end());
    link.logged = ack.logged;
    commit_what_is_logged();
  }
}

void ZkLeader::propose(ZkTransaction transaction) {
  if (resigned_) return;
  transaction.zxid = std::max(state_.history.last_zxid() + 1, Zxid(std::int64_t{epoch_} << 32));
  transaction.time_ns = state_.process.now().time_since_epoch().count();
  if (transaction.kind == ZkTransaction::Kind::open_session) {
    // With the time in it, so that an ensemble that has lost its history does not repeat an id.
    const std::int64_t millis = sim::to_millis(state_.process.now().time_since_epoch());
    transaction.session = ZkSessionId((millis << 20) + (transaction.zxid.value & 0xfffff));
  }
  broadcast({transaction});
  state_.history.append(std::move(transaction));
  changed_.notify();
}

void ZkLeader::broadcast(const std::vector<ZkTransaction>& transactions) {
  for (const auto& [server, link] : links_) {
    if (link->sent_history)
      send_packet(link->socket, make_packet(ZkProposeRequest{epoch_, transactions, state_.applied}), 0);
  }
}

void ZkLeader::keep_logging() {
  for (;;) {
    changed_.wait([this] { return resigned_ || logged_ < state_.history.size(); });
    const std::int64_t size = state_.history.size();
    if (!resigned_) state_.history.sync();
    if (resigned_) return;
    logged_ = size;
    commit_what_is_logged();
  }
}

void ZkLeader::commit_what_is_logged() {
  std::vector<std::int64_t> logged{logged_};
  for (const auto& [server, link] : links_) logged.push_back(link->logged);
  logged.resize(static_cast<std::size_t>(state_.size()));
  std::ranges::sort(logged, std::greater());
  const std::int64_t count = logged[static_cast<std::size_t>(state_.majority() - 1)];
  if (count <= state_.applied) return;

  if (ZkObserver* observer = state_.options.observer) {
    observer->on_commit(state_.process.host_id(),
                        std::span(state_.history.transactions()).first(static_cast<std::size_t>(count)));
  }
  const bool was_serving = clients_.serving();
  clients_.commit(count, [this](ZkTransaction transaction) { propose(std::move(transaction)); });
  broadcast({});
  if (was_serving) return;
  renew_sessions();
  state_.process.emit(ZkLeading{epoch_});
}

bool ZkLeader::has_majority() const {
  return 1 + std::ranges::count_if(links_, [](const auto& entry) { return entry.second->logged > 0; }) >=
         state_.majority();
}

// A new leader gives every session a whole timeout.
void ZkLeader::renew_sessions() {
  for (const auto& [id, session] : state_.tree.sessions()) last_heard_.try_emplace(id, state_.process.now());
}

// ZooKeeper rounds a session's expiry up to the next tick.
void ZkLeader::expire_sessions() {
  renew_sessions();
  const sim::Time now = state_.process.now();
  std::erase_if(last_heard_,
                [this](const auto& entry) { return !state_.tree.sessions().contains(entry.first); });
  for (auto& [id, heard] : last_heard_) {
    if (heard == sim::never) continue;
    // That was some time since the last look, half a tick ago.
    if (state_.sessions_heard.contains(id)) heard = now - zk_tick / 2;
    if (now < next_multiple(zk_tick, heard + sim::from_millis(state_.tree.sessions().at(id).timeout_ms)))
      continue;
    heard = sim::never;
    propose({.kind = ZkTransaction::Kind::expire_session, .session = id});
  }
  state_.sessions_heard.clear();
}

}  // namespace ksim
