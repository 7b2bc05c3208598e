#include "broker/controller/kraft/voter_connection.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "broker/protocol/messages/api_versions.hpp"

namespace ksim {
namespace {

constexpr sim::Duration first_reconnect_backoff = std::chrono::milliseconds(50);

}  // namespace

VoterConnection::VoterConnection(sim::Process& process, sim::Network& network, Voter voter,
                                 const BrokerConfig& config, const Options& options,
                                 std::function<void()> on_outcome)
    : process_(process),
      network_(network),
      voter_(voter),
      config_(config),
      options_(options),
      on_outcome_(std::move(on_outcome)),
      jitter_(process.random(fmt::format("{}/{}", options.purpose, voter.id.value))),
      timer_(process, [this] { report_outcome_of(&VoterConnection::expire); }),
      connect_timeout_(config.socket_connection_setup_timeout),
      reconnect_backoff_(first_reconnect_backoff) {
  // Never zero, which would stop the simulation's clock.
  options_.request_timeout = std::max<sim::Duration>(options.request_timeout, std::chrono::milliseconds(1));
}

sim::MessagePtr VoterConnection::take_reply() {
  status_ = Status::idle;
  return std::move(reply_);
}

void VoterConnection::abandon() { take_reply(); }

void VoterConnection::disconnect() {
  socket_.close();
  wire_ = Wire::closed;
  unsent_ = nullptr;
  if (is_waiting()) status_ = Status::over;
  const sim::Duration max = options_.max_reconnect_backoff;
  reconnect_at_ =
      process_.now() + (max > first_reconnect_backoff ? with_jitter(reconnect_backoff_, max) : max);
  reconnect_backoff_ = std::min(reconnect_backoff_ * 2, max);
}

void VoterConnection::submit(sim::MessagePtr request, Transmit transmit) {
  status_ = Status::waiting;
  reply_ = nullptr;
  unsent_ = std::move(request);
  transmit_ = transmit;
  if (wire_ == Wire::free) return transmit_if_free();
  unsent_deadline_ = process_.now() + options_.request_timeout;
  timer_.arm_no_later_than(unsent_deadline_);
  if (wire_ == Wire::closed) connect();
}

void VoterConnection::connect() {
  socket_ = network_.connect(process_, voter_.host);
  socket_.on_activity([this] { report_outcome_of(&VoterConnection::read_socket); });
  occupy_wire(Wire::connecting, with_jitter(connect_timeout_, config_.socket_connection_setup_timeout_max));
  connect_timeout_ = std::min(connect_timeout_ * 2, config_.socket_connection_setup_timeout_max);
}

void VoterConnection::occupy_wire(Wire state, sim::Duration timeout) {
  wire_ = state;
  wire_deadline_ = process_.now() + timeout;
  timer_.arm_no_later_than(wire_deadline_);
}

void VoterConnection::transmit_if_free() {
  if (wire_ != Wire::free || unsent_ == nullptr) return;
  occupy_wire(Wire::busy, options_.request_timeout);
  transmit_(socket_, std::move(unsent_), ++correlation_id_);
}

void VoterConnection::read_socket() {
  if (wire_ == Wire::closed) return;
  if (wire_ == Wire::connecting && socket_.is_open()) {
    connect_timeout_ = config_.socket_connection_setup_timeout;
    occupy_wire(Wire::busy, options_.request_timeout);
    send_packet(socket_, make_packet<ApiVersionsRequest>(), ++correlation_id_);
  } else if (sim::MessagePtr reply = socket_.try_receive()) {
    KSIM_ASSERT(envelope_of(*reply).correlation_id == correlation_id_);
    wire_ = Wire::free;
    reconnect_backoff_ = first_reconnect_backoff;
    // While a request is unsent, the reply is to ApiVersions or to one that was abandoned.
    if (is_waiting() && unsent_ == nullptr) {
      reply_ = std::move(reply);
      status_ = Status::over;
    }
  }
  if (socket_.is_closed()) return disconnect();
  transmit_if_free();
}

// What arrived while the process was paused counts before any timeout, as in Kafka.
void VoterConnection::expire() {
  read_socket();
  const sim::Time now = process_.now();
  if (wire_ == Wire::connecting || wire_ == Wire::busy) {
    if (wire_deadline_ <= now) return disconnect();
    timer_.arm_no_later_than(wire_deadline_);
  }
  if (unsent_ == nullptr) return;
  if (unsent_deadline_ > now) return timer_.arm_no_later_than(unsent_deadline_);
  unsent_ = nullptr;
  if (is_waiting()) status_ = Status::over;
}

// The caller hears of it last, since it may send again at once.
void VoterConnection::report_outcome_of(void (VoterConnection::*step)()) {
  const bool was_waiting = is_waiting();
  (this->*step)();
  if (was_waiting && has_outcome()) on_outcome_();
}

sim::Duration VoterConnection::with_jitter(sim::Duration delay, sim::Duration max) {
  return std::min(jitter_.between(delay - delay / 5, delay + delay / 5), max);
}

}  // namespace ksim
