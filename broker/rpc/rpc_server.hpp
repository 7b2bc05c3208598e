#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <list>

#include "broker/rpc/envelope.hpp"
#include "sim/net/network.hpp"

namespace ksim {

class RpcServer;

/// A server's side of one connection.
class ServerConnection {
 public:
  ServerConnection(RpcServer& server, sim::Socket socket);

 private:
  friend class Responder;
  friend class RpcServer;

  RpcServer& server_;
  sim::Socket socket_;
  sim::Timer idle_timer_;
  sim::Time last_active_;
  std::list<ServerConnection>::iterator position_;
  // As in Kafka, the next request is not read until this one has been answered.
  bool busy_ = false;
};

/// The duty to answer one request. It can be kept for later, and used outside a fiber. Until one of its
/// three calls is made, the connection's later requests wait.
class Responder {
 public:
  Responder() = default;
  Responder(ServerConnection& connection, std::int32_t correlation_id)
      : connection_(&connection), correlation_id_(correlation_id) {}

  sim::HostId peer() const { return connection_->socket_.peer(); }

  template <class Body>
  void reply(PacketPtr<Body> response) {
    KSIM_ASSERT(connection_ != nullptr);
    send_packet(connection_->socket_, std::move(response), correlation_id_);
    finish();
  }
  /// Without a response.
  void finish();
  void close_connection();

 private:
  ServerConnection* connection_ = nullptr;
  std::int32_t correlation_id_ = 0;
};

/// Accepts connections and hands their requests to a bounded set of fibers, as Kafka's request handler
/// threads. ApiVersions is a request like any other.
class RpcServer {
 public:
  struct Options {
    std::int32_t handler_threads = 8;
    sim::Duration max_idle = std::chrono::minutes(10);
  };
  /// Runs in a fiber and may block, which occupies a handler thread.
  using Handler = std::function<void(sim::MessagePtr request, Responder responder)>;

  RpcServer(sim::Process& process, sim::Network& network, const Options& options, Handler handler);

  /// Until start(), connections are refused.
  void start();
  /// Refuses new connections and closes the others. Later replies go nowhere.
  void stop();

 private:
  friend class Responder;
  friend class ServerConnection;

  struct Queued {
    ServerConnection* connection = nullptr;
    sim::MessagePtr request;
  };

  void accept(sim::Socket socket);
  void read(ServerConnection& connection, bool may_run_now);
  void work();
  void check_idle(ServerConnection& connection);
  void forget(ServerConnection& connection);

  sim::Process& process_;
  sim::Network& network_;
  Options options_;
  Handler handler_;
  std::list<ServerConnection> connections_;
  std::list<ServerConnection> forgotten_;
  sim::Timer sweeper_;
  std::deque<Queued> queue_;
  std::int32_t busy_threads_ = 0;
};

}  // namespace ksim
