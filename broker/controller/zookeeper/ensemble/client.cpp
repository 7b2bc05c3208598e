#include "broker/controller/zookeeper/ensemble/client.hpp"

#include <algorithm>
#include <chrono>
#include <limits>

namespace ksim {
namespace {

// The client sleeps this long after each round of the servers, and up to this long before each attempt.
constexpr sim::Duration reconnect_delay = std::chrono::seconds(1);
constexpr sim::Duration longest_ping_interval = std::chrono::seconds(10);

}  // namespace

ZkClient::ZkClient(sim::Process& process, sim::Network& network, Options options)
    : process_(process),
      network_(network),
      options_(std::move(options)),
      random_(process.random("zookeeper-client")),
      changed_(process),
      timeout_(options_.session_timeout) {}

bool ZkClient::connect(sim::Time deadline) {
  process_.spawn([this] { run(); });
  changed_.wait_until(deadline, [this] { return state_ != State::connecting; });
  return state_ == State::connected;
}

void ZkClient::close() {
  if (state_ == State::connected) {
    send_packet(socket_, make_packet<ZkCloseRequest>(), 0);
    changed_.wait([this] { return state_ != State::connected; });
  }
  enter(State::closed);
}

void ZkClient::enter(State state) {
  if (state_ == State::closed) return;
  state_ = state;
  if (state != State::connected) socket_.close();
  for (const auto& [id, call] : std::exchange(calls_, {})) call->over = true;
  changed_.notify();
}

void ZkClient::run() {
  std::vector<sim::HostId>& servers = options_.ensemble;
  random_.shuffle(servers);
  std::size_t attempts = 0;  // Since it was last connected.
  for (std::size_t next = 0; state_ != State::closed; ++next) {
    attach(servers[next % servers.size()]);
    if (state_ == State::connected) {
      attempts = 0;
      listen();
    }
    if (state_ == State::expired) {
      options_.on_expiry();
      enter(State::connecting);
      continue;
    }
    enter(State::connecting);
    if (++attempts % servers.size() == 0) process_.sleep(reconnect_delay);
    process_.sleep(random_.between(sim::Duration{}, reconnect_delay));
  }
}

void ZkClient::attach(sim::HostId server) {
  const sim::Duration patience = timeout_ / std::ssize(options_.ensemble);
  socket_ = network_.connect(process_, server);
  if (!socket_.wait_open(process_.now() + patience)) return;
  const auto timeout_ms = std::min<std::int64_t>(sim::to_millis(options_.session_timeout),
                                                 std::numeric_limits<std::int32_t>::max());
  ZkConnectRequest request{session_, static_cast<std::int32_t>(timeout_ms), last_seen_};
  for (const auto& [path, look] : watches_) request.watches.push_back({look, path, true});
  send_packet(socket_, make_packet(std::move(request)), 0);
  last_sent_ = process_.now();
  const auto response = packet_cast<ZkConnectResponse>(socket_.receive(process_.now() + patience));
  if (response == nullptr) return;
  session_ = response->body.session;
  if (session_.valid()) {
    timeout_ = sim::from_millis(response->body.timeout_ms);
    return enter(State::connected);
  }
  ++sessions_ended_;
  last_seen_ = Zxid(0);
  watches_.clear();
  enter(State::expired);
}

// It gives up on a silent server while a third of the session is left for finding another.
void ZkClient::listen() {
  const sim::Duration longest_silence = timeout_ * 2 / 3;
  const sim::Duration ping_interval = std::min(longest_silence / 2, longest_ping_interval);
  for (sim::Time last_heard = process_.now(); process_.now() < last_heard + longest_silence;) {
    if (process_.now() >= last_sent_ + ping_interval) {
      send_packet(socket_, make_packet<ZkPingRequest>(), 0);
      last_sent_ = process_.now();
    }
    if (sim::MessagePtr message =
            socket_.receive(std::min(last_sent_ + ping_interval, last_heard + longest_silence))) {
      last_heard = process_.now();
      take(std::move(message));
    } else if (!socket_.is_open()) {
      return;
    }
  }
}

void ZkClient::take(sim::MessagePtr message) {
  const Envelope& envelope = envelope_of(*message);
  if (envelope.api == ApiKey::zk_ping) return;
  if (envelope.api == ApiKey::zk_watch) {
    const auto& [change, path] = body_of<ZkWatchRequest>(*message);
    if (change == ZkChange::children || change == ZkChange::deleted) watches_.erase({path, ZkLook::children});
    if (change != ZkChange::children) {
      watches_.erase({path, ZkLook::data});
      watches_.erase({path, ZkLook::exists});
    }
    return options_.on_watch(change, path);
  }
  const auto entry = calls_.extract(envelope.correlation_id);
  if (entry.empty()) return;
  Call& call = *entry.mapped();
  if (envelope.api == ApiKey::zk_write) {
    last_seen_ = body_of<ZkWriteResponse>(*message).zxid;
  } else {
    const auto& response = body_of<ZkReadResponse>(*message);
    last_seen_ = response.zxid;
    for (std::size_t index = 0; index < call.watches.size(); ++index) {
      const auto& [look, path, watch] = call.watches[index];
      const bool found = response.answers[index].code == ZkCode::ok;
      if (watch && found) watches_.emplace(path, look == ZkLook::exists ? ZkLook::data : look);
      if (watch && !found && look == ZkLook::exists) watches_.emplace(path, look);
    }
  }
  call.response = std::move(message);
  call.over = true;
  changed_.notify();
}

template <class Request>
PacketPtr<typename Request::Response> ZkClient::exchange(const Request& request,
                                                         const std::vector<ZkQuery>& queries) {
  const auto ended = [this, before = sessions_ended_] {
    return state_ == State::closed ||
           (!options_.outlive_sessions && (state_ == State::expired || sessions_ended_ != before));
  };
  for (;;) {
    changed_.wait([&] { return state_ == State::connected || ended(); });
    if (ended()) throw ZkSessionEnded();
    const auto call = calls_[++correlation_id_] = std::make_shared<Call>();
    if (std::ranges::any_of(queries, &ZkQuery::watch)) call->watches = queries;
    send_packet(socket_, make_packet(request), correlation_id_);
    last_sent_ = process_.now();
    changed_.wait([&] { return call->over; });
    if (call->response != nullptr) return packet_cast<typename Request::Response>(std::move(call->response));
  }
}

std::vector<ZkAnswer> ZkClient::read(std::vector<ZkQuery> queries) {
  if (queries.empty()) return {};
  const ZkReadRequest request{std::move(queries)};
  return std::move(exchange(request, request.queries)->body.answers);
}

std::vector<ZkOutcome> ZkClient::write(std::vector<ZkMulti> writes) {
  if (writes.empty()) return {};
  return std::move(exchange(ZkWriteRequest{std::move(writes)}, {})->body.outcomes);
}

}  // namespace ksim
