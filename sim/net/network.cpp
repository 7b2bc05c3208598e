#include "sim/net/network.hpp"

#include <fmt/format.h>

#include "sim/net/connection.hpp"

namespace ksim::sim {

Network::Network(Simulation& simulation, LinkProperties defaults)
    : simulation_(simulation), defaults_(defaults), sweeper_(simulation, [this] { discarded_.clear(); }) {
  simulation.on_process_exit([this](Process& process) { detach(process); });
  simulation.on_power_on([this](Host& /*host*/) { wake_stalled_pipes(); });
}

// NOLINTNEXTLINE(bugprone-exception-escape): as in ~Simulation
Network::~Network() { simulation_.shut_down(); }

void Network::listen(Process& process, std::function<void(Socket)> accept) {
  KSIM_ASSERT(listener(process.host_id()) == nullptr);
  listeners_[process.host_id()] = {&process, std::move(accept)};
}

void Network::stop_listening(Process& process) {
  Listener* current = listener(process.host_id());
  if (current != nullptr && current->process == &process) current->process = nullptr;
}

Network::Listener* Network::listener(HostId host) {
  const auto found = listeners_.find(host);
  return found != listeners_.end() && found->second.process != nullptr ? &found->second : nullptr;
}

Socket Network::connect(Process& process, HostId to) {
  if (!process.alive()) throw Cancelled{};
  const std::uint64_t id = next_connection_++;
  auto& connection = connections_[id];
  connection = std::make_unique<Connection>(*this, id, process.host(), simulation_.host(to));
  connection->client.attach(process);
  connection->client.has_socket = true;
  connection->to_server.push_syn();
  return Socket(connection->client);
}

void Network::send(Endpoint& sender, MessagePtr message) {
  if (transcoder_) [[unlikely]]
    message = transcoder_(std::move(message));
  Connection& connection = sender.connection;
  const HostId from = sender.host.id();
  const HostId to = connection.peer_of(sender).host.id();
  const MessageSent sent{to, message->type, message->size};
  const RuleState* rule = first_live_rule_ < std::ssize(rules_) ? catch_message(*message, from, to) : nullptr;
  const bool dropped = rule != nullptr && rule->rule.action == MessageRule::Action::drop;

  // The message leaves before anybody hears of it, because a subscriber may kill the sender.
  ++messages_sent_;
  message->cause_ = simulation_.events().count() + 1;
  if (dropped) [[unlikely]]
    connection.reset();
  if (!connection.broken) [[likely]]
    sender.outgoing().push(std::move(message));

  simulation_.emit(from, sent);
  if (dropped) [[unlikely]] {
    simulation_.emit(from, MessageDropped{rule->rule.name, to, sent.type});
  } else if (rule != nullptr) [[unlikely]] {
    simulation_.emit(from, MessageHeld{rule->rule.name, to, sent.type});
  }
}

Network::RuleState* Network::catch_message(Message& message, HostId from, HostId to) {
  for (std::int32_t id = first_live_rule_; id < std::ssize(rules_); ++id) {
    RuleState& state = rules_[id];
    if (state.released || state.caught == state.rule.count) {
      if (id == first_live_rule_) ++first_live_rule_;
      continue;
    }
    if (!state.rule.matches(message, from, to) || state.rule.skip-- > 0) continue;
    ++state.caught;
    message.held_by_ = id;
    return &state;
  }
  return nullptr;
}

RuleId Network::add_rule(MessageRule rule) {
  rules_.push_back({std::move(rule)});
  return {static_cast<std::int32_t>(rules_.size() - 1)};
}

void Network::release(RuleId rule) {
  rules_[rule.value].released = true;
  wake_stalled_pipes();
}

void Network::release_all() {
  for (RuleState& state : rules_) state.released = true;
  wake_stalled_pipes();
}

Link& Network::link_state(HostId from, HostId to) {
  std::unique_ptr<Link>& state = links_[{from, to}];
  if (state == nullptr) {
    const auto stream = fmt::format("link/{}/{}", simulation_.host(from).name(), simulation_.host(to).name());
    state = std::make_unique<Link>(simulation_.random(stream), defaults_);
  }
  return *state;
}

const LinkProperties& Network::link(HostId from, HostId to) { return link_state(from, to).properties; }

void Network::set_link(HostId from, HostId to, const LinkProperties& properties) {
  link_state(from, to).set(properties);
}

void Network::cut(HostId from, HostId to) { link_state(from, to).cut = true; }

void Network::heal(HostId from, HostId to) {
  if (std::exchange(link_state(from, to).cut, false)) wake_stalled_pipes();
}

void Network::heal_all() {
  for (const auto& [hosts, state] : links_) state->cut = false;
  wake_stalled_pipes();
}

void Network::reset(HostId a, HostId b) {
  for (const auto& [id, connection] : connections_) {
    if (std::minmax({connection->client.host.id(), connection->server.host.id()}) == std::minmax({a, b})) {
      connection->reset();
    }
  }
}

void Network::wake_stalled_pipes() {
  for (const auto& [id, connection] : connections_) {
    connection->to_server.wake_if_stalled();
    connection->to_client.wake_if_stalled();
  }
}

void Network::detach(Process& process) {
  stop_listening(process);
  std::vector<Endpoint*> unaccepted;
  for (const auto& [id, connection] : connections_) {
    for (Endpoint* endpoint : {&connection->client, &connection->server}) {
      if (endpoint->owner() != &process) continue;
      endpoint->shut(!process.host().powered());
      if (std::exchange(endpoint->awaiting_accept, false)) unaccepted.push_back(endpoint);
    }
  }
  for (Endpoint* endpoint : unaccepted) endpoint->release();
}

void Network::discard(Connection& connection) {
  discarded_.push_back(std::move(connections_.extract(connection.id).mapped()));
  sweeper_.arm_no_later_than(simulation_.now());
}

}  // namespace ksim::sim
