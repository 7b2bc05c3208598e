#include "broker/controller/kraft/link/broker_lifecycle.hpp"

#include <algorithm>
#include <utility>

#include "broker/controller/topic_admin.hpp"
#include "broker/metadata/coordinator_link.hpp"

namespace ksim {
namespace {

using namespace std::chrono_literals;

constexpr std::uint16_t broker_port = 9092;

sim::Duration heartbeat_patience(const BrokerConfig& config) {
  if (config.has.steady_heartbeats) return config.broker_heartbeat_interval;
  return config.broker_session_timeout / (config.has.short_heartbeat_timeout ? 2 : 1);
}

}  // namespace

BrokerLifecycle::BrokerLifecycle(const LinkContext& context, const RaftNode& quorum, std::string rack,
                                 sim::Signal& changed)
    : context_(context),
      rack_(std::move(rack)),
      changed_(changed),
      channel_(context, quorum, "heartbeat", heartbeat_patience(context.config)),
      jitter_(context.process.random("heartbeat-backoff")),
      registration_timeout_(context.process, [this] { stop(); }),
      wake_(context.process) {
  sim::Random random = context.process.random("incarnation");
  incarnation_ = random_uuid(random);
}

void BrokerLifecycle::run(BrokerEpoch previous_epoch) {
  sim::Process& process = context_.process;
  registration_timeout_.arm_after(context_.config.initial_broker_registration_timeout);
  while (state_ != State::stopped) {
    hurried_ = false;
    const Delay delay = epoch_.valid() ? heartbeat() : register_broker(previous_epoch);
    if (delay) {
      backoff_ = first_backoff;
    } else {
      hurried_ = false;
    }
    wake_.wait_until(process.now() + (delay ? *delay : delay_after_failure()),
                     [this] { return hurried_ || state_ == State::stopped; });
  }
}

sim::Duration BrokerLifecycle::delay_after_failure() {
  const BrokerConfig& config = context_.config;
  if (config.has.steady_heartbeats) return config.broker_heartbeat_interval;
  const sim::Duration delay = std::exchange(backoff_, std::min(backoff_ * 2, config.broker_session_timeout));
  return std::min(jitter_.between(delay - delay / 50, delay + delay / 50), config.broker_session_timeout);
}

void BrokerLifecycle::ready_to_unfence() {
  ready_to_unfence_ = true;
  hurry();
}

void BrokerLifecycle::begin_controlled_shutdown() {
  if (state_ < State::running) stop();
  if (state_ != State::running) return;
  enter(State::handing_over);
  hurry();
}

void BrokerLifecycle::stop() {
  enter(State::stopped);
  channel_.stop();
  wake_.notify();
}

BrokerLifecycle::Delay BrokerLifecycle::register_broker(BrokerEpoch previous_epoch) {
  BrokerRegistrationRequest request{
      .broker_id = context_.id,
      .cluster_id = std::string(cluster_id),
      .incarnation_id = incarnation_,
      .listeners = {{.name = "PLAINTEXT", .host = context_.process.host().name(), .port = broker_port}},
      .previous_broker_epoch = previous_epoch};
  if (context_.config.has.directory_ids) request.log_dirs = {context_.directory};
  if (!rack_.empty()) request.rack = rack_;
  const auto response = exchange(request);
  if (response == nullptr) return std::nullopt;
  epoch_ = response->body.broker_epoch;
  registration_timeout_.cancel();
  return 0ms;
}

BrokerLifecycle::Delay BrokerLifecycle::heartbeat() {
  const auto response = exchange(BrokerHeartbeatRequest{.broker_id = context_.id,
                                                        .broker_epoch = epoch_,
                                                        .current_metadata_offset = applied_offset_,
                                                        .want_fence = !ready_to_unfence_,
                                                        .want_shut_down = state_ == State::handing_over});
  if (response == nullptr) return std::nullopt;
  return advance(response->body);
}

sim::Duration BrokerLifecycle::advance(const BrokerHeartbeatResponse& response) {
  switch (state_) {
    case State::starting:
      if (response.is_caught_up) enter(State::recovering);
      return 10ms;
    case State::recovering:
      if (!response.is_fenced) enter(State::running);
      break;
    case State::handing_over:
      if (response.should_shut_down) stop();
      if (!std::exchange(asked_to_wait_, true)) return 50ms;
      break;
    case State::running:
    case State::stopped: break;
  }
  return context_.config.broker_heartbeat_interval;
}

/// Null after an error too.
template <class Request>
PacketPtr<typename Request::Response> BrokerLifecycle::exchange(const Request& request) {
  auto response = channel_.call(request, context_.process.now());
  return response != nullptr && response->body.error_code == ErrorCode::none ? std::move(response) : nullptr;
}

void BrokerLifecycle::enter(State state) {
  state_ = state;
  changed_.notify();
}

void BrokerLifecycle::hurry() {
  hurried_ = true;
  wake_.notify();
}

}  // namespace ksim
