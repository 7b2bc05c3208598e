// How a broker's replicas take up the settings that change while it runs.

#include "broker/releases/dynamic_settings.hpp"
#include "broker/replication/replica_manager.hpp"

namespace ksim {

void ReplicaManager::apply_settings(const MetadataImage& image) {
  // Kafka ignores a throttled rate in a broker's own file.
  BrokerConfig dynamic;
  apply_dynamic_settings(dynamic, image.dynamic_settings(context_.self));
  leader_quota_.set_limit(dynamic.leader_replication_throttled_rate);
  follower_quota_.set_limit(dynamic.follower_replication_throttled_rate);

  for (auto& [id, config] : topic_configs_) {
    const TopicImage* topic = image.topic(id);
    if (topic == nullptr) continue;
    TopicConfig next = image.effective_config(*topic, context_.config, context_.self);
    if (next == *config) continue;
    replaced_configs_.push_back(std::exchange(config, std::make_shared<const TopicConfig>(std::move(next))));
    context_.logs.set_config(topic->name, config);
    for (auto each = in_order_.lower_bound({id, 0}); each != in_order_.end() && each->first.topic == id;
         ++each) {
      set_quotas(partitions_.at(each->first));
    }
  }
}

void ReplicaManager::set_quotas(Hosted& hosted) {
  Partition& partition = *hosted.partition;
  const TopicConfig& config = partition.log().config();
  const auto covered = [&](const ThrottledReplicas& replicas) {
    return replicas.contains(partition.id().index, context_.self.value);
  };
  partition.set_quotas(covered(config.leader_replication_throttled_replicas) ? &leader_quota_ : nullptr,
                       covered(config.follower_replication_throttled_replicas) ? &follower_quota_ : nullptr);
  if (hosted.fetcher != nullptr) hosted.fetcher->refresh_throttle(partition.id());
}

}  // namespace ksim
