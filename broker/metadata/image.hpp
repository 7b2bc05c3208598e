#pragma once

#include <boost/container_hash/hash.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <functional>
#include <map>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

#include "broker/metadata/compact_list.hpp"
#include "broker/metadata/records.hpp"
#include "broker/releases/settings.hpp"

namespace ksim {

using ReplicaList = CompactList<BrokerId>;

inline BrokerSpan as_span(const ReplicaList& brokers) { return brokers.span(); }
inline BrokerList to_list(const ReplicaList& brokers) { return {brokers.begin(), brokers.end()}; }
/// The broker that a setting's resource names; none for the whole cluster.
BrokerId broker_resource(std::string_view name);

struct PartitionState {
  /// In assignment order: the first is the preferred leader.
  ReplicaList replicas;
  ReplicaList isr;
  /// Eligible leader replicas: out of the ISR, yet known to hold everything committed.
  ReplicaList elr;
  /// Kafka's last known ELR, which only ever holds the last leader of a partition that has none.
  BrokerId last_known_elr;
  BrokerId leader;
  LeaderEpoch leader_epoch;
  PartitionEpoch partition_epoch;
  /// The leader was elected uncleanly, and has not yet told the controller that it has recovered.
  bool recovering = false;
  /// One for each replica, or none at all. Read them with MetadataImage::directories().
  CompactList<std::uint32_t> directory_keys;
};

/// A move in progress. Both lists are among the partition's replicas.
struct Reassignment {
  BrokerList adding;
  BrokerList removing;

  bool in_progress() const { return !adding.empty() || !removing.empty(); }
};

/// Applies all of a change but its directories and its reassignment.
void merge(PartitionState& state, const PartitionChangeRecord& change);

struct TopicImage {
  std::string name;
  Uuid id;
  /// The topic's own settings. See MetadataImage::effective_config().
  Settings overrides;
  std::vector<PartitionState> partitions;
  /// By partition, and only those in progress: kept apart, since few partitions have one.
  std::map<std::int32_t, Reassignment> reassignments;
};

struct BrokerImage {
  BrokerId id;
  BrokerEpoch epoch;
  Uuid incarnation;
  std::string host;
  std::uint16_t port = 0;
  /// Empty if it has none.
  std::string rack;
  /// Its one log directory, which gets a new id when the disk is wiped. Invalid before KIP-858.
  Uuid directory;
  bool fenced = true;
  bool in_controlled_shutdown = false;

  /// May lead, and may join an ISR.
  bool active() const { return !fenced && !in_controlled_shutdown; }
};

/// How an image differs from the one before it.
struct MetadataDelta {
  struct DeletedTopic {
    std::string name;
    Uuid id;
    std::int32_t partitions = 0;
  };

  /// New or changed. A listener gets them sorted, each once, and all present in the image.
  std::vector<PartitionId> partitions;
  /// Apply these first: a new topic may have the same name.
  std::vector<DeletedTopic> deleted_topics;
  bool brokers_changed = false;
  /// A setting of some topic, some broker or the cluster has changed, other than with a topic's creation.
  bool settings_changed = false;

  bool empty() const {
    return partitions.empty() && deleted_topics.empty() && !brokers_changed && !settings_changed;
  }
};

/// The cluster's metadata as of one offset of the metadata log. Lookups return null for what is unknown.
/// A pointer to a topic or broker stays valid until that is deleted or the image is replaced, so do not
/// keep one beyond a blocking call.
class MetadataImage {
 public:
  MetadataImage() = default;
  MetadataImage(MetadataImage&&) = default;
  MetadataImage& operator=(MetadataImage&&) = default;

  /// Of the last record that it covers.
  Offset offset() const { return offset_; }
  void set_offset(Offset offset) { offset_ = offset; }

  const TopicImage* topic(Uuid id) const { return find(topics_by_id_, id); }
  const TopicImage* topic(std::string_view name) const { return find(topics_by_name_, name); }
  const BrokerImage* broker(BrokerId id) const { return find(brokers_by_id_, id); }
  const PartitionState* partition(PartitionId id) const {
    const TopicImage* found = topic(id.topic);
    const auto index = static_cast<std::size_t>(id.index);
    return found != nullptr && index < found->partitions.size() ? &found->partitions[index] : nullptr;
  }

  /// Ranges of `const TopicImage&` by name, and of `const BrokerImage&` by id.
  auto topics() const { return std::views::values(topics_); }
  auto brokers() const { return std::views::values(brokers_); }

  /// Empty lists if there is none.
  const Reassignment& reassignment(PartitionId id) const;
  /// The dynamic settings of one broker, or with no id those of the whole cluster.
  const Settings& broker_settings(BrokerId id = {}) const;
  /// A broker's dynamic settings, and the cluster's where it has none.
  Settings dynamic_settings(BrokerId id) const;
  /// A topic's own settings outrank the dynamic ones of broker `id`, and those outrank `node`. With ELR the
  /// cluster always has a min.insync.replicas, so a node's own counts for nothing. Throws SettingError.
  TopicConfig effective_config(const TopicImage& topic, const BrokerConfig& node, BrokerId id = {}) const;
  DirectoryList directories(const PartitionState& partition) const;
  /// The log directory that holds this broker's replica; invalid if that is not known.
  Uuid directory(const PartitionState& partition, BrokerId broker) const;
  std::vector<PartitionId> partitions_cleared_by(const ClearElrRecord& record) const;
  /// 0 if the feature is off.
  std::int16_t feature_level(std::string_view name) const;
  ProducerId next_producer_id() const { return producer_ids_.next_producer_id; }

  /// False, with nothing changed, if the record does not fit: it names an unknown topic, for example.
  bool apply(const MetadataRecord& record, MetadataDelta* delta = nullptr);
  /// For an image that a ZooKeeper-mode controller pushes. The topic must exist. Any earlier partitions that
  /// it lacks are left without replicas.
  void put(PartitionId id, PartitionState state);
  /// Takes over the content of `next`.
  void replace(MetadataImage next, MetadataDelta& delta);
  /// Sorts the delta's partitions, and drops repeats and those that are gone.
  void normalise(MetadataDelta& delta) const;
  /// The records that rebuild this image from nothing.
  void write(const std::function<void(const MetadataRecord&)>& sink) const;

 private:
  template <class Key, class Value>
  using Index = boost::unordered_flat_map<Key, Value*>;

  template <class Key, class Value>
  static Value* find(const Index<Key, Value>& index, Key key) {
    const auto found = index.find(key);
    return found == index.end() ? nullptr : found->second;
  }

  bool replay(const NoOpRecord& record, MetadataDelta* delta);
  bool replay(const RegisterBrokerRecord& record, MetadataDelta* delta);
  bool replay(const BrokerRegistrationChangeRecord& record, MetadataDelta* delta);
  bool replay(const TopicRecord& record, MetadataDelta* delta);
  bool replay(const RemoveTopicRecord& record, MetadataDelta* delta);
  bool replay(const ConfigRecord& record, MetadataDelta* delta);
  bool replay(const PartitionRecord& record, MetadataDelta* delta);
  bool replay(const PartitionChangeRecord& record, MetadataDelta* delta);
  bool replay(const FeatureLevelRecord& record, MetadataDelta* delta);
  bool replay(const ProducerIdsRecord& record, MetadataDelta* delta);
  bool replay(const ClearElrRecord& record, MetadataDelta* delta);
  Settings* settings_named_by(const ConfigRecord& record);
  CompactList<std::uint32_t> intern(const DirectoryList& directories);
  PartitionRecord to_record(PartitionId id, const PartitionState& state) const;

  Offset offset_;
  std::map<std::string, TopicImage, std::less<>> topics_;
  std::map<BrokerId, BrokerImage> brokers_;
  Index<Uuid, TopicImage> topics_by_id_;
  Index<std::string_view, TopicImage> topics_by_name_;
  Index<BrokerId, BrokerImage> brokers_by_id_;
  // The cluster's are under no id.
  std::map<BrokerId, Settings> broker_settings_;
  std::map<std::string, std::int16_t, std::less<>> features_;
  ProducerIdsRecord producer_ids_;
  std::vector<Uuid> directories_;
  boost::unordered_flat_map<Uuid, std::uint32_t> directory_keys_;
};

}  // namespace ksim
