#pragma once

#include <memory>

#include "broker/controller/zookeeper/broker_context.hpp"
#include "broker/rpc/channel.hpp"

namespace ksim {

/// A connection to the controller, for one fiber at a time. Unless told, it takes that to be whichever broker
/// the last UpdateMetadata came from.
class ControllerLine {
 public:
  explicit ControllerLine(ZkBrokerContext& self) : self_(self) {}

  /// One attempt. BLOCKS. Null if no controller is known, or it did not answer.
  template <class Request>
  PacketPtr<typename Request::Response> call(Request request) {
    return call(self_.controller, std::move(request));
  }
  template <class Request>
  PacketPtr<typename Request::Response> call(BrokerId controller, Request request) {
    return aim(controller) ? channel_->call(make_packet(std::move(request))) : nullptr;
  }

 private:
  bool aim(BrokerId id) {
    const BrokerImage* controller = self_.image.broker(id);
    if (controller == nullptr) return false;
    if (std::exchange(aimed_at_, controller->id) == controller->id) return true;
    const BrokerConfig& config = self_.config;
    channel_ = std::make_unique<Channel>(
        self_.process, self_.network, self_.process.simulation().find_host(controller->host)->id(),
        ChannelOptions{config.controller_socket_timeout, config.socket_connection_setup_timeout,
                       config.socket_connection_setup_timeout_max});
    return true;
  }

  ZkBrokerContext& self_;
  BrokerId aimed_at_;
  std::unique_ptr<Channel> channel_;
};

}  // namespace ksim
