#pragma once

#include <cstdint>
#include <exception>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "broker/protocol/messages/zookeeper/client.hpp"
#include "broker/rpc/envelope.hpp"
#include "sim/kernel/signal.hpp"
#include "sim/net/network.hpp"

namespace ksim {

/// The session ended, or the client was closed, before a request had its answer. A write may have happened.
struct ZkSessionEnded : std::exception {};

/// ZooKeeper's client inside Kafka's wrapper: it pings, moves from server to server, repeats a request whose
/// connection broke, and opens a new session once a server has told it that the old one expired.
class ZkClient {
 public:
  struct Options {
    std::vector<sim::HostId> ensemble;
    sim::Duration session_timeout{};
    /// Repeat a request in the next session too, instead of throwing ZkSessionEnded.
    bool outlive_sessions = false;
    /// Must not block. Watches fire once, and end with their session.
    std::function<void(ZkChange, const std::string& path)> on_watch;
    /// May block; the next session is not opened until it returns.
    std::function<void()> on_expiry;
  };

  ZkClient(sim::Process& process, sim::Network& network, Options options);

  /// Opens the first session. BLOCKS; false if the deadline came first, though it keeps trying.
  bool connect(sim::Time deadline);
  /// Ends the session if a server can be told, and otherwise leaves it to expire. BLOCKS.
  void close();
  bool is_closed() const { return state_ == State::closed; }
  /// Invalid between sessions.
  ZkSessionId session() const { return session_; }

  /// These BLOCK for as long as no server answers, and throw ZkSessionEnded. A repeated write may find that
  /// it has already happened.
  std::vector<ZkAnswer> read(std::vector<ZkQuery> queries);
  std::vector<ZkOutcome> write(std::vector<ZkMulti> writes);

 private:
  enum class State : std::uint8_t { connecting, connected, expired, closed };

  struct Call {
    std::vector<ZkQuery> watches;  // As the queries, if any of them watches.
    sim::MessagePtr response;
    bool over = false;
  };

  template <class Request>
  PacketPtr<typename Request::Response> exchange(const Request& request, const std::vector<ZkQuery>& queries);

  void run();
  void attach(sim::HostId server);
  void listen();
  void take(sim::MessagePtr message);
  void enter(State state);

  sim::Process& process_;
  sim::Network& network_;
  Options options_;
  sim::Random random_;
  sim::Signal changed_;
  State state_ = State::connecting;
  sim::Socket socket_;
  sim::Duration timeout_;
  sim::Time last_sent_;
  ZkSessionId session_;
  std::int64_t sessions_ended_ = 0;
  Zxid last_seen_{0};
  std::set<std::pair<std::string, ZkLook>> watches_;
  std::map<std::int32_t, std::shared_ptr<Call>> calls_;
  std::int32_t correlation_id_ = 0;
};

}  // namespace ksim
