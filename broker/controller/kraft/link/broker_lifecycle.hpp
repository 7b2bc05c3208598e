#pragma once

#include <optional>
#include <string>

#include "broker/controller/kraft/link/controller_channel.hpp"
#include "broker/protocol/messages/broker_heartbeat.hpp"
#include "sim/kernel/signal.hpp"
#include "sim/kernel/timer.hpp"

namespace ksim {

/// Registers a broker and sends its heartbeats. Once running, it takes no notice of being fenced: a broker
/// learns that it has lost a role only from the metadata log.
class BrokerLifecycle {
 public:
  /// In the order in which a broker passes through them.
  enum class State { starting, recovering, running, handing_over, stopped };

  /// `changed` is notified of each change of state.
  BrokerLifecycle(const LinkContext& context, const RaftNode& quorum, std::string rack, sim::Signal& changed);

  /// Returns once stopped. BLOCKS.
  void run(BrokerEpoch previous_epoch);

  State state() const { return state_; }
  BrokerEpoch epoch() const { return epoch_; }

  void set_applied_offset(Offset offset) { applied_offset_ = offset; }
  void ready_to_unfence();
  /// Stops once the controller agrees, or at once if the broker is not running yet.
  void begin_controlled_shutdown();
  void stop();

 private:
  /// Until the next request; nothing after a failure.
  using Delay = std::optional<sim::Duration>;

  static constexpr sim::Duration first_backoff = std::chrono::milliseconds(100);

  Delay register_broker(BrokerEpoch previous_epoch);
  Delay heartbeat();
  sim::Duration delay_after_failure();
  sim::Duration advance(const BrokerHeartbeatResponse& response);
  template <class Request>
  PacketPtr<typename Request::Response> exchange(const Request& request);
  void enter(State state);
  void hurry();

  const LinkContext& context_;
  std::string rack_;
  sim::Signal& changed_;
  ControllerChannel channel_;
  sim::Random jitter_;
  Uuid incarnation_;
  sim::Timer registration_timeout_;
  sim::Signal wake_;
  State state_ = State::starting;
  BrokerEpoch epoch_;
  Offset applied_offset_;
  sim::Duration backoff_ = first_backoff;
  bool ready_to_unfence_ = false;
  bool hurried_ = false;
  bool asked_to_wait_ = false;
};

}  // namespace ksim
