#pragma once

#include "broker/controller/kraft/link/metadata_fetcher.hpp"
#include "broker/protocol/messages/alter_partition.hpp"
#include "broker/rpc/channel.hpp"

namespace ksim {

/// One of a broker's connections to the controller, for one fiber at a time. It sends a request again after
/// each disconnect, until the request is `patience` old.
class ControllerChannel {
 public:
  ControllerChannel(const LinkContext& context, const MetadataFetcher& quorum, sim::Duration patience);

  /// BLOCKS. Null if it gave up or was stopped.
  template <class Request>
  PacketPtr<typename Request::Response> call(const Request& request, sim::Time created) {
    while (connect(created + patience_)) {
      auto response = channel_.call(make_packet(request));
      if (response != nullptr && !denies_being_controller(response->body)) return response;
      disconnect();
    }
    return nullptr;
  }

  /// When the last failed call() gave up. Kafka does so without waiting for a connection attempt to end, so
  /// this can be before the call returned.
  sim::Time gave_up_at() const { return gave_up_at_; }
  /// Fails the call in progress and all later ones.
  void stop();

 private:
  static bool denies_being_controller(const AlterPartitionResponse& response);
  static bool denies_being_controller(const auto& /*response*/) { return false; }

  bool connect(sim::Time deadline);
  void disconnect();

  sim::Process& process_;
  const MetadataFetcher& quorum_;
  sim::Duration patience_;
  Channel channel_;
  sim::Time reconnect_at_;
  sim::Time gave_up_at_;
  bool stopped_ = false;
};

}  // namespace ksim
