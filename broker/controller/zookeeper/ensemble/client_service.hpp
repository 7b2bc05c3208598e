#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <utility>

#include "broker/controller/zookeeper/ensemble/server_state.hpp"
#include "broker/rpc/envelope.hpp"

namespace ksim {

/// A server's side of its clients' connections. It answers reads from its own tree, which may be behind the
/// leader's, and takes each connection's requests in order. Nothing here blocks.
class ZkClientService {
 public:
  /// Takes a transaction to the leader. It may get lost.
  using Submit = std::function<void(ZkTransaction)>;

  explicit ZkClientService(ZkServerState& state) : state_(state) {}

  /// Applies the first `count` transactions, with their replies and watches. Serves from then on.
  void commit(std::int64_t count, Submit submit);
  /// Disconnects every client and empties the tree, until the next commit().
  void stop();
  bool serving() const { return submit_ != nullptr; }

  void accept(sim::Socket socket, const ZkConnectRequest& request);

 private:
  struct Connection {
    sim::Socket socket;
    ZkConnectRequest greeting;
    ZkSessionId session;
    Zxid attachment;
    /// The request whose transaction is under way.
    std::int32_t correlation_id = 0;
    bool waiting = false;
    /// Paths, each with whether it is their children that are watched.
    std::set<std::pair<std::string, bool>> watches;
  };

  void read(std::int64_t ticket);
  void answer(Connection& connection, const ZkReadRequest& request) const;
  void submit(std::int64_t ticket, Connection& connection, ZkTransaction transaction);
  void publish(const ZkTransaction& transaction, ZkTree::Effect effect);
  void welcome(Connection& connection, const ZkTransaction& transaction);

  ZkServerState& state_;
  Submit submit_;
  std::map<std::int64_t, Connection> connections_;  // By ticket.
  std::int64_t accepted_ = 0;
};

}  // namespace ksim
