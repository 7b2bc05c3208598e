#include "broker/clients/admin/call_runner.hpp"

#include <algorithm>

namespace ksim {
namespace {

// The admin client's metadata requests back off by a constant time; only its calls back off more and more.
ClientConfig with_constant_backoff(ClientConfig config) {
  config.retry_backoff_max = config.retry_backoff;
  return config;
}

}  // namespace

CallRunner::CallRunner(sim::Process& process, sim::Network& network, const AdminConfig& config,
                       const std::vector<sim::HostId>& bootstrap)
    : config_(config),
      client_(process, network, with_constant_backoff(config), bootstrap,
              {.on_metadata = [] {}, .on_activity = [this] { activity_.notify(); }}),
      random_(process.random("admin")),
      activity_(process) {}

bool CallRunner::back_off(Budget& budget) {
  const Backoff backoff{config_.retry_backoff, config_.retry_backoff_max};
  const sim::Duration pause = std::max(backoff.after(budget.failures, random_), shortest_retry_loop);
  if (++budget.failures > config_.retries) return false;
  process().sleep_until(std::min(client_.now() + pause, budget.deadline));
  return client_.now() < budget.deadline;
}

void CallRunner::forget_controller() {
  client_.metadata().forget_controller();
  client_.request_refresh();
}

BrokerConnection* CallRunner::resolve(Target target) {
  const MetadataCache& metadata = client_.metadata();
  if (target.kind == Target::Kind::any_broker && !metadata.bootstrapping()) return client_.least_loaded();
  BrokerConnection* broker =
      target.kind == Target::Kind::controller ? metadata.controller() : metadata.broker(target.broker);
  if (broker == nullptr) client_.request_refresh();
  return broker;
}

// A broker that cannot be reached costs no retry: the call goes back to choosing one. Only a call for one
// particular broker gives up when that broker has left the cluster, so that its caller can look again.
std::optional<CallRunner::Slot> CallRunner::acquire(Target target, const Budget& budget) {
  BrokerConnection* broker = nullptr;
  sim::Time ready_by = sim::never;
  while (client_.now() < budget.deadline) {
    if (broker == nullptr || broker->disconnected()) {
      BrokerConnection* chosen = resolve(target);
      if (chosen != broker) ready_by = sim::never;
      broker = chosen;
    }
    if (broker == nullptr && target.kind == Target::Kind::broker) break;
    sim::Time wake = client_.now() + client_.retry_pause();
    if (broker != nullptr) {
      if (broker->ready() || ready_by == sim::never) ready_by = client_.now() + config_.request_timeout;
      if (broker->prepare()) return Slot{broker, std::min(ready_by, budget.deadline) - client_.now()};
      if (client_.now() >= ready_by) {
        broker->disconnect();
        activity_.notify();
        broker = nullptr;
        ready_by = sim::never;
        continue;
      }
      wake = std::min(ready_by, broker->retry_time());
    }
    activity_.wait_until(std::min(wake, budget.deadline));
  }
  return std::nullopt;
}

}  // namespace ksim
