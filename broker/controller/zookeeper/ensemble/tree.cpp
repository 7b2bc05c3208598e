#include "broker/controller/zookeeper/ensemble/tree.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ksim {
namespace {

std::string parent_of(const std::string& path) {
  return path.substr(0, std::max<std::size_t>(path.rfind('/'), 1));
}

}  // namespace

ZkTree::Effect ZkTree::apply(const ZkTransaction& transaction) {
  using Kind = ZkTransaction::Kind;
  last_zxid_ = transaction.zxid;
  if (transaction.kind == Kind::begin_epoch) return {};
  if (transaction.kind == Kind::open_session) {
    sessions_[transaction.session] = {transaction.timeout_ms, transaction.zxid};
    return {};
  }
  const auto session = sessions_.find(transaction.session);
  const bool from_client = transaction.kind == Kind::write || transaction.kind == Kind::close_session;
  if (session == sessions_.end() || (from_client && session->second.attachment != transaction.attachment)) {
    return {.accepted = false};
  }
  Effect effect;
  if (transaction.kind == Kind::resume_session) {
    session->second.attachment = transaction.zxid;
  } else if (transaction.kind == Kind::write) {
    for (const ZkMulti& multi : transaction.writes) {
      effect.outcomes.push_back(apply(multi, transaction.session, effect.changes));
    }
  } else {
    end_session(transaction.session, effect.changes);
  }
  return effect;
}

ZkOutcome ZkTree::apply(const ZkMulti& multi, ZkSessionId session, std::vector<Change>& changes) {
  const std::size_t earlier_changes = changes.size();
  Undo undo;
  std::int32_t index = 0;
  for (const ZkOperation& operation : multi.operations) {
    const ZkCode code = operation.kind < ZkOperation::Kind::set ? create(operation, session, undo, changes)
                                                                : alter(operation, undo, changes);
    if (code != ZkCode::ok) {
      for (; !undo.empty(); undo.pop_back()) put(undo.back().first, std::move(undo.back().second));
      changes.resize(earlier_changes);
      return {code, index};
    }
    ++index;
  }
  const Node* last = multi.operations.empty() ? nullptr : find(multi.operations.back().path);
  return {.version = last != nullptr ? last->version : -1};
}

ZkCode ZkTree::create(const ZkOperation& operation, ZkSessionId session, Undo& undo,
                      std::vector<Change>& changes) {
  const std::string parent = parent_of(operation.path);
  if (find(parent) == nullptr) return ZkCode::no_node;
  std::string path = operation.path;
  if (operation.kind == ZkOperation::Kind::create_sequential) {
    path += fmt::format("{:010}", find(parent)->children_created);
  }
  if (find(path) != nullptr) return ZkCode::node_exists;
  undo.emplace_back(path, std::nullopt);
  put(path, Node{.data = operation.data,
                 .created = last_zxid_,
                 .modified = last_zxid_,
                 .children_modified = last_zxid_,
                 .owner = operation.kind == ZkOperation::Kind::create_ephemeral ? session : ZkSessionId()});
  changes.push_back({ZkChange::created, path});
  ++change_children(parent, undo, changes).children_created;
  return ZkCode::ok;
}

ZkCode ZkTree::alter(const ZkOperation& operation, Undo& undo, std::vector<Change>& changes) {
  const auto found = nodes_.find(operation.path);
  if (found == nodes_.end()) return ZkCode::no_node;
  Node& node = found->second;
  if (operation.version != zk_any_version && operation.version != node.version) return ZkCode::bad_version;
  if (operation.kind == ZkOperation::Kind::set) {
    undo.emplace_back(operation.path, node);
    node.data = operation.data;
    node.modified = last_zxid_;
    ++node.version;
    changes.push_back({ZkChange::data, operation.path});
  } else if (operation.kind == ZkOperation::Kind::remove) {
    if (!children(operation.path).empty()) return ZkCode::not_empty;
    undo.emplace_back(operation.path, node);
    put(operation.path, std::nullopt);
    changes.push_back({ZkChange::deleted, operation.path});
    change_children(parent_of(operation.path), undo, changes);
  }
  return ZkCode::ok;
}

void ZkTree::end_session(ZkSessionId session, std::vector<Change>& changes) {
  const std::set<std::string> ephemerals = sessions_.at(session).ephemerals;
  Undo unused;
  for (const std::string& path : ephemerals) alter({ZkOperation::Kind::remove, path}, unused, changes);
  sessions_.erase(session);
}

void ZkTree::put(const std::string& path, std::optional<Node> node) {
  if (const Node* old = find(path); old != nullptr && old->owner.valid())
    sessions_.at(old->owner).ephemerals.erase(path);
  if (!node) {
    nodes_.erase(path);
    return;
  }
  if (node->owner.valid()) sessions_.at(node->owner).ephemerals.insert(path);
  nodes_[path] = std::move(*node);
}

ZkTree::Node& ZkTree::change_children(const std::string& parent, Undo& undo, std::vector<Change>& changes) {
  Node& node = nodes_.at(parent);
  undo.emplace_back(parent, node);
  node.children_modified = last_zxid_;
  changes.push_back({ZkChange::children, parent});
  return node;
}

const ZkTree::Node* ZkTree::find(std::string_view path) const {
  const auto found = nodes_.find(path);
  return found == nodes_.end() ? nullptr : &found->second;
}

std::vector<std::string> ZkTree::children(std::string_view path) const {
  const std::string prefix = path == "/" ? "/" : std::string(path) + '/';
  std::vector<std::string> names;
  for (auto next = nodes_.upper_bound(prefix); next != nodes_.end() && next->first.starts_with(prefix);) {
    const std::size_t slash = next->first.find('/', prefix.size());
    if (slash == std::string::npos) {
      names.push_back(next++->first.substr(prefix.size()));
    } else {
      // '0' follows '/', so this skips the child's descendants.
      next = nodes_.lower_bound(next->first.substr(0, slash) + '0');
    }
  }
  return names;
}

ZkAnswer ZkTree::answer(const ZkQuery& query) const {
  const Node* node = find(query.path);
  if (node == nullptr) return {ZkCode::no_node};
  ZkAnswer found{.version = node->version, .created = node->created, .owner = node->owner};
  if (query.look == ZkLook::data) found.data = node->data;
  if (query.look == ZkLook::children) found.children = children(query.path);
  return found;
}

}  // namespace ksim
