#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <utility>

#include "broker/controller/kraft/voter.hpp"
#include "broker/releases/settings.hpp"
#include "broker/rpc/envelope.hpp"
#include "sim/net/network.hpp"

namespace ksim {

/// A connection to one voter, with one request in flight. Nothing here blocks, and a request times out by
/// itself while the attempt to connect goes on, so a silent voter never keeps its caller from the others.
class VoterConnection {
 public:
  struct Options {
    /// Names its random stream.
    std::string_view purpose;
    sim::Duration request_timeout;
    /// The pause after a disconnect doubles from 50 ms up to this.
    sim::Duration max_reconnect_backoff;
  };

  /// `on_outcome` is called, outside any fiber, when has_outcome() becomes true. `config` must outlive this.
  VoterConnection(sim::Process& process, sim::Network& network, Voter voter, const BrokerConfig& config,
                  const Options& options, std::function<void()> on_outcome);

  BrokerId voter() const { return voter_.id; }
  /// Send nothing before this.
  sim::Time reconnect_at() const { return reconnect_at_; }
  /// From send() until take_reply().
  bool in_use() const { return status_ != Status::idle; }
  bool has_outcome() const { return status_ == Status::over; }

  /// Abandons the previous request. If that is on the wire, this one waits for its reply.
  template <class Request>
  void send(PacketPtr<Request> request) {
    submit(std::move(request), [](sim::Socket& socket, sim::MessagePtr message, std::int32_t id) {
      send_packet(socket, packet_cast<Request>(std::move(message)), id);
    });
  }
  /// Null if the connection was refused or broke, or the request timed out.
  sim::MessagePtr take_reply();
  /// The request still goes out, but its outcome is dropped.
  void abandon();
  /// Fails the request, without calling `on_outcome`.
  void disconnect();

 private:
  enum class Status : std::uint8_t { idle, waiting, over };
  enum class Wire : std::uint8_t { closed, connecting, free, busy };
  using Transmit = void (*)(sim::Socket&, sim::MessagePtr, std::int32_t);

  bool is_waiting() const { return status_ == Status::waiting; }
  void submit(sim::MessagePtr request, Transmit transmit);
  void connect();
  void occupy_wire(Wire state, sim::Duration timeout);
  void transmit_if_free();
  void read_socket();
  void expire();
  void report_outcome_of(void (VoterConnection::*step)());
  sim::Duration with_jitter(sim::Duration delay, sim::Duration max);

  sim::Process& process_;
  sim::Network& network_;
  Voter voter_;
  const BrokerConfig& config_;
  Options options_;
  std::function<void()> on_outcome_;
  sim::Random jitter_;
  sim::Socket socket_;
  // Often early, since it is left alone when a reply comes.
  sim::Timer timer_;

  Status status_ = Status::idle;
  sim::MessagePtr reply_;
  sim::MessagePtr unsent_;
  Transmit transmit_ = nullptr;
  sim::Time unsent_deadline_;

  Wire wire_ = Wire::closed;
  sim::Time wire_deadline_;
  std::int32_t correlation_id_ = 0;
  sim::Duration connect_timeout_;
  sim::Duration reconnect_backoff_;
  sim::Time reconnect_at_{};
};

}  // namespace ksim
