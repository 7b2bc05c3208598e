#include "broker/controller/zookeeper/ensemble/client_service.hpp"

#include <algorithm>
#include <optional>

namespace ksim {
namespace {

using Transaction = ZkTransaction::Kind;

void notify(sim::Socket& socket, ZkChange change, const std::string& path) {
  send_packet(socket, make_packet(ZkWatchRequest{change, path}), 0);
}

// A node that came and went meanwhile goes unnoticed, as in ZooKeeper.
std::optional<ZkChange> missed_change(const ZkTree& tree, const ZkQuery& watch, Zxid last_seen) {
  const ZkTree::Node* node = tree.find(watch.path);
  if (watch.look == ZkLook::exists) return node != nullptr ? std::optional(ZkChange::created) : std::nullopt;
  if (node == nullptr) return ZkChange::deleted;
  if (watch.look == ZkLook::data && node->modified > last_seen) return ZkChange::data;
  if (watch.look == ZkLook::children && node->children_modified > last_seen) return ZkChange::children;
  return std::nullopt;
}

}  // namespace

void ZkClientService::commit(std::int64_t count, Submit submit) {
  if (count > 0) submit_ = std::move(submit);
  while (state_.applied < count) {
    // A copy, since answering one request may log the next.
    const ZkTransaction transaction =
        state_.history.transactions()[static_cast<std::size_t>(state_.applied++)];
    publish(transaction, state_.tree.apply(transaction));
  }
}

void ZkClientService::stop() {
  submit_ = nullptr;
  connections_.clear();
  state_.tree = {};
  state_.applied = 0;
}

void ZkClientService::accept(sim::Socket socket, const ZkConnectRequest& request) {
  // A client must never see time run backwards, so it has to try another server.
  if (!serving() || request.last_seen > state_.tree.last_zxid()) return;
  // Unlike any of an earlier process, whose transactions may still commit.
  const std::int64_t ticket = (std::int64_t{state_.process.incarnation()} << 32) + ++accepted_;
  Connection& connection = connections_[ticket] = {std::move(socket), request};
  connection.socket.on_activity([this, ticket] { read(ticket); });
  const sim::Duration timeout = std::clamp(sim::from_millis(request.timeout_ms), 2 * zk_tick, 20 * zk_tick);
  if (request.session.valid()) state_.sessions_heard.insert(request.session);
  submit(ticket, connection,
         {.kind = request.session.valid() ? Transaction::resume_session : Transaction::open_session,
          .session = request.session,
          .timeout_ms = static_cast<std::int32_t>(sim::to_millis(timeout))});
}

void ZkClientService::read(std::int64_t ticket) {
  Connection& connection = connections_.at(ticket);
  if (connection.session.valid() && connection.socket.is_open())
    state_.sessions_heard.insert(connection.session);
  while (!connection.waiting) {
    const sim::MessagePtr request = connection.socket.try_receive();
    if (request == nullptr) break;
    connection.correlation_id = envelope_of(*request).correlation_id;
    ZkTransaction transaction{.session = connection.session, .attachment = connection.attachment};
    switch (envelope_of(*request).api) {
      case ApiKey::zk_read: answer(connection, body_of<ZkReadRequest>(*request)); continue;
      case ApiKey::zk_write: transaction.writes = body_of<ZkWriteRequest>(*request).writes; break;
      case ApiKey::zk_close: transaction.kind = Transaction::close_session; break;
      default:
        send_packet(connection.socket, make_packet(ZkPingResponse{state_.tree.last_zxid()}),
                    connection.correlation_id);
        continue;
    }
    submit(ticket, connection, std::move(transaction));
  }
  if (connection.socket.is_closed()) connections_.erase(ticket);
}

void ZkClientService::answer(Connection& connection, const ZkReadRequest& request) const {
  auto response = make_packet(ZkReadResponse{state_.tree.last_zxid()});
  for (const ZkQuery& query : request.queries) {
    const ZkAnswer& found = response->body.answers.emplace_back(state_.tree.answer(query));
    if (query.watch && (found.code == ZkCode::ok || query.look == ZkLook::exists)) {
      connection.watches.emplace(query.path, query.look == ZkLook::children);
    }
  }
  send_packet(connection.socket, std::move(response), connection.correlation_id);
}

void ZkClientService::submit(std::int64_t ticket, Connection& connection, ZkTransaction transaction) {
  connection.waiting = true;
  transaction.origin = state_.self();
  transaction.ticket = ticket;
  submit_(std::move(transaction));
}

// A client hears of a change by its watch before it can see the change in any reply.
void ZkClientService::publish(const ZkTransaction& transaction, ZkTree::Effect effect) {
  for (auto& [ticket, connection] : connections_) {
    for (const auto& [change, path] : effect.changes) {
      std::size_t fired = connection.watches.erase({path, change == ZkChange::children});
      if (change == ZkChange::deleted) fired += connection.watches.erase({path, true});
      if (fired > 0) notify(connection.socket, change, path);
    }
  }
  if (effect.accepted && transaction.kind != Transaction::write && transaction.session.valid()) {
    std::erase_if(connections_,
                  [&](const auto& entry) { return entry.second.session == transaction.session; });
  }

  const auto asker = connections_.find(transaction.ticket);
  if (transaction.origin != state_.self() || asker == connections_.end()) return;
  Connection& connection = asker->second;
  if (!effect.accepted) {
    if (!connection.session.valid()) send_packet(connection.socket, make_packet<ZkConnectResponse>(), 0);
    connections_.erase(asker);
    return;
  }
  if (connection.session.valid()) {
    send_packet(connection.socket, make_packet(ZkWriteResponse{transaction.zxid, std::move(effect.outcomes)}),
                connection.correlation_id);
  } else {
    welcome(connection, transaction);
  }
  connection.waiting = false;
  read(transaction.ticket);
}

void ZkClientService::welcome(Connection& connection, const ZkTransaction& transaction) {
  connection.session = transaction.session;
  connection.attachment = transaction.zxid;
  send_packet(connection.socket, make_packet(ZkConnectResponse{transaction.session, transaction.timeout_ms}),
              0);
  for (const ZkQuery& watch : connection.greeting.watches) {
    if (const auto change = missed_change(state_.tree, watch, connection.greeting.last_seen)) {
      notify(connection.socket, *change, watch.path);
    } else {
      connection.watches.emplace(watch.path, watch.look == ZkLook::children);
    }
  }
}

}  // namespace ksim
