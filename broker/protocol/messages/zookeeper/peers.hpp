#pragma once

// Among ZooKeeper's servers: enough to give Zab's guarantees, in far fewer kinds of message.

#include <cstdint>
#include <vector>

#include "broker/protocol/messages/zookeeper/client.hpp"

namespace ksim {

// An entry of the replicated history. It holds what was asked, and every server works out the same outcome.
struct ZkTransaction {
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};

  enum class Kind : int8_t {
    begin_epoch,
    open_session,
    resume_session,
    close_session,
    expire_session,
    write
  };

  Kind kind = Kind::write;
  Zxid zxid;
  int64_t time_ns = 0;
  ZkSessionId session;
  // The transaction that put the session on the sender's connection. It may have moved on since.
  Zxid attachment;
  int32_t timeout_ms = 0;
  // Who waits for the outcome: a server, and its own number for the request.
  int32_t origin = -1;
  int64_t ticket = 0;
  std::vector<ZkMulti> writes;

  static void describe(auto& field) {
    using S = ZkTransaction;
    field("kind", &S::kind);
    field("zxid", &S::zxid);
    field("time_ns", &S::time_ns);
    field("session", &S::session);
    field("attachment", &S::attachment);
    field("timeout_ms", &S::timeout_ms);
    field("origin", &S::origin);
    field("ticket", &S::ticket);
    field("writes", &S::writes);
  }
};

struct ZkVoteResponse;

// From a server without a leader. Without an epoch it only asks how the other stands.
struct ZkVoteRequest {
  static constexpr ApiKey api = ApiKey::zk_vote;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};
  using Response = ZkVoteResponse;

  int32_t server = -1;
  int32_t epoch = -1;
  Zxid last_zxid;

  static void describe(auto& field) {
    using S = ZkVoteRequest;
    field("server", &S::server);
    field("epoch", &S::epoch);
    field("last_zxid", &S::last_zxid);
  }
};

struct ZkVoteResponse {
  static constexpr ApiKey api = ZkVoteRequest::api;
  static constexpr Versions versions = ZkVoteRequest::versions;

  bool looking = false;
  bool granted = false;
  int32_t accepted_epoch = 0;
  Zxid last_zxid;

  static void describe(auto& field) {
    using S = ZkVoteResponse;
    field("looking", &S::looking);
    field("granted", &S::granted);
    field("accepted_epoch", &S::accepted_epoch);
    field("last_zxid", &S::last_zxid);
  }
};

struct ZkProposeResponse;

// From the leader. The first on a connection holds its whole history, which replaces the follower's. One
// without transactions is a commit, or a ping.
struct ZkProposeRequest {
  static constexpr ApiKey api = ApiKey::zk_propose;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};
  using Response = ZkProposeResponse;

  int32_t epoch = 0;
  std::vector<ZkTransaction> transactions;
  int64_t committed = 0;  // How many of the history's transactions.

  static void describe(auto& field) {
    using S = ZkProposeRequest;
    field("epoch", &S::epoch);
    field("transactions", &S::transactions);
    field("committed", &S::committed);
  }
};

struct ZkProposeResponse {
  static constexpr ApiKey api = ZkProposeRequest::api;
  static constexpr Versions versions = ZkProposeRequest::versions;

  int32_t accepted_epoch = 0;
  int64_t logged = 0;
  std::vector<ZkSessionId> sessions_heard;

  static void describe(auto& field) {
    using S = ZkProposeResponse;
    field("accepted_epoch", &S::accepted_epoch);
    field("logged", &S::logged);
    field("sessions_heard", &S::sessions_heard);
  }
};

// A follower passes a client's request on to the leader.
struct ZkForwardRequest {
  static constexpr ApiKey api = ApiKey::zk_forward;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};
  using Response = void;

  ZkTransaction transaction;

  static void describe(auto& field) { field("transaction", &ZkForwardRequest::transaction); }
};

}  // namespace ksim
