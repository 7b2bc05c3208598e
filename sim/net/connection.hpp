#pragma once

// Private to the network.

#include <cstdint>
#include <functional>

#include "sim/kernel/signal.hpp"
#include "sim/net/network.hpp"

namespace ksim::sim {

struct Link {
  Link(Random stream, const LinkProperties& initial) : random(stream) { set(initial); }

  void set(const LinkProperties& changed);
  /// When a message of this size, sent now, reaches the other side.
  Time arrival(Time now, std::uint32_t bytes);

  Random random;
  LinkProperties properties;
  std::uint64_t picoseconds_per_byte = 0;
  Time busy_until{};
  bool cut = false;
};

/// One direction of a connection: the messages in flight, and the task that delivers the first.
class Pipe final : public Task {
 public:
  Pipe(Connection& connection, Link& link, Endpoint& receiver);

  void push(MessagePtr message);
  void push_syn() { push_control(Message::Role::syn); }
  void push_close() { push_control(Message::Role::close); }
  void wake_if_stalled();
  /// What a cut keeps waiting is still in the sender's memory, and goes with its power.
  void lose_unsent();
  void clear();

 private:
  void run() override;
  void push_control(Message::Role role);
  void schedule_front();
  void answer_syn();

  Connection& connection_;
  Simulation& simulation_;
  Link& link_;
  Endpoint& receiver_;
  MessageQueue in_flight_;
  bool stalled_ = false;
};

/// One end of a connection. As a task, it tells its process that something happened.
class Endpoint final : public Task {
 public:
  Endpoint(Connection& parent, Host& machine);

  Pipe& outgoing();

  void attach(Process& process) { set_owner(&process); }
  /// Stops receiving. With `silently` the peer is not told, until it sends something.
  void shut(bool silently);
  /// The Socket is gone.
  void release();

  Connection& connection;
  Host& host;
  Socket::State state = Socket::State::connecting;
  MessageQueue inbox;
  std::function<void()> on_activity;
  Signal activity;
  bool awaiting_accept = false;
  bool has_socket = false;
  bool peer_told = false;

 private:
  void run() override;
};

class Connection {
 public:
  Connection(Network& parent, std::uint64_t serial, Host& client_host, Host& server_host);

  Endpoint& peer_of(const Endpoint& endpoint) { return &endpoint == &client ? server : client; }
  /// Loses what is in flight, and closes both ends as soon as they can hear of it.
  void reset();
  void discard_if_unused();

  Network& network;
  std::uint64_t id;
  Endpoint client;
  Endpoint server;
  Pipe to_server;
  Pipe to_client;
  bool broken = false;
};

inline Pipe& Endpoint::outgoing() {
  return this == &connection.client ? connection.to_server : connection.to_client;
}

}  // namespace ksim::sim
