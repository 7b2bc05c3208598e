#pragma once

#include <cstdint>

#include "broker/rpc/envelope.hpp"
#include "sim/net/network.hpp"

namespace ksim {

struct ChannelOptions {
  sim::Duration request_timeout = std::chrono::seconds(30);
  /// Doubles after each failed attempt, up to the maximum, with Kafka's jitter.
  sim::Duration connect_timeout = std::chrono::seconds(10);
  sim::Duration connect_timeout_max = std::chrono::seconds(30);
  /// Begin each connection with ApiVersions.
  bool discover_versions = false;
};

/// One server's connection to another, used by one fiber at a time, with one request in flight.
class Channel {
 public:
  Channel(sim::Process& process, sim::Network& network, sim::HostId peer, const ChannelOptions& options);

  /// Blocks. Null if the connection was refused, broke or timed out; the next call then makes a new one,
  /// and it is for the caller to back off first.
  template <class Request>
  PacketPtr<typename Request::Response> call(PacketPtr<Request> request) {
    if (!connect()) return nullptr;
    send_packet(socket_, std::move(request), ++correlation_id_);
    return packet_cast<typename Request::Response>(await_reply());
  }

  /// Blocks until there is a connection, or the attempt has failed. call() does this itself.
  bool connect() { return socket_.is_open() || reconnect(); }
  /// From another fiber, this fails the call in progress.
  void close() { socket_.close(); }

 private:
  bool reconnect();
  sim::MessagePtr await_reply();

  sim::Process& process_;
  sim::Network& network_;
  sim::HostId peer_;
  ChannelOptions options_;
  sim::Duration connect_timeout_;
  sim::Random jitter_;
  sim::Socket socket_;
  std::int32_t correlation_id_ = 0;
};

}  // namespace ksim
