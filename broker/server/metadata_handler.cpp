#include "broker/server/metadata_handler.hpp"

namespace ksim {

MetadataResponse MetadataHandler::answer(const MetadataRequest& request) {
  const MetadataImage& image = context_.coordinator.image();
  MetadataResponse response;
  response.cluster_id = cluster_id;
  for (const BrokerImage& broker : image.brokers()) {
    if (!broker.fenced) response.brokers.push_back({broker.id, broker.host, broker.port, rack_of(broker)});
  }
  // Clients cannot reach a KRaft controller, so they are sent to any broker, which forwards.
  if (const std::optional<BrokerId> controller = context_.coordinator.controller()) {
    response.controller_id = *controller;
  } else if (!response.brokers.empty()) {
    response.controller_id = response.brokers[random_.below(response.brokers.size())].node_id;
  }

  if (!request.topics) {
    for (const TopicImage& topic : image.topics()) {
      if (!topic.partitions.empty()) response.topics.push_back(describe(topic));
    }
    return response;
  }
  for (const MetadataRequest::Topic& asked : *request.topics) {
    const bool by_id = asked.topic_id.valid() || !asked.name;
    const TopicImage* topic = by_id ? image.topic(asked.topic_id) : image.topic(*asked.name);
    if (topic != nullptr && !topic->partitions.empty()) {
      response.topics.push_back(describe(*topic));
    } else if (by_id) {
      response.topics.push_back({.error_code = ErrorCode::unknown_topic_id, .topic_id = asked.topic_id});
    } else {
      response.topics.push_back({ErrorCode::unknown_topic_or_partition, asked.name});
      if (request.allow_auto_topic_creation && context_.config.auto_create_topics_enable)
        auto_create(*asked.name);
    }
  }
  return response;
}

MetadataResponse::Topic MetadataHandler::describe(const TopicImage& topic) const {
  const Switches& has = context_.config.has;
  MetadataResponse::Topic described{.name = topic.name, .topic_id = topic.id};
  described.partitions.reserve(topic.partitions.size());
  for (const PartitionState& state : topic.partitions) {
    MetadataResponse::Partition& row = described.partitions.emplace_back();
    const BrokerImage* leader = context_.coordinator.image().broker(state.leader);
    if (leader != nullptr && !leader->fenced) row.leader_id = state.leader;
    row.error_code = row.leader_id.valid() ? ErrorCode::none : ErrorCode::leader_not_available;
    row.partition_index = static_cast<std::int32_t>(described.partitions.size() - 1);
    if (has.client_leader_epochs && has.leader_epochs) row.leader_epoch = state.leader_epoch;
    row.replica_nodes = to_list(state.replicas);
    row.isr_nodes = to_list(state.isr);
    for (const BrokerId id : state.replicas) {
      const BrokerImage* broker = context_.coordinator.image().broker(id);
      if (broker == nullptr || broker->fenced) row.offline_replicas.push_back(id);
    }
  }
  return described;
}

void MetadataHandler::auto_create(const std::string& topic) {
  if (!being_created_.insert(topic).second) return;
  CreateTopicsRequest request;
  request.timeout_ms = static_cast<std::int32_t>(sim::to_millis(context_.config.request_timeout));
  request.topics.push_back(
      {.name = topic,
       .num_partitions = context_.config.num_partitions,
       .replication_factor = static_cast<std::int16_t>(context_.config.default_replication_factor)});
  context_.coordinator.forward(std::move(request),
                               [this, topic](const auto& /*response*/) { being_created_.erase(topic); });
}

}  // namespace ksim
