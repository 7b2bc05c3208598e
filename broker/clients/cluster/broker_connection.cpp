#include "broker/clients/cluster/broker_connection.hpp"

#include <algorithm>
#include <utility>

#include "broker/clients/cluster/backoff.hpp"
#include "broker/protocol/messages/api_versions.hpp"

namespace ksim {
namespace {

// Linux gives up after six more SYNs, each twice as long after the last.
constexpr sim::Duration system_connect_timeout = std::chrono::seconds(127);

}  // namespace

BrokerConnection::BrokerConnection(ConnectionContext& context, std::size_t slot, BrokerId id,
                                   sim::HostId host)
    : context_(context), slot_(slot), id_(id), host_(host), timer_(context.process, [this] { on_timer(); }) {}

void BrokerConnection::connect() {
  const ClientConfig& config = context_.config;
  const Backoff setup{config.socket_connection_setup_timeout, config.socket_connection_setup_timeout_max};
  state_ = State::connecting;
  last_attempt_ = context_.process.now();
  timer_.arm_after(config.has.connection_setup_timeout ? setup.after(failed_setups_, context_.random)
                                                       : system_connect_timeout);
  socket_ = context_.network.connect(context_.process, host_);
  socket_.on_activity([this] { on_socket_activity(); });
}

void BrokerConnection::on_socket_activity() {
  last_active_ = context_.process.now();
  if (state_ == State::connecting && socket_.is_open()) [[unlikely]]
    begin_handshake();
  while (sim::MessagePtr response = socket_.try_receive()) {
    KSIM_ASSERT(!in_flight_.empty());
    ReplyHandler& handler = *in_flight_.front().handler;
    in_flight_.erase(in_flight_.begin());
    handler.on_reply(*this, {std::move(response)});
  }
  if (socket_.is_closed()) disconnect();
  context_.observer.on_activity();
}

void BrokerConnection::begin_handshake() {
  state_ = State::checking_versions;
  timer_.arm_after(context_.config.connections_max_idle);
  auto request = make_packet<ApiVersionsRequest>();
  request->body.client_software_name = "ksim";
  request->body.client_software_version = "1";
  send(std::move(request), *this);
}

void BrokerConnection::on_reply(BrokerConnection& /*from*/, Reply reply) {
  if (reply.message == nullptr) return;
  if (body_of<ApiVersionsResponse>(*reply.message).error_code != ErrorCode::none) {
    disconnect();
    return;
  }
  state_ = State::ready;
  failures_ = 0;
}

void BrokerConnection::on_timer() {
  const sim::Time now = context_.process.now();
  sim::Time answer_by = sim::never;
  for (InFlight& request : in_flight_) {
    if (request.deadline <= now && context_.oversleep.count() > 0 &&
        !std::exchange(request.overslept, true)) {
      request.deadline += context_.random.between(sim::Duration{}, context_.oversleep);
    }
    answer_by = std::min(answer_by, request.deadline);
  }
  const sim::Time idle_at = last_active_ + context_.config.connections_max_idle;
  if (state_ != State::connecting && std::min(answer_by, idle_at) > now) {
    timer_.arm_at(std::min(answer_by, idle_at));
    return;
  }
  disconnect(answer_by <= now ? ErrorCode::request_timed_out : ErrorCode::network_exception);
  context_.observer.on_activity();
}

void BrokerConnection::disconnect(ErrorCode error) {
  if (disconnected()) return;
  const ClientConfig& config = context_.config;
  const Backoff backoff{config.reconnect_backoff, config.has.growing_reconnect_backoff
                                                      ? config.reconnect_backoff_max
                                                      : config.reconnect_backoff};
  failed_setups_ = state_ == State::connecting ? failed_setups_ + 1 : 0;
  const auto unanswered = std::exchange(in_flight_, {});
  close();
  last_attempt_ = context_.process.now();
  reconnect_at_ = last_attempt_ + std::max(backoff.after(failures_++, context_.random), shortest_retry_loop);
  for (const InFlight& request : unanswered) request.handler->on_reply(*this, {nullptr, error});
  context_.observer.on_disconnect();
}

void BrokerConnection::close() {
  state_ = State::disconnected;
  reconnect_at_ = sim::never;
  in_flight_.clear();
  socket_.close();
  timer_.cancel();
}

}  // namespace ksim
