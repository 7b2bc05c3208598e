#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "sim/kernel/timer.hpp"
#include "sim/net/net_events.hpp"
#include "sim/net/socket.hpp"

namespace ksim::sim {

class Connection;
class Pipe;
struct Link;

/// One direction between two hosts.
struct LinkProperties {
  Duration min_latency = std::chrono::microseconds(500);
  Duration max_latency = std::chrono::milliseconds(1);
  /// Shared by the link's connections; 0 is unlimited.
  std::int64_t bits_per_second = 10'000'000'000;
};

/// Catches messages as they are sent. The oldest rule that matches decides.
struct MessageRule {
  /// `hold` delays the message, and so all that follows on its connection, until release().
  /// `drop` loses it and resets its connection.
  enum class Action : std::uint8_t { hold, drop };

  std::string name;
  Action action = Action::hold;
  std::function<bool(const Message&, HostId from, HostId to)> matches;
  /// Matches to let pass first.
  std::int64_t skip = 0;
  /// How many to catch; negative for all.
  std::int64_t count = -1;
};

struct RuleId {
  std::int32_t value = -1;
};

class Network {
 public:
  explicit Network(Simulation& simulation, LinkProperties defaults = {});
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  /// Shuts the simulation down, since its processes hold sockets.
  ~Network();

  Simulation& simulation() const { return simulation_; }

  /// A host has one port. `accept` runs in the process, outside any fiber. Until this call, and after
  /// stop_listening() or the process's death, connections are refused.
  void listen(Process& process, std::function<void(Socket)> accept);
  void stop_listening(Process& process);
  /// Gives a connecting socket at once. The handshake takes a round trip, and never times out by itself.
  Socket connect(Process& process, HostId to);

  const LinkProperties& link(HostId from, HostId to);
  void set_link(HostId from, HostId to, const LinkProperties& properties);

  /// One direction. What is sent meanwhile waits, and crosses as soon as the link heals.
  void cut(HostId from, HostId to);
  void heal(HostId from, HostId to);
  void heal_all();
  /// Breaks every connection between the two hosts; what is in flight is lost.
  void reset(HostId a, HostId b);

  RuleId add_rule(MessageRule rule);
  /// Ends the rule, and lets what it holds go on.
  void release(RuleId rule);
  void release_all();
  std::int64_t caught(RuleId rule) const { return rules_[rule.value].caught; }

  /// Replaces each message as it is sent. Tests use it to put every hop through a wire codec.
  void set_transcoder(std::function<MessagePtr(MessagePtr)> transcoder) {
    transcoder_ = std::move(transcoder);
  }

  std::uint64_t messages_sent() const { return messages_sent_; }

 private:
  friend class Connection;
  friend class Endpoint;
  friend class Pipe;
  friend class Socket;

  struct Listener {
    Process* process = nullptr;
    std::function<void(Socket)> accept;
  };
  struct RuleState {
    MessageRule rule;
    std::int64_t caught = 0;
    bool released = false;
  };

  Link& link_state(HostId from, HostId to);
  Listener* listener(HostId host);
  void send(Endpoint& sender, MessagePtr message);
  RuleState* catch_message(Message& message, HostId from, HostId to);
  bool holds(const Message& message) const {
    return message.held_by_ >= 0 && !rules_[message.held_by_].released;
  }
  void wake_stalled_pipes();
  void detach(Process& process);
  void discard(Connection& connection);

  Simulation& simulation_;
  LinkProperties defaults_;
  std::map<std::pair<HostId, HostId>, std::unique_ptr<Link>> links_;
  std::map<HostId, Listener> listeners_;
  std::deque<RuleState> rules_;
  std::int32_t first_live_rule_ = 0;
  std::function<MessagePtr(MessagePtr)> transcoder_;
  std::uint64_t messages_sent_ = 0;
  std::uint64_t next_connection_ = 0;
  std::map<std::uint64_t, std::unique_ptr<Connection>> connections_;
  // Freed by a task of their own, since a connection is often closed from its own callback.
  std::vector<std::unique_ptr<Connection>> discarded_;
  Timer sweeper_;
};

}  // namespace ksim::sim
