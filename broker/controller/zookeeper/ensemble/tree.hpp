#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "broker/protocol/messages/zookeeper/peers.hpp"

namespace ksim {

/// ZooKeeper's nodes and sessions: what a history of transactions comes to.
class ZkTree {
 public:
  struct Node {
    std::string data;
    std::int32_t version = 0;
    Zxid created;
    Zxid modified;
    Zxid children_modified;
    std::int32_t children_created = 0;
    ZkSessionId owner;
  };

  struct Session {
    std::int32_t timeout_ms = 0;
    Zxid attachment;
    std::set<std::string> ephemerals;
  };

  struct Change {
    ZkChange change = ZkChange::created;
    std::string path;
  };

  struct Effect {
    /// False, with nothing changed, if the session has ended or moved to another connection.
    bool accepted = true;
    std::vector<ZkOutcome> outcomes;
    std::vector<Change> changes;
  };

  ZkTree() { nodes_["/"] = {}; }

  Effect apply(const ZkTransaction& transaction);

  /// Null if there is none.
  const Node* find(std::string_view path) const;
  ZkAnswer answer(const ZkQuery& query) const;
  const std::map<ZkSessionId, Session>& sessions() const { return sessions_; }
  Zxid last_zxid() const { return last_zxid_; }

 private:
  // What some nodes were before a multi, oldest first.
  using Undo = std::vector<std::pair<std::string, std::optional<Node>>>;

  ZkOutcome apply(const ZkMulti& multi, ZkSessionId session, std::vector<Change>& changes);
  ZkCode create(const ZkOperation& operation, ZkSessionId session, Undo& undo, std::vector<Change>& changes);
  ZkCode alter(const ZkOperation& operation, Undo& undo, std::vector<Change>& changes);
  void end_session(ZkSessionId session, std::vector<Change>& changes);
  void put(const std::string& path, std::optional<Node> node);
  Node& change_children(const std::string& parent, Undo& undo, std::vector<Change>& changes);
  std::vector<std::string> children(std::string_view path) const;

  std::map<std::string, Node, std::less<>> nodes_;
  std::map<ZkSessionId, Session> sessions_;
  Zxid last_zxid_{0};
};

}  // namespace ksim
