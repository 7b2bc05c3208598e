#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <map>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "broker/replication/partition.hpp"
#include "broker/replication/replica_fetcher.hpp"

namespace ksim {

/// A hosted replica, or the error that a request for it gets.
struct PartitionLookup {
  Partition* partition = nullptr;
  ErrorCode error = ErrorCode::none;
};

/// One broker's replicas: it gives them the roles that the metadata says, and keeps followers fetching.
class ReplicaManager {
 public:
  explicit ReplicaManager(const ReplicaContext& context);

  /// The first call loads the logs. Blocks.
  void apply(const MetadataImage& image, const MetadataDelta& delta);
  /// ZooKeeper mode: see CoordinatorListener. Both block.
  bool take_pushed_role(const PartitionId& id, const PartitionState& state);
  void stop_replica(const PartitionId& id, LeaderEpoch epoch, bool remove);
  void on_isr_result(const IsrProposal& proposal, const IsrResult& result);

  /// Keep the partition with shared_from_this() across anything that blocks.
  PartitionLookup find(const PartitionId& id) const {
    const auto found = partitions_.find(id);
    return found != partitions_.end() ? PartitionLookup{found->second.partition.get()} : explain_absence(id);
  }
  PartitionLookup find(std::string_view topic, std::int32_t index) const;

  /// From now on, a replica that has left the ISR stops fetching, so that it does not rejoin.
  void begin_controlled_shutdown() { in_controlled_shutdown_ = true; }
  /// Stops fetching and the ISR checks.
  void stop();

 private:
  struct Hosted {
    std::shared_ptr<Partition> partition;
    ReplicaFetcher* fetcher = nullptr;
  };

  PartitionLookup explain_absence(const PartitionId& id) const;
  std::shared_ptr<const TopicConfig> config_of(const TopicImage& topic);
  // In replica_settings.cpp.
  void apply_settings(const MetadataImage& image);
  void set_quotas(Hosted& hosted);

  /// Returns their replicas on this broker.
  std::vector<PartitionId> forget_deleted_topics(const MetadataDelta& delta);
  void remove_replicas(const std::vector<PartitionId>& ids);
  Hosted& host(const MetadataImage& image, const PartitionId& id);
  void take_role(const MetadataImage& image, const PartitionId& id, const PartitionState& state);
  void start_fetching(Hosted& hosted, const BrokerImage& leader);
  static void stop_fetching(Hosted& hosted);
  void check_isrs();

  ReplicaContext context_;
  boost::unordered_flat_map<PartitionId, Hosted> partitions_;
  // The same partitions, for visiting in a repeatable order.
  std::map<PartitionId, Partition*> in_order_;
  // And again, since walking a map misses the cache at every step. Empty when out of date.
  std::vector<Partition*> listed_;
  std::map<Uuid, std::shared_ptr<const TopicConfig>> topic_configs_;
  // A log that is blocked on its disk may still be reading one.
  std::vector<std::shared_ptr<const TopicConfig>> replaced_configs_;
  ReplicationQuota leader_quota_{context_.config, context_.process.now()};
  ReplicationQuota follower_quota_{context_.config, sim::never};
  std::map<std::pair<BrokerId, std::int32_t>, ReplicaFetcher> fetchers_;
  sim::Timer isr_check_;
  bool loaded_ = false;
  bool in_controlled_shutdown_ = false;
};

}  // namespace ksim
