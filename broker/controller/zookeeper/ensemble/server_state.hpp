#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <functional>
#include <set>
#include <utility>

#include "broker/controller/zookeeper/ensemble/history.hpp"
#include "broker/controller/zookeeper/ensemble/server.hpp"
#include "broker/controller/zookeeper/ensemble/tree.hpp"

namespace ksim {

// tickTime and syncLimit, as in ZooKeeper's sample configuration.
inline constexpr sim::Duration zk_tick = std::chrono::seconds(2);
inline constexpr sim::Duration zk_sync_limit = 5 * zk_tick;

/// What the parts of one server share.
struct ZkServerState {
  sim::Process& process;
  sim::Network& network;
  ZkServerOptions options;
  ZkHistory history;
  /// The first `applied` transactions of the history, all committed.
  ZkTree tree;
  std::int64_t applied = 0;
  /// Sessions whose clients have spoken since the leader was last told.
  std::set<ZkSessionId> sessions_heard;

  std::int32_t size() const { return static_cast<std::int32_t>(options.ensemble.size()); }
  std::int32_t majority() const { return size() / 2 + 1; }
  std::int32_t self() const {
    return static_cast<std::int32_t>(std::ranges::find(options.ensemble, process.host_id()) -
                                     options.ensemble.begin());
  }

  /// A fiber that may use the disk.
  void spawn(std::function<void()> body) const {
    process.spawn([&owner = process, work = std::move(body)] {
      try {
        work();
      } catch (const sim::IoError& error) {
        owner.exit(sim::ExitReason::halted, error.what());
      }
    });
  }
};

}  // namespace ksim
