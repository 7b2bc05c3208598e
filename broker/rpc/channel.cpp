#include "broker/rpc/channel.hpp"

#include <algorithm>

#include "broker/protocol/messages/api_versions.hpp"

namespace ksim {

Channel::Channel(sim::Process& process, sim::Network& network, sim::HostId peer,
                 const ChannelOptions& options)
    : process_(process),
      network_(network),
      peer_(peer),
      options_(options),
      connect_timeout_(options.connect_timeout),
      jitter_(process.random("channel/" + network.simulation().host(peer).name())) {}

bool Channel::reconnect() {
  socket_ = network_.connect(process_, peer_);
  const sim::Duration spread = connect_timeout_ / 5;
  const sim::Duration timeout = jitter_.between(connect_timeout_ - spread, connect_timeout_ + spread);
  if (!socket_.wait_open(process_.now() + std::min(timeout, options_.connect_timeout_max))) {
    socket_.close();
    connect_timeout_ = std::min(connect_timeout_ * 2, options_.connect_timeout_max);
    return false;
  }
  connect_timeout_ = options_.connect_timeout;
  if (!options_.discover_versions) return true;
  send_packet(socket_, make_packet<ApiVersionsRequest>(), ++correlation_id_);
  return await_reply() != nullptr && socket_.is_open();
}

[[gnu::flatten]] sim::MessagePtr Channel::await_reply() {
  sim::MessagePtr reply = socket_.receive(process_.now() + options_.request_timeout);
  if (reply == nullptr) {
    socket_.close();
  } else {
    KSIM_ASSERT(envelope_of(*reply).correlation_id == correlation_id_);
  }
  return reply;
}

}  // namespace ksim
