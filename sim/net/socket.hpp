#pragma once

#include <cstdint>
#include <functional>
#include <utility>

#include "sim/net/message.hpp"

namespace ksim::sim {

class Endpoint;

/// One end of a connection that behaves as TCP: ordered, never duplicating, silent when cut, and closed
/// when the peer's process dies. Destroying the socket closes it.
class Socket {
 public:
  enum class State : std::uint8_t { connecting, open, closed };

  /// A closed socket.
  Socket() = default;
  explicit Socket(Endpoint& endpoint) : endpoint_(&endpoint) {}
  Socket(Socket&& other) noexcept : endpoint_(std::exchange(other.endpoint_, nullptr)) {}
  Socket& operator=(Socket other) noexcept {
    std::swap(endpoint_, other.endpoint_);
    return *this;
  }
  ~Socket() { close(); }

  /// Messages that came before the peer closed can still be received.
  State state() const;
  bool is_open() const { return state() == State::open; }
  bool is_closed() const { return state() == State::closed; }
  HostId peer() const;

  /// Never blocks. Not while connecting; on a closed socket the message is lost.
  void send(MessagePtr message);
  /// Null if nothing has arrived.
  MessagePtr try_receive();

  /// Called, outside any fiber, after a message arrives or the state changes. It may close the socket.
  /// A socket with a callback is not for the blocking calls below.
  void on_activity(std::function<void()> callback);

  /// Blocks while connecting. False if refused, or still connecting at the deadline.
  bool wait_open(Time deadline = never);
  /// Blocks. Null if the connection closed or the deadline came first.
  MessagePtr receive(Time deadline = never);

  /// What was sent still arrives, and then the peer learns of the close. A blocked fiber wakes.
  void close() noexcept;

 private:
  Endpoint* endpoint_ = nullptr;
};

}  // namespace ksim::sim
