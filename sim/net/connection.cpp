#include "sim/net/connection.hpp"

#include <algorithm>

namespace ksim::sim {

void Link::set(const LinkProperties& changed) {
  KSIM_ASSERT(changed.min_latency <= changed.max_latency);
  properties = changed;
  picoseconds_per_byte = changed.bits_per_second == 0 ? 0 : 8'000'000'000'000 / changed.bits_per_second;
}

inline Time Link::arrival(Time now, std::uint32_t bytes) {
  std::uint64_t picoseconds = 0;
  const bool endless = __builtin_mul_overflow(picoseconds_per_byte, std::uint64_t{bytes}, &picoseconds);
  busy_until = endless ? never : std::min(never, std::max(busy_until, now) + Duration(picoseconds / 1000));
  return busy_until + random.between(properties.min_latency, properties.max_latency);
}

Pipe::Pipe(Connection& connection, Link& link, Endpoint& receiver)
    : Task(nullptr),
      connection_(connection),
      simulation_(connection.network.simulation()),
      link_(link),
      receiver_(receiver) {}

void Pipe::push(MessagePtr message) {
  message->arrival_ = link_.arrival(simulation_.now(), message->size);
  const bool first = in_flight_.empty();
  in_flight_.push(std::move(message));
  if (first) schedule_front();
}

void Pipe::push_control(Message::Role role) {
  auto message = std::make_unique<Message>();
  message->role_ = role;
  message->cause_ = simulation_.cause();
  push(std::move(message));
}

// A message that drew a shorter latency than the one before it is overdue by then, and follows at once.
inline void Pipe::schedule_front() { simulation_.schedule(*this, in_flight_.front().arrival_); }

void Pipe::wake_if_stalled() {
  if (!stalled_ || link_.cut || !receiver_.host.powered()) return;
  stalled_ = false;
  simulation_.schedule(*this, link_.arrival(simulation_.now(), 0));
}

void Pipe::lose_unsent() {
  if (link_.cut || !receiver_.host.powered()) clear();
}

void Pipe::clear() {
  in_flight_.clear();
  stalled_ = false;
  cancel();
}

void Pipe::run() {
  if (link_.cut || !receiver_.host.powered() || connection_.network.holds(in_flight_.front())) [[unlikely]] {
    stalled_ = true;
    return;
  }
  MessagePtr message = in_flight_.pop();
  if (!in_flight_.empty()) schedule_front();
  simulation_.set_cause(message->cause_);

  if (receiver_.state == Socket::State::closed) [[unlikely]] {
    if (message->role_ != Message::Role::close) receiver_.shut(false);
    return;
  }
  switch (message->role_) {
    case Message::Role::data: {
      const MessageDelivered delivered{connection_.peer_of(receiver_).host.id(), message->type};
      receiver_.inbox.push(std::move(message));
      simulation_.emit(receiver_.host.id(), delivered);
      break;
    }
    case Message::Role::syn: answer_syn(); break;
    case Message::Role::syn_ack: receiver_.state = Socket::State::open; break;
    case Message::Role::close:
      receiver_.state = Socket::State::closed;
      receiver_.peer_told = true;
      break;
  }
  if (receiver_.activity.has_waiters()) {
    receiver_.activity.notify_one_next();
  } else if (receiver_.has_socket) {
    simulation_.run_now(receiver_);
  }
}

// The host answers, so a paused process still seems to accept connections.
void Pipe::answer_syn() {
  const Network::Listener* listener = connection_.network.listener(receiver_.host.id());
  if (listener == nullptr) {
    receiver_.shut(false);
    return;
  }
  receiver_.attach(*listener->process);
  receiver_.state = Socket::State::open;
  receiver_.awaiting_accept = receiver_.has_socket = true;
  receiver_.outgoing().push_control(Message::Role::syn_ack);
}

Endpoint::Endpoint(Connection& parent, Host& machine)
    : Task(nullptr), connection(parent), host(machine), activity(machine.simulation()) {}

void Endpoint::run() {
  if (awaiting_accept) [[unlikely]] {
    awaiting_accept = false;
    Socket socket(*this);
    if (const Network::Listener* listener = connection.network.listener(host.id())) {
      listener->accept(std::move(socket));
    }
    if (!has_socket || (inbox.empty() && state == Socket::State::open)) return;
  }
  if (on_activity) {
    on_activity();
  } else {
    activity.notify_one_next();
  }
}

void Endpoint::shut(bool silently) {
  state = Socket::State::closed;
  inbox.clear();
  if (silently) {
    outgoing().lose_unsent();
  } else if (!std::exchange(peer_told, true)) {
    outgoing().push_close();
  }
}

void Endpoint::release() {
  if (state != Socket::State::closed) shut(false);
  has_socket = false;
  cancel();
  activity.notify();
  connection.discard_if_unused();
}

Connection::Connection(Network& parent, std::uint64_t serial, Host& client_host, Host& server_host)
    : network(parent),
      id(serial),
      client(*this, client_host),
      server(*this, server_host),
      to_server(*this, parent.link_state(client_host.id(), server_host.id()), server),
      to_client(*this, parent.link_state(server_host.id(), client_host.id()), client) {}

void Connection::reset() {
  if (std::exchange(broken, true)) return;
  for (Pipe* pipe : {&to_server, &to_client}) {
    pipe->clear();
    pipe->push_close();
  }
}

void Connection::discard_if_unused() {
  if (client.has_socket || server.has_socket) return;
  to_server.clear();
  to_client.clear();
  network.discard(*this);
}

}  // namespace ksim::sim
