#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <map>
#include <set>

#include "broker/metadata/image.hpp"

namespace ksim {

/// The settings that elections depend on.
struct TopicPolicy {
  /// At most the replication factor of the topic's first partition.
  std::int32_t min_isr = 1;
  bool unclean_elections = false;
};

/// Works out each topic's policy once.
class TopicPolicies {
 public:
  explicit TopicPolicies(const BrokerConfig& config) : config_(config) {}

  /// The topic must exist and have a partition.
  TopicPolicy of(const MetadataImage& image, Uuid topic);
  /// Call for every record that the image applies.
  void note(const MetadataRecord& record);

 private:
  const BrokerConfig& config_;
  boost::unordered_flat_map<Uuid, TopicPolicy> known_;
};

/// What the controller decides from: every record that it has written, committed or not, with indexes that
/// keep the cost of a decision in proportion to the partitions that it concerns.
class ClusterState {
 public:
  using Partitions = std::set<PartitionId>;

  /// `config` is the controller's, and must outlive this.
  explicit ClusterState(const BrokerConfig& config) : config_(config), policies_(config) {}

  /// The record must fit the image.
  void replay(const MetadataRecord& record);

  const BrokerConfig& config() const { return config_; }
  const MetadataImage& image() const { return image_; }
  TopicPolicy policy(Uuid topic) const { return policies_.of(image_, topic); }
  bool elr_enabled() const { return elr_enabled_; }

  bool is_active(BrokerId broker) const;
  bool has_epoch(BrokerId broker, BrokerEpoch epoch) const;
  bool leads_anything(BrokerId broker) const;

  const Partitions& assigned_to(BrokerId broker) const;
  const Partitions& leaderless() const { return leaderless_; }
  /// Not led by their first replica, or not led at all.
  const Partitions& imbalanced() const { return imbalanced_; }

 private:
  void index_leader(PartitionId id);
  void reindex_replicas(PartitionId id, const BrokerList& replicas);
  void forget(const TopicImage& topic);

  const BrokerConfig& config_;
  MetadataImage image_;
  mutable TopicPolicies policies_;
  bool elr_enabled_ = false;
  std::map<BrokerId, Partitions> assigned_;
  Partitions leaderless_;
  Partitions imbalanced_;
};

/// Settled when the cluster is formatted, so an upgrade does not bring it.
bool has_elr(const MetadataImage& image);

/// What a new cluster's log begins with. With ELR, min.insync.replicas must be the same everywhere, so the
/// controller's value becomes the cluster's.
MetadataRecords bootstrap_records(const BrokerConfig& config);

}  // namespace ksim
