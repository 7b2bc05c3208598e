#include "broker/metadata/image.hpp"

#include <algorithm>
#include <utility>

#include "broker/releases/dynamic_settings.hpp"
#include "broker/releases/spelling.hpp"

namespace ksim {
namespace {

ReplicaList compact(const BrokerList& brokers) { return ReplicaList(as_span(brokers)); }

BrokerId first_or_none(const BrokerList& brokers) { return brokers.empty() ? BrokerId() : brokers.front(); }

RegisterBrokerRecord registration_of(const BrokerImage& broker) {
  RegisterBrokerRecord record{.broker_id = broker.id,
                              .incarnation_id = broker.incarnation,
                              .broker_epoch = broker.epoch,
                              .end_points = {{.name = "PLAINTEXT", .host = broker.host, .port = broker.port}},
                              .fenced = broker.fenced,
                              .in_controlled_shutdown = broker.in_controlled_shutdown};
  if (broker.directory.valid()) record.log_dirs = {broker.directory};
  if (!broker.rack.empty()) record.rack = broker.rack;
  return record;
}

MetadataDelta::DeletedTopic deletion_of(const TopicImage& topic) {
  return {topic.name, topic.id, static_cast<std::int32_t>(topic.partitions.size())};
}

void update_reassignment(TopicImage& topic, std::int32_t index, const std::optional<BrokerList>& adding,
                         const std::optional<BrokerList>& removing) {
  if (!adding && !removing) return;
  Reassignment& move = topic.reassignments[index];
  if (adding) move.adding = *adding;
  if (removing) move.removing = *removing;
  if (!move.in_progress()) topic.reassignments.erase(index);
}

}  // namespace

const Reassignment& MetadataImage::reassignment(PartitionId id) const {
  static const Reassignment none;
  const TopicImage* owner = topic(id.topic);
  if (owner == nullptr) return none;
  const auto found = owner->reassignments.find(id.index);
  return found == owner->reassignments.end() ? none : found->second;
}

const Settings& MetadataImage::broker_settings(BrokerId id) const {
  static const Settings none;
  const auto found = broker_settings_.find(id);
  return found == broker_settings_.end() ? none : found->second;
}

Settings MetadataImage::dynamic_settings(BrokerId id) const {
  Settings settings = broker_settings(id);
  settings.insert(broker_settings().begin(), broker_settings().end());
  return settings;
}

TopicConfig MetadataImage::effective_config(const TopicImage& topic, const BrokerConfig& node,
                                            BrokerId id) const {
  BrokerConfig current = node;
  apply_dynamic_settings(current, dynamic_settings(id));
  return make_topic_config(current, topic.overrides);
}

DirectoryList MetadataImage::directories(const PartitionState& partition) const {
  DirectoryList directories;
  for (const std::uint32_t key : partition.directory_keys) directories.push_back(directories_[key]);
  return directories;
}

Uuid MetadataImage::directory(const PartitionState& partition, BrokerId broker) const {
  const auto index =
      static_cast<std::size_t>(std::ranges::find(partition.replicas, broker) - partition.replicas.begin());
  return index < partition.directory_keys.size() ? directories_[partition.directory_keys[index]] : Uuid{};
}

std::int16_t MetadataImage::feature_level(std::string_view name) const {
  const auto found = features_.find(name);
  return found == features_.end() ? std::int16_t{0} : found->second;
}

bool MetadataImage::apply(const MetadataRecord& record, MetadataDelta* delta) {
  return std::visit([&](const auto& typed) { return replay(typed, delta); }, record);
}

void MetadataImage::put(PartitionId id, PartitionState state) {
  std::vector<PartitionState>& partitions = find(topics_by_id_, id.topic)->partitions;
  const auto index = static_cast<std::size_t>(id.index);
  if (index >= partitions.size()) partitions.resize(index + 1);
  partitions[index] = std::move(state);
}

void MetadataImage::replace(MetadataImage next, MetadataDelta& delta) {
  for (const TopicImage& old_topic : topics()) {
    if (next.topic(old_topic.id) == nullptr) delta.deleted_topics.push_back(deletion_of(old_topic));
  }
  for (const TopicImage& new_topic : next.topics()) {
    PartitionId id{new_topic.id, 0};
    for (const PartitionState& state : new_topic.partitions) {
      const PartitionState* old_state = partition(id);
      if (old_state == nullptr || old_state->partition_epoch != state.partition_epoch) {
        delta.partitions.push_back(id);
      }
      ++id.index;
    }
  }
  delta.brokers_changed = true;
  delta.settings_changed = true;
  *this = std::move(next);
}

void MetadataImage::normalise(MetadataDelta& delta) const {
  std::vector<PartitionId>& ids = delta.partitions;
  if (!delta.deleted_topics.empty()) {
    std::erase_if(ids, [this](PartitionId id) { return partition(id) == nullptr; });
  }
  if (!std::ranges::is_sorted(ids)) std::ranges::sort(ids);
  ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
}

void MetadataImage::write(const std::function<void(const MetadataRecord&)>& sink) const {
  for (const auto& [name, level] : features_) sink(FeatureLevelRecord{name, level});
  for (const auto& [id, settings] : broker_settings_) {
    const std::string resource = id.valid() ? std::to_string(id.value) : "";
    for (const auto& [name, value] : settings)
      sink(ConfigRecord{ConfigRecord::Resource::broker, resource, name, value});
  }
  for (const BrokerImage& each : brokers()) sink(registration_of(each));
  for (const TopicImage& each : topics()) {
    sink(TopicRecord{each.name, each.id});
    for (const auto& [name, value] : each.overrides) {
      sink(ConfigRecord{ConfigRecord::Resource::topic, each.name, name, value});
    }
    std::int32_t index = 0;
    for (const PartitionState& state : each.partitions) sink(to_record({each.id, index++}, state));
  }
  if (producer_ids_.broker_id.valid()) sink(producer_ids_);
}

PartitionRecord MetadataImage::to_record(PartitionId id, const PartitionState& state) const {
  PartitionRecord record{.partition_id = id.index,
                         .topic_id = id.topic,
                         .replicas = to_list(state.replicas),
                         .isr = to_list(state.isr),
                         .removing_replicas = reassignment(id).removing,
                         .adding_replicas = reassignment(id).adding,
                         .leader = state.leader,
                         .leader_epoch = state.leader_epoch,
                         .partition_epoch = state.partition_epoch,
                         .directories = directories(state)};
  if (state.recovering) record.leader_recovery_state = LeaderRecoveryState::recovering;
  if (!state.elr.empty()) record.eligible_leader_replicas = to_list(state.elr);
  if (state.last_known_elr.valid()) record.last_known_elr = BrokerList{state.last_known_elr};
  return record;
}

bool MetadataImage::replay(const NoOpRecord& /*record*/, MetadataDelta* /*delta*/) { return true; }

bool MetadataImage::replay(const RegisterBrokerRecord& record, MetadataDelta* delta) {
  if (record.end_points.empty()) return false;
  BrokerImage& entry = brokers_[record.broker_id];
  entry = {.id = record.broker_id,
           .epoch = record.broker_epoch,
           .incarnation = record.incarnation_id,
           .host = record.end_points.front().host,
           .port = record.end_points.front().port,
           .rack = record.rack.value_or(""),
           .directory = record.log_dirs.empty() ? Uuid{} : record.log_dirs.front(),
           .fenced = record.fenced,
           .in_controlled_shutdown = record.in_controlled_shutdown};
  brokers_by_id_[entry.id] = &entry;
  if (delta != nullptr) delta->brokers_changed = true;
  return true;
}

bool MetadataImage::replay(const BrokerRegistrationChangeRecord& record, MetadataDelta* delta) {
  using Fencing = BrokerRegistrationChangeRecord::Fencing;
  BrokerImage* entry = find(brokers_by_id_, record.broker_id);
  if (entry == nullptr || entry->epoch != record.broker_epoch) return false;
  if (record.fenced != Fencing::unchanged) entry->fenced = record.fenced == Fencing::fence;
  if (record.in_controlled_shutdown) entry->in_controlled_shutdown = true;
  if (delta != nullptr) delta->brokers_changed = true;
  return true;
}

bool MetadataImage::replay(const TopicRecord& record, MetadataDelta* /*delta*/) {
  if (topic(record.topic_id) != nullptr || topic(record.name) != nullptr) return false;
  TopicImage& entry = topics_[record.name];
  entry.name = record.name;
  entry.id = record.topic_id;
  topics_by_id_[entry.id] = &entry;
  topics_by_name_[entry.name] = &entry;
  return true;
}

bool MetadataImage::replay(const RemoveTopicRecord& record, MetadataDelta* delta) {
  const TopicImage* entry = topic(record.topic_id);
  if (entry == nullptr) return false;
  if (delta != nullptr) delta->deleted_topics.push_back(deletion_of(*entry));
  topics_by_id_.erase(entry->id);
  topics_by_name_.erase(entry->name);
  topics_.erase(topics_.find(entry->name));
  return true;
}

Settings* MetadataImage::settings_named_by(const ConfigRecord& record) {
  if (record.resource_type == ConfigRecord::Resource::topic) {
    TopicImage* entry = find(topics_by_name_, std::string_view(record.resource_name));
    return entry == nullptr ? nullptr : &entry->overrides;
  }
  return &broker_settings_[broker_resource(record.resource_name)];
}

bool MetadataImage::replay(const ConfigRecord& record, MetadataDelta* delta) {
  Settings* settings = settings_named_by(record);
  if (settings == nullptr) return false;
  const bool of_new_topic = record.resource_type == ConfigRecord::Resource::topic &&
                            topic(record.resource_name)->partitions.empty();
  if (delta != nullptr && !of_new_topic) delta->settings_changed = true;
  if (record.value) {
    (*settings)[record.name] = *record.value;
  } else {
    settings->erase(record.name);
  }
  return true;
}

bool MetadataImage::replay(const PartitionRecord& record, MetadataDelta* delta) {
  TopicImage* entry = find(topics_by_id_, record.topic_id);
  if (entry == nullptr || std::cmp_not_equal(record.partition_id, entry->partitions.size())) return false;
  if (record.replicas.empty()) return false;
  if (!record.directories.empty() && record.directories.size() != record.replicas.size()) return false;
  std::vector<PartitionState>& partitions = entry->partitions;
  // Doubling would leave up to half of the largest allocation in every broker unused.
  if (partitions.size() == partitions.capacity()) partitions.reserve(partitions.size() * 9 / 8 + 4);
  partitions.push_back({.replicas = compact(record.replicas),
                        .isr = compact(record.isr),
                        .elr = compact(record.eligible_leader_replicas.value_or(BrokerList())),
                        .last_known_elr = first_or_none(record.last_known_elr.value_or(BrokerList())),
                        .leader = record.leader,
                        .leader_epoch = record.leader_epoch,
                        .partition_epoch = record.partition_epoch,
                        .recovering = record.leader_recovery_state == LeaderRecoveryState::recovering,
                        .directory_keys = intern(record.directories)});
  if (!record.adding_replicas.empty() || !record.removing_replicas.empty()) {
    update_reassignment(*entry, record.partition_id, record.adding_replicas, record.removing_replicas);
  }
  if (delta != nullptr) delta->partitions.push_back({record.topic_id, record.partition_id});
  return true;
}

bool MetadataImage::replay(const PartitionChangeRecord& record, MetadataDelta* delta) {
  TopicImage* entry = find(topics_by_id_, record.topic_id);
  const auto index = static_cast<std::size_t>(record.partition_id);
  if (entry == nullptr || index >= entry->partitions.size()) return false;
  PartitionState& state = entry->partitions[index];
  const std::size_t replicas = record.replicas ? record.replicas->size() : state.replicas.size();
  if (replicas == 0 || (record.directories && record.directories->size() != replicas)) return false;
  merge(state, record);
  if (record.directories || record.replicas)
    state.directory_keys = intern(record.directories.value_or(DirectoryList()));
  update_reassignment(*entry, record.partition_id, record.adding_replicas, record.removing_replicas);
  if (delta != nullptr) delta->partitions.push_back(record.partition());
  return true;
}

bool MetadataImage::replay(const FeatureLevelRecord& record, MetadataDelta* /*delta*/) {
  features_[record.name] = record.feature_level;
  return true;
}

bool MetadataImage::replay(const ProducerIdsRecord& record, MetadataDelta* /*delta*/) {
  producer_ids_ = record;
  return true;
}

bool MetadataImage::replay(const ClearElrRecord& record, MetadataDelta* delta) {
  if (!record.topic_name.empty() && topic(record.topic_name) == nullptr) return false;
  for (const PartitionId id : partitions_cleared_by(record)) {
    replay(PartitionChangeRecord{.partition_id = id.index,
                                 .topic_id = id.topic,
                                 .eligible_leader_replicas = BrokerList(),
                                 .last_known_elr = BrokerList()},
           delta);
  }
  return true;
}

std::vector<PartitionId> MetadataImage::partitions_cleared_by(const ClearElrRecord& record) const {
  std::vector<PartitionId> cleared;
  for (const TopicImage& each : topics()) {
    if (!record.topic_name.empty() && each.name != record.topic_name) continue;
    PartitionId id{each.id, 0};
    for (const PartitionState& state : each.partitions) {
      if (!state.elr.empty() || state.last_known_elr.valid()) cleared.push_back(id);
      ++id.index;
    }
  }
  return cleared;
}

CompactList<std::uint32_t> MetadataImage::intern(const DirectoryList& directories) {
  sim::SmallVector<std::uint32_t, 4> keys;
  for (const Uuid directory : directories) {
    const auto [entry, added] =
        directory_keys_.try_emplace(directory, static_cast<std::uint32_t>(directories_.size()));
    if (added) directories_.push_back(directory);
    keys.push_back(entry->second);
  }
  return CompactList<std::uint32_t>({keys.data(), keys.size()});
}

BrokerId broker_resource(std::string_view name) {
  return BrokerId(static_cast<std::int32_t>(parse_integer(name).value_or(-1)));
}

void merge(PartitionState& state, const PartitionChangeRecord& change) {
  if (change.replicas) state.replicas = compact(*change.replicas);
  if (change.isr) state.isr = compact(*change.isr);
  if (change.eligible_leader_replicas) state.elr = compact(*change.eligible_leader_replicas);
  if (change.last_known_elr) state.last_known_elr = first_or_none(*change.last_known_elr);
  if (change.leader != PartitionChangeRecord::same_leader) {
    state.leader = change.leader;
    ++state.leader_epoch;
  }
  if (change.leader_recovery_state != PartitionChangeRecord::same_recovery_state) {
    state.recovering = change.leader_recovery_state == LeaderRecoveryState::recovering;
  }
  ++state.partition_epoch;
}

}  // namespace ksim
