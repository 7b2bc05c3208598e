#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "broker/controller/zookeeper/ensemble/server.hpp"
#include "broker/controller/zookeeper/ensemble/tree.hpp"
#include "broker/controller/zookeeper/znodes.hpp"
#include "broker/metadata/image.hpp"
#include "sim/kernel/timer.hpp"

namespace ksim {

/// Tells what ZooKeeper commits in the coordinator's events (controller_events.hpp), each change once,
/// however the servers come and go. It stands outside the cluster, and no node learns anything from it.
class ZkChronicle final : public ZkObserver {
 public:
  /// `config` gives the min.insync.replicas of a topic that sets none.
  ZkChronicle(sim::Simulation& simulation, BrokerConfig config);

  void on_commit(sim::HostId leader, std::span<const ZkTransaction> history) override;
  bool lost_history() const { return lost_history_; }

 private:
  struct Topic {
    znode::Topic layout;
    /// As last told.
    std::vector<std::optional<znode::State>> states;
  };

  template <class Event>
  void emit(const Event& event);

  void tell_pending();
  void tell_next();
  void tell_loss(std::size_t survivors);
  void tell(const ZkTransaction& transaction, const ZkTree::Change& change);
  void tell_broker(const ZkTransaction& transaction, BrokerId broker, const ZkAnswer& node);
  void tell_topic(const std::string& name, const znode::Topic& layout);
  void tell_partition(const std::string& name, std::int32_t index, bool reassigned);
  void tell_settings(const std::string& path, const Settings& settings);

  sim::Simulation& simulation_;
  BrokerConfig config_;
  // Events come from a task of the world, since a trigger may kill the server in the middle of them.
  sim::Timer teller_;
  sim::HostId leader_;
  // Each committed transaction's zxid and time. Unlike the zxid alone, the pair never recurs.
  std::vector<std::pair<Zxid, std::int64_t>> committed_;
  std::deque<ZkTransaction> pending_;
  // After a loss, what survives has been told already.
  std::optional<std::size_t> survivors_;

  ZkTree tree_;
  // Only the topics' ids and the settings.
  MetadataImage image_;
  std::map<std::string, Topic, std::less<>> topics_;
  std::map<BrokerId, BrokerEpoch> registered_;
  Offset batches_{0};
  bool lost_history_ = false;
  bool muted_ = false;
  bool batch_open_ = false;
};

}  // namespace ksim
