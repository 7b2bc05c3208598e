#pragma once

// Between ZooKeeper and its clients. The operations are ZooKeeper's, but the format is ksim's own: one
// message carries all the reads or writes that a real client would pipeline.

#include <cstdint>
#include <string>
#include <vector>

#include "broker/protocol/messages/common.hpp"

namespace ksim {

// A transaction's place in ZooKeeper's history: the leader's epoch in the upper half, a counter in the lower.
using Zxid = Strong<struct ZxidTag, int64_t>;
using ZkSessionId = Strong<struct ZkSessionIdTag, int64_t>;

enum class ZkCode : int8_t { ok, no_node, node_exists, bad_version, not_empty, session_expired };

inline constexpr int32_t zk_any_version = -1;

struct ZkOperation {
  enum class Kind : int8_t { create, create_ephemeral, create_sequential, set, remove, check };

  Kind kind = Kind::check;
  std::string path;
  std::string data;
  int32_t version = zk_any_version;

  static void describe(auto& field) {
    using S = ZkOperation;
    field("kind", &S::kind);
    field("path", &S::path);
    field("data", &S::data);
    field("version", &S::version);
  }
};

// All of its operations happen, or none.
struct ZkMulti {
  std::vector<ZkOperation> operations;

  static void describe(auto& field) { field("operations", &ZkMulti::operations); }
};

struct ZkOutcome {
  ZkCode code = ZkCode::ok;
  int32_t failed_operation = -1;
  int32_t version = -1;  // Of the last operation's node, afterwards.

  static void describe(auto& field) {
    using S = ZkOutcome;
    field("code", &S::code);
    field("failed_operation", &S::failed_operation);
    field("version", &S::version);
  }
};

// Only `exists` can watch a node that is missing.
enum class ZkLook : int8_t { data, exists, children };

struct ZkQuery {
  ZkLook look = ZkLook::data;
  std::string path;
  bool watch = false;

  static void describe(auto& field) {
    using S = ZkQuery;
    field("look", &S::look);
    field("path", &S::path);
    field("watch", &S::watch);
  }
};

struct ZkAnswer {
  ZkCode code = ZkCode::ok;
  std::string data;
  int32_t version = -1;
  Zxid created;
  ZkSessionId owner;  // Of an ephemeral node.
  std::vector<std::string> children;

  static void describe(auto& field) {
    using S = ZkAnswer;
    field("code", &S::code);
    field("data", &S::data);
    field("version", &S::version);
    field("created", &S::created);
    field("owner", &S::owner);
    field("children", &S::children);
  }
};

struct ZkConnectResponse;

// Opens a session, or resumes one on this server.
struct ZkConnectRequest {
  static constexpr ApiKey api = ApiKey::zk_connect;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};
  using Response = ZkConnectResponse;

  ZkSessionId session;
  int32_t timeout_ms = 0;
  Zxid last_seen;
  // Those that have not fired. `exists` stands for a watch on a node that was missing.
  std::vector<ZkQuery> watches;

  static void describe(auto& field) {
    using S = ZkConnectRequest;
    field("session", &S::session);
    field("timeout_ms", &S::timeout_ms);
    field("last_seen", &S::last_seen);
    field("watches", &S::watches);
  }
};

struct ZkConnectResponse {
  static constexpr ApiKey api = ZkConnectRequest::api;
  static constexpr Versions versions = ZkConnectRequest::versions;

  ZkSessionId session;  // Invalid if it has expired.
  int32_t timeout_ms = 0;

  static void describe(auto& field) {
    using S = ZkConnectResponse;
    field("session", &S::session);
    field("timeout_ms", &S::timeout_ms);
  }
};

struct ZkReadResponse;

struct ZkReadRequest {
  static constexpr ApiKey api = ApiKey::zk_read;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};
  using Response = ZkReadResponse;

  std::vector<ZkQuery> queries;

  static void describe(auto& field) { field("queries", &ZkReadRequest::queries); }
};

struct ZkReadResponse {
  static constexpr ApiKey api = ZkReadRequest::api;
  static constexpr Versions versions = ZkReadRequest::versions;

  Zxid zxid;
  std::vector<ZkAnswer> answers;

  static void describe(auto& field) {
    using S = ZkReadResponse;
    field("zxid", &S::zxid);
    field("answers", &S::answers);
  }
};

struct ZkWriteResponse;

struct ZkWriteRequest {
  static constexpr ApiKey api = ApiKey::zk_write;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};
  using Response = ZkWriteResponse;

  std::vector<ZkMulti> writes;

  static void describe(auto& field) { field("writes", &ZkWriteRequest::writes); }
};

struct ZkWriteResponse {
  static constexpr ApiKey api = ZkWriteRequest::api;
  static constexpr Versions versions = ZkWriteRequest::versions;

  Zxid zxid;
  std::vector<ZkOutcome> outcomes;

  static void describe(auto& field) {
    using S = ZkWriteResponse;
    field("zxid", &S::zxid);
    field("outcomes", &S::outcomes);
  }
};

struct ZkPingResponse;

struct ZkPingRequest {
  static constexpr ApiKey api = ApiKey::zk_ping;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};
  using Response = ZkPingResponse;

  static void describe(auto& /*field*/) {}
};

struct ZkPingResponse {
  static constexpr ApiKey api = ZkPingRequest::api;
  static constexpr Versions versions = ZkPingRequest::versions;

  Zxid zxid;

  static void describe(auto& field) { field("zxid", &ZkPingResponse::zxid); }
};

// Ends the session. The server answers by closing the connection.
struct ZkCloseRequest {
  static constexpr ApiKey api = ApiKey::zk_close;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};
  using Response = void;

  static void describe(auto& /*field*/) {}
};

enum class ZkChange : int8_t { created, deleted, data, children };

// From the server: a watch has fired, and is gone.
struct ZkWatchRequest {
  static constexpr ApiKey api = ApiKey::zk_watch;
  static constexpr Versions versions{.oldest = 0, .newest = 0, .flexible_since = 0};
  using Response = void;

  ZkChange change = ZkChange::created;
  std::string path;

  static void describe(auto& field) {
    using S = ZkWatchRequest;
    field("change", &S::change);
    field("path", &S::path);
  }
};

}  // namespace ksim
