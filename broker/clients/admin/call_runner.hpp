#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "broker/clients/cluster/cluster_client.hpp"
#include "sim/kernel/signal.hpp"

namespace ksim {

/// Carries the admin client's requests: finds a broker, waits for its connection, and retries what gets no
/// response, all within a call's deadline and retries. Each connection has one request at a time.
class CallRunner {
 public:
  /// Where a request goes.
  struct Target {
    enum class Kind : std::uint8_t { controller, any_broker, broker };
    Kind kind = Kind::any_broker;
    BrokerId broker;
  };

  /// What is left of one call's patience.
  struct Budget {
    sim::Time deadline;
    std::int64_t failures = 0;
  };

  CallRunner(sim::Process& process, sim::Network& network, const AdminConfig& config,
             const std::vector<sim::HostId>& bootstrap);

  sim::Process& process() const { return client_.process(); }
  Budget new_budget() const { return {client_.now() + config_.default_api_timeout}; }
  /// Counts a failure and blocks for its backoff. False if the budget is spent.
  bool back_off(Budget& budget);
  /// After NOT_CONTROLLER.
  void forget_controller();

  /// One attempt, which blocks. Null if the broker could not be reached or did not answer in time.
  template <class Request>
  PacketPtr<typename Request::Response> attempt(Target target, const Budget& budget, Request request) {
    const std::optional<Slot> slot = acquire(target, budget);
    if (!slot) return nullptr;
    if constexpr (requires { request.timeout_ms; }) {
      request.timeout_ms = static_cast<std::int32_t>(sim::to_millis(slot->timeout));
    }
    Exchange exchange;
    slot->broker->send(make_packet(std::move(request)), exchange, slot->timeout);
    activity_.wait([&] { return exchange.reply.has_value(); });
    return packet_cast<typename Request::Response>(std::move(exchange.reply->message));
  }

  /// Attempts until there is a response. Null if the budget is spent first.
  template <class Request>
  PacketPtr<typename Request::Response> call(Target target, Budget& budget, const Request& request) {
    for (;;) {
      auto response = attempt(target, budget, request);
      if (response != nullptr || !back_off(budget)) return response;
    }
  }

 private:
  struct Slot {
    BrokerConnection* broker = nullptr;
    sim::Duration timeout;
  };
  struct Exchange final : ReplyHandler {
    void on_reply(BrokerConnection& /*from*/, Reply answer) override { reply = std::move(answer); }

    std::optional<Reply> reply;
  };

  BrokerConnection* resolve(Target target);
  std::optional<Slot> acquire(Target target, const Budget& budget);

  const AdminConfig config_;
  ClusterClient client_;
  sim::Random random_;
  sim::Signal activity_;
};

}  // namespace ksim
