#include "broker/rpc/rpc_server.hpp"

namespace ksim {

ServerConnection::ServerConnection(RpcServer& server, sim::Socket socket)
    : server_(server),
      socket_(std::move(socket)),
      idle_timer_(server.process_, [this] { server_.check_idle(*this); }),
      last_active_(server.process_.now()) {}

void Responder::finish() {
  KSIM_ASSERT(connection_ != nullptr && connection_->busy_);
  ServerConnection& connection = *std::exchange(connection_, nullptr);
  connection.busy_ = false;
  // The caller may be in the middle of a change, so the next request must not run inside it.
  connection.server_.read(connection, false);
}

void Responder::close_connection() {
  connection_->socket_.close();
  finish();
}

RpcServer::RpcServer(sim::Process& process, sim::Network& network, const Options& options, Handler handler)
    : process_(process),
      network_(network),
      options_(options),
      handler_(std::move(handler)),
      sweeper_(process, [this] { forgotten_.clear(); }) {}

void RpcServer::start() {
  network_.listen(process_, [this](sim::Socket socket) { accept(std::move(socket)); });
}

void RpcServer::stop() {
  network_.stop_listening(process_);
  for (ServerConnection& connection : connections_) connection.socket_.close();
}

void RpcServer::accept(sim::Socket socket) {
  ServerConnection& connection = connections_.emplace_front(*this, std::move(socket));
  connection.position_ = connections_.begin();
  connection.socket_.on_activity([this, &connection] { read(connection, true); });
  connection.idle_timer_.arm_after(options_.max_idle);
}

void RpcServer::read(ServerConnection& connection, bool may_run_now) {
  if (connection.busy_) return;
  connection.last_active_ = process_.now();
  sim::MessagePtr request = connection.socket_.try_receive();
  if (request == nullptr) {
    if (connection.socket_.is_closed()) forget(connection);
    return;
  }
  connection.busy_ = true;
  queue_.push_back({&connection, std::move(request)});
  if (busy_threads_ == options_.handler_threads) return;
  ++busy_threads_;
  if (may_run_now) {
    process_.spawn_next([this] { work(); });
  } else {
    process_.spawn([this] { work(); });
  }
}

void RpcServer::work() {
  while (!queue_.empty()) {
    Queued next = std::move(queue_.front());
    queue_.pop_front();
    const Responder responder(*next.connection, envelope_of(*next.request).correlation_id);
    handler_(std::move(next.request), responder);
  }
  --busy_threads_;
}

void RpcServer::check_idle(ServerConnection& connection) {
  const sim::Time expiry = connection.last_active_ + options_.max_idle;
  if (expiry > process_.now()) {
    connection.idle_timer_.arm_at(expiry);
    return;
  }
  connection.socket_.close();
  read(connection, false);
}

// Freed later, because this is often reached from the connection's own timer.
void RpcServer::forget(ServerConnection& connection) {
  connection.socket_.close();
  connection.idle_timer_.cancel();
  forgotten_.splice(forgotten_.end(), connections_, connection.position_);
  sweeper_.arm_no_later_than(process_.now());
}

}  // namespace ksim
