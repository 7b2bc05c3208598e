#include "broker/controller/cluster_state.hpp"

#include <algorithm>
#include <string>

#include "sim/kernel/assert.hpp"

namespace ksim {
namespace {

constexpr const char* elr_feature = "eligible.leader.replicas.version";

void set_member(ClusterState::Partitions& set, PartitionId id, bool member) {
  if (member) {
    set.insert(id);
  } else {
    set.erase(id);
  }
}

}  // namespace

TopicPolicy TopicPolicies::of(const MetadataImage& image, Uuid topic) {
  const auto [entry, added] = known_.try_emplace(topic);
  if (added) {
    const TopicImage& found = *image.topic(topic);
    const TopicConfig config = image.effective_config(found, config_);
    const auto replicas = static_cast<std::int32_t>(found.partitions.front().replicas.size());
    entry->second = {std::min(config.min_insync_replicas, replicas),
                     config_.has.kraft_unclean_elections && config.unclean_leader_election_enable};
  }
  return entry->second;
}

void TopicPolicies::note(const MetadataRecord& record) {
  if (std::holds_alternative<ConfigRecord>(record) || std::holds_alternative<RemoveTopicRecord>(record)) {
    known_.clear();
  } else if (const auto* change = std::get_if<PartitionChangeRecord>(&record); change && change->replicas) {
    known_.erase(change->topic_id);
  }
}

void ClusterState::replay(const MetadataRecord& record) {
  if (std::holds_alternative<NoOpRecord>(record)) return;
  if (const auto* removal = std::get_if<RemoveTopicRecord>(&record)) forget(*image_.topic(removal->topic_id));
  const auto* change = std::get_if<PartitionChangeRecord>(&record);
  if (change != nullptr && change->replicas) reindex_replicas(change->partition(), *change->replicas);
  const bool fits = image_.apply(record);
  KSIM_ASSERT(fits);
  policies_.note(record);
  if (change != nullptr) {
    if (change->leader != PartitionChangeRecord::same_leader || change->replicas)
      index_leader(change->partition());
  } else if (const auto* created = std::get_if<PartitionRecord>(&record)) {
    const PartitionId id{created->topic_id, created->partition_id};
    for (const BrokerId replica : created->replicas) assigned_[replica].insert(id);
    index_leader(id);
  } else if (std::holds_alternative<FeatureLevelRecord>(record)) {
    elr_enabled_ = has_elr(image_);
  }
}

bool ClusterState::is_active(BrokerId broker) const {
  const BrokerImage* found = image_.broker(broker);
  return found != nullptr && found->active();
}

bool ClusterState::has_epoch(BrokerId broker, BrokerEpoch epoch) const {
  const BrokerImage* found = image_.broker(broker);
  return found != nullptr && found->epoch == epoch;
}

bool ClusterState::leads_anything(BrokerId broker) const {
  return std::ranges::any_of(assigned_to(broker),
                             [&](PartitionId id) { return image_.partition(id)->leader == broker; });
}

const ClusterState::Partitions& ClusterState::assigned_to(BrokerId broker) const {
  static const Partitions none;
  const auto found = assigned_.find(broker);
  return found == assigned_.end() ? none : found->second;
}

void ClusterState::index_leader(PartitionId id) {
  const PartitionState& partition = *image_.partition(id);
  set_member(leaderless_, id, !partition.leader.valid());
  set_member(imbalanced_, id, partition.leader != partition.replicas[0]);
}

void ClusterState::reindex_replicas(PartitionId id, const BrokerList& replicas) {
  for (const BrokerId replica : image_.partition(id)->replicas) assigned_[replica].erase(id);
  for (const BrokerId replica : replicas) assigned_[replica].insert(id);
}

void ClusterState::forget(const TopicImage& topic) {
  PartitionId id{topic.id, 0};
  for (const PartitionState& partition : topic.partitions) {
    for (const BrokerId replica : partition.replicas) assigned_[replica].erase(id);
    leaderless_.erase(id);
    imbalanced_.erase(id);
    ++id.index;
  }
}

bool has_elr(const MetadataImage& image) { return image.feature_level(elr_feature) > 0; }

MetadataRecords bootstrap_records(const BrokerConfig& config) {
  // Only marks the log as begun: the switches say what the metadata version would.
  constexpr std::int16_t metadata_version_4_4 = 33;
  MetadataRecords records{FeatureLevelRecord{"metadata.version", metadata_version_4_4}};
  if (!config.has.eligible_leader_replicas) return records;
  records.emplace_back(FeatureLevelRecord{elr_feature, 1});
  records.emplace_back(ConfigRecord{ConfigRecord::Resource::broker, "", "min.insync.replicas",
                                    std::to_string(config.topic_defaults.min_insync_replicas)});
  return records;
}

}  // namespace ksim
