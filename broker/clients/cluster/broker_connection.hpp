#pragma once

#include <cstdint>

#include "broker/protocol/errors.hpp"
#include "broker/protocol/ids.hpp"
#include "broker/releases/settings.hpp"
#include "broker/rpc/envelope.hpp"
#include "sim/kernel/small_vector.hpp"
#include "sim/kernel/timer.hpp"
#include "sim/net/network.hpp"

namespace ksim {

class BrokerConnection;

/// A response, or else why there is none: REQUEST_TIMED_OUT or NETWORK_EXCEPTION.
struct Reply {
  sim::MessagePtr message;
  ErrorCode error = ErrorCode::none;
};

/// Hears once about each request sent in its name, in order per connection. Must not block.
class ReplyHandler {
 public:
  virtual void on_reply(BrokerConnection& from, Reply reply) = 0;

 protected:
  ~ReplyHandler() = default;
};

class ConnectionObserver {
 public:
  /// A connection or an attempt at one ended, and its requests have been failed.
  virtual void on_disconnect() = 0;
  /// After replies have been handled, or a connection's state has changed.
  virtual void on_activity() = 0;

 protected:
  ~ConnectionObserver() = default;
};

/// What a client's connections share.
struct ConnectionContext {
  sim::Process& process;
  sim::Network& network;
  ClientConfig config;
  std::size_t max_in_flight = 1;
  ConnectionObserver& observer;
  sim::Random random;
  /// How late a request's timeout may be noticed, as a reply that arrives meanwhile is still taken.
  sim::Duration oversleep{};
};

/// A client's link to one broker over its whole life: connecting, the ApiVersions handshake, pipelined
/// requests, timeouts, closing when idle, and the backoff before the next attempt.
class BrokerConnection final : private ReplyHandler {
 public:
  /// Bootstrap addresses have negative ids, as in Java, and so connections of their own.
  BrokerConnection(ConnectionContext& context, std::size_t slot, BrokerId id, sim::HostId host);

  /// Dense among the client's connections, for indexing per-broker state.
  std::size_t slot() const { return slot_; }
  BrokerId id() const { return id_; }

  bool ready() const { return state_ == State::ready; }
  bool disconnected() const { return state_ == State::disconnected; }
  bool can_send() const { return ready() && in_flight_.size() < context_.max_in_flight; }
  bool can_connect() const { return disconnected() && context_.process.now() >= reconnect_at_; }
  std::size_t in_flight() const { return in_flight_.size(); }
  /// When the last attempt began or ended.
  sim::Time last_attempt() const { return last_attempt_; }

  /// Whether a request can go now. If not, it connects if it may.
  bool prepare() {
    if (can_connect()) connect();
    return can_send();
  }
  /// When to call prepare() again, unless the observer hears of activity first.
  sim::Time retry_time() const { return disconnected() ? reconnect_at_ : sim::never; }

  /// Only when can_send(). No reply within `timeout` ends the connection.
  template <class Request>
  void send(PacketPtr<Request> request, ReplyHandler& handler, sim::Duration timeout) {
    const sim::Time deadline = context_.process.now() + timeout;
    in_flight_.push_back({&handler, deadline});
    timer_.arm_no_later_than(deadline);
    send_one_way(std::move(request));
  }
  template <class Request>
  void send(PacketPtr<Request> request, ReplyHandler& handler) {
    send(std::move(request), handler, context_.config.request_timeout);
  }
  template <class Request>
  void send_one_way(PacketPtr<Request> request) {
    last_active_ = context_.process.now();
    send_packet(socket_, std::move(request), static_cast<std::int32_t>(correlation_id_++ & 0x7fffffff));
  }

  /// Ends the connection, if there is one, and fails its requests with `error`.
  void disconnect(ErrorCode error = ErrorCode::network_exception);
  /// For good, and tells nobody.
  void close();

 private:
  enum class State : std::uint8_t { disconnected, connecting, checking_versions, ready };

  struct InFlight {
    ReplyHandler* handler = nullptr;
    sim::Time deadline;
    bool overslept = false;
  };

  void connect();
  void on_socket_activity();
  void begin_handshake();
  void on_reply(BrokerConnection& from, Reply reply) override;
  void on_timer();

  ConnectionContext& context_;
  std::size_t slot_;
  BrokerId id_;
  sim::HostId host_;
  State state_ = State::disconnected;
  sim::Socket socket_;
  sim::SmallVector<InFlight, 5> in_flight_;
  /// Armed no later than any deadline, and not moved when one goes away, so a request costs no timer.
  sim::Timer timer_;
  sim::Time last_attempt_ = sim::Time::min();
  sim::Time last_active_;
  sim::Time reconnect_at_ = sim::Time::min();
  std::int64_t failures_ = 0;
  std::int64_t failed_setups_ = 0;
  std::uint32_t correlation_id_ = 0;
};

}  // namespace ksim
