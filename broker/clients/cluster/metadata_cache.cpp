#include "broker/clients/cluster/metadata_cache.hpp"

#include <algorithm>

namespace ksim {

MetadataCache::MetadataCache(ConnectionContext& context, const std::vector<sim::HostId>& bootstrap)
    : context_(context), bootstrap_count_(bootstrap.size()) {
  KSIM_ASSERT(!bootstrap.empty());
  BrokerId id(-1);
  for (const sim::HostId host : bootstrap) {
    connections_.emplace_back(context, connections_.size(), id, host);
    id += -1;
  }
  rebootstrap();
}

TopicRoutes& MetadataCache::topic(std::string_view name) {
  const auto [entry, added] = topics_.try_emplace(std::string(name));
  if (added) entry->second.name = name;
  return entry->second;
}

BrokerConnection* MetadataCache::broker(BrokerId id) const {
  if (bootstrapping_) return nullptr;
  const auto found = std::ranges::lower_bound(brokers_, id, {}, &BrokerConnection::id);
  return found != brokers_.end() && (*found)->id() == id ? *found : nullptr;
}

void MetadataCache::add_broker(BrokerId id, const std::string& host) {
  BrokerConnection*& connection = connection_by_id_[id];
  if (connection == nullptr) {
    const sim::Host* address = context_.process.simulation().find_host(host);
    KSIM_ASSERT(address != nullptr);
    connection = &connections_.emplace_back(context_, connections_.size(), id, address->id());
  }
  const auto place = std::ranges::lower_bound(brokers_, id, {}, &BrokerConnection::id);
  if (place == brokers_.end() || *place != connection) brokers_.insert(place, connection);
}

MetadataRequest MetadataCache::request(bool only_new_topics) const {
  MetadataRequest request;
  request.topics.emplace();
  for (const auto& [name, topic] : topics_) {
    if (topic.tracked && (topic.is_new || !only_new_topics)) request.topics->push_back({{}, name});
  }
  return request;
}

bool MetadataCache::has_new_topics() const {
  return std::ranges::any_of(topics_, [](const auto& entry) { return entry.second.is_new; });
}

MetadataCache::Verdict MetadataCache::apply(const MetadataResponse& response) {
  bootstrapping_ = false;
  controller_ = response.controller_id;
  brokers_.clear();
  for (const MetadataResponse::Broker& node : response.brokers) add_broker(node.node_id, node.host);
  Verdict verdict;
  for (const MetadataResponse::Topic& answer : response.topics) {
    const auto found = topics_.find(answer.name.value_or(""));
    if (found != topics_.end()) apply(found->second, answer, verdict);
  }
  for (auto& [name, topic] : topics_) resolve_leaders(topic);
  return verdict;
}

void MetadataCache::apply(TopicRoutes& topic, const MetadataResponse::Topic& answer, Verdict& verdict) const {
  if (!topic.is_new && topic.needed_until <= context_.process.now()) topic.tracked = false;
  topic.is_new = false;
  topic.error = answer.error_code;
  if (!topic.tracked || answer.error_code != ErrorCode::none) {
    topic.partitions.clear();
    verdict.incomplete |= topic.tracked && invalidates_metadata(answer.error_code);
    return;
  }
  // The epochs of a re-created topic start again.
  if (topic.id != answer.topic_id) topic.partitions.clear();
  topic.id = answer.topic_id;
  topic.partitions.resize(answer.partitions.size());
  for (const MetadataResponse::Partition& partition : answer.partitions) {
    PartitionRoute& route = topic.partitions.at(partition.partition_index);
    verdict.incomplete |= invalidates_metadata(partition.error_code);
    const LeaderEpoch epoch =
        context_.config.has.client_leader_epochs ? partition.leader_epoch : LeaderEpoch{};
    verdict.progress |= epoch > route.epoch;
    // A broker that lags behind must not undo what another has told us.
    if (epoch.valid() && epoch < route.epoch) continue;
    route.leader_id = partition.leader_id;
    route.epoch = epoch;
  }
}

void MetadataCache::resolve_leaders(TopicRoutes& topic) const {
  topic.available.clear();
  std::int32_t index = 0;
  for (PartitionRoute& route : topic.partitions) {
    route.leader = broker(route.leader_id);
    if (route.leader != nullptr) topic.available.push_back(index);
    ++index;
  }
}

bool MetadataCache::apply_hint(TopicRoutes& topic, std::int32_t index, LeaderIdAndEpoch leader,
                               const std::vector<NodeEndpoint>& endpoints) {
  if (!context_.config.has.leader_hints) return false;
  if (!leader.leader_id.valid() || static_cast<std::size_t>(index) >= topic.partitions.size()) return false;
  PartitionRoute& route = topic.partitions[index];
  if (leader.leader_epoch <= route.epoch) return false;
  for (const NodeEndpoint& node : endpoints) add_broker(node.node_id, node.host);
  BrokerConnection* connection = broker(leader.leader_id);
  if (connection == nullptr) return false;
  if (route.leader == nullptr)
    topic.available.insert(std::ranges::lower_bound(topic.available, index), index);
  route = {connection, leader.leader_id, leader.leader_epoch};
  return true;
}

void MetadataCache::rebootstrap() {
  bootstrapping_ = true;
  brokers_.clear();
  for (std::size_t slot = 0; slot < bootstrap_count_; ++slot) brokers_.push_back(&connections_[slot]);
  for (auto& [name, topic] : topics_) {
    topic.partitions.clear();
    topic.available.clear();
  }
}

}  // namespace ksim
