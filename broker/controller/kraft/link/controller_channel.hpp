#pragma once

#include <deque>
#include <string_view>

#include "broker/controller/kraft/link/link_context.hpp"
#include "broker/controller/kraft/raft/raft_node.hpp"
#include "broker/controller/refusals.hpp"

namespace ksim {

/// One of a broker's ways to the active controller, for one fiber at a time. It keeps to a voter until that
/// fails or says NOT_CONTROLLER, and right then asks the broker's copy of the quorum who leads, which may be
/// long before the next request. It sends a request again until that is `patience` old.
class ControllerChannel {
 public:
  ControllerChannel(const LinkContext& context, const RaftNode& quorum, std::string_view purpose,
                    sim::Duration patience);

  /// BLOCKS. Null if it gave up or was stopped.
  template <class Request>
  PacketPtr<typename Request::Response> call(const Request& request, sim::Time created) {
    while (find_controller(created + patience_)) {
      controller_->send(make_packet(request));
      auto response = packet_cast<typename Request::Response>(await_reply());
      if (response != nullptr && error_of(response->body) != ErrorCode::not_controller) return response;
      if (response != nullptr) controller_->disconnect();
      look_up_controller();
    }
    return nullptr;
  }

  /// Fails the call in progress and all later ones.
  void stop();

 private:
  void look_up_controller();
  bool find_controller(sim::Time deadline);
  sim::MessagePtr await_reply();

  sim::Process& process_;
  const RaftNode& quorum_;
  sim::Duration patience_;
  sim::Signal news_;
  std::deque<VoterConnection> voters_;
  sim::Timer look_again_;
  VoterConnection* controller_ = nullptr;
  bool stopped_ = false;
};

}  // namespace ksim
