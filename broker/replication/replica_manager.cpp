#include "broker/replication/replica_manager.hpp"

#include <vector>

#include "broker/events/replication_events.hpp"

namespace ksim {
namespace {

/// Kafka spreads partitions over fetchers by Java's hash of the topic name.
std::int32_t fetcher_number(std::string_view topic, std::int32_t index, std::int32_t fetchers) {
  std::uint32_t hash = 0;
  for (const char letter : topic) hash = 31 * hash + static_cast<std::uint8_t>(letter);
  const auto key = static_cast<std::int32_t>(31 * hash + static_cast<std::uint32_t>(index));
  return key == std::numeric_limits<std::int32_t>::min() ? 0 : std::abs(key) % fetchers;
}

}  // namespace

ReplicaManager::ReplicaManager(const ReplicaContext& context)
    : context_(context), isr_check_(context.process, [this] { check_isrs(); }) {
  context_.logs.on_start_raised([this](PartitionId id) {
    const auto found = partitions_.find(id);
    if (found == partitions_.end()) return;
    if (found->second.fetcher != nullptr) found->second.fetcher->refresh(id);
    found->second.partition->notify_watchers();
  });
}

PartitionLookup ReplicaManager::find(std::string_view topic, std::int32_t index) const {
  const TopicImage* known = context_.coordinator.image().topic(topic);
  return known != nullptr ? find({known->id, index})
                          : PartitionLookup{.error = ErrorCode::unknown_topic_or_partition};
}

PartitionLookup ReplicaManager::explain_absence(const PartitionId& id) const {
  const MetadataImage& image = context_.coordinator.image();
  if (image.topic(id.topic) == nullptr) return {.error = ErrorCode::unknown_topic_id};
  return {.error = image.partition(id) != nullptr ? ErrorCode::not_leader_or_follower
                                                  : ErrorCode::unknown_topic_or_partition};
}

std::shared_ptr<const TopicConfig> ReplicaManager::config_of(const TopicImage& topic) {
  std::shared_ptr<const TopicConfig>& config = topic_configs_[topic.id];
  if (config == nullptr) {
    config = std::make_shared<const TopicConfig>(
        context_.coordinator.image().effective_config(topic, context_.config, context_.self));
  }
  return config;
}

void ReplicaManager::apply(const MetadataImage& image, const MetadataDelta& delta) {
  if (delta.settings_changed || !loaded_) apply_settings(image);
  if (!std::exchange(loaded_, true)) {
    context_.logs.load([&](std::string_view /*topic*/, PartitionId id) -> std::shared_ptr<const TopicConfig> {
      // In ZooKeeper mode a broker loads every log before it hears which are its own.
      if (context_.coordinator.controller()) {
        const TopicImage* known = image.topic(id.topic);
        return known != nullptr ? config_of(*known)
                                : std::make_shared<const TopicConfig>(context_.config.topic_defaults);
      }
      const PartitionState* state = image.partition(id);
      return state != nullptr && contains(state->replicas, context_.self) ? config_of(*image.topic(id.topic))
                                                                          : nullptr;
    });
    check_isrs();
  }
  // Few of a large cluster's changes are this broker's, so they are picked out in one pass.
  std::vector<PartitionId> led, followed, unwanted = forget_deleted_topics(delta);
  for (const PartitionId& id : delta.partitions) {
    const PartitionState& state = *image.partition(id);
    if (contains(state.replicas, context_.self)) {
      (state.leader == context_.self ? led : followed).push_back(id);
    } else if (partitions_.contains(id)) {
      unwanted.push_back(id);
    }
  }
  remove_replicas(unwanted);
  // Leaders first, as in Kafka: they are what clients wait for.
  for (const auto* ids : {&led, &followed}) {
    for (const PartitionId& id : *ids) take_role(image, id, *image.partition(id));
  }
  for (auto& [key, fetcher] : fetchers_) fetcher.retire_if_idle();
  context_.process.emit(MetadataApplied{image.offset()});
}

std::vector<PartitionId> ReplicaManager::forget_deleted_topics(const MetadataDelta& delta) {
  std::vector<PartitionId> unwanted;
  for (const MetadataDelta::DeletedTopic& topic : delta.deleted_topics) {
    topic_configs_.erase(topic.id);
    for (auto next = in_order_.lower_bound({topic.id, 0});
         next != in_order_.end() && next->first.topic == topic.id; ++next) {
      unwanted.push_back(next->first);
    }
  }
  return unwanted;
}

void ReplicaManager::remove_replicas(const std::vector<PartitionId>& ids) {
  for (const PartitionId& id : ids) {
    if (!partitions_.contains(id)) continue;
    Hosted hosted = partitions_.at(id);
    partitions_.erase(id);
    in_order_.erase(id);
    listed_.clear();
    stop_fetching(hosted);
    hosted.partition->unhost();
  }
  if (!ids.empty()) context_.logs.remove(ids);
}

ReplicaManager::Hosted& ReplicaManager::host(const MetadataImage& image, const PartitionId& id) {
  if (!partitions_.contains(id)) {
    const TopicImage& topic = *image.topic(id.topic);
    auto created = std::make_shared<Partition>(context_, topic.name,
                                               context_.logs.get_or_create(topic.name, id, config_of(topic)));
    in_order_[id] = created.get();
    listed_.clear();
    partitions_[id].partition = std::move(created);
    set_quotas(partitions_.at(id));
  }
  return partitions_.at(id);
}

void ReplicaManager::take_role(const MetadataImage& image, const PartitionId& id,
                               const PartitionState& state) {
  // Only this fiber changes the table, so the reference survives blocking.
  Hosted& hosted = host(image, id);
  const LeaderEpoch old_epoch = hosted.partition->leader_epoch();
  const bool new_epoch = state.leader_epoch > old_epoch;
  const bool starts_afresh =
      new_epoch && (state.leader != hosted.partition->leader() ||
                    truncates_in_new_epoch(context_.config.has, old_epoch, state.leader_epoch));
  const bool leaving = in_controlled_shutdown_ && !contains(state.isr, context_.self);

  if (starts_afresh || leaving) stop_fetching(hosted);
  hosted.partition->apply(state);
  const BrokerImage* leader = image.broker(state.leader);
  if (starts_afresh && !leaving && leader != nullptr && leader->id != context_.self) {
    start_fetching(hosted, *leader);
  } else if (new_epoch && hosted.fetcher != nullptr) {
    hosted.fetcher->carry_on(id);
  }
}

void ReplicaManager::start_fetching(Hosted& hosted, const BrokerImage& leader) {
  const Partition& partition = *hosted.partition;
  const std::pair key(leader.id, fetcher_number(partition.topic(), partition.id().index,
                                                context_.config.num_replica_fetchers));
  auto found = fetchers_.find(key);
  if (found == fetchers_.end()) {
    const sim::HostId address = context_.process.simulation().find_host(leader.host)->id();
    found = fetchers_.try_emplace(key, context_, leader.id, address).first;
  }
  hosted.fetcher = &found->second;
  hosted.fetcher->add(hosted.partition);
}

void ReplicaManager::stop_fetching(Hosted& hosted) {
  if (hosted.fetcher != nullptr) std::exchange(hosted.fetcher, nullptr)->remove(hosted.partition->id());
}

void ReplicaManager::on_isr_result(const IsrProposal& proposal, const IsrResult& result) {
  if (Partition* partition = find(proposal.partition).partition) partition->on_isr_result(proposal, result);
}

void ReplicaManager::check_isrs() {
  const BrokerConfig& config = context_.config;
  const sim::Duration period = config.replica_lag_time_max / (config.has.caught_up_at_previous_fetch ? 2 : 1);
  isr_check_.arm_after(std::max<sim::Duration>(period, std::chrono::milliseconds(1)));
  if (listed_.empty()) {
    for (const auto& [id, partition] : in_order_) listed_.push_back(partition);
  }
  for (Partition* partition : listed_) partition->shrink_isr_if_lagging();
}

void ReplicaManager::stop() {
  isr_check_.cancel();
  for (const auto& [id, partition] : in_order_) stop_fetching(partitions_.at(id));
  for (auto& [key, fetcher] : fetchers_) fetcher.retire_if_idle();
}

}  // namespace ksim
