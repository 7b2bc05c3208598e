#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "broker/controller/zookeeper/ensemble/client_service.hpp"

namespace ksim {

/// One epoch of leading: orders transactions, commits what a majority has logged, and expires sessions.
class ZkLeader : public std::enable_shared_from_this<ZkLeader> {
 public:
  ZkLeader(ZkServerState& state, ZkClientService& clients, std::int32_t epoch);

  /// BLOCKS until it has lost its majority, or resign() is called.
  void run();
  void resign();
  /// Brings a server that has no leader up to date.
  void invite(std::int32_t server);

 private:
  struct Link {
    sim::Socket socket;
    bool sent_history = false;
    /// 0 until it has acknowledged the history.
    std::int64_t logged = 0;
  };

  void propose(ZkTransaction transaction);
  void broadcast(const std::vector<ZkTransaction>& transactions);
  void keep_logging();
  void listen_to(Link& link);
  void commit_what_is_logged();
  bool has_majority() const;
  void expire_sessions();
  void renew_sessions();

  ZkServerState& state_;
  ZkClientService& clients_;
  std::int32_t epoch_;
  sim::Signal changed_;
  std::map<std::int32_t, std::shared_ptr<Link>> links_;
  /// When each session was last heard of, as far as this leader knows.
  std::map<ZkSessionId, sim::Time> last_heard_;
  std::int64_t logged_ = 0;
  bool resigned_ = false;
};

}  // namespace ksim
