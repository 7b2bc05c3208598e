#include "broker/controller/zookeeper/link/admin_writer.hpp"

#include <algorithm>
#include <map>
#include <variant>

#include "broker/controller/setting_changes.hpp"
#include "broker/controller/topic_admin.hpp"

namespace ksim {
namespace {

RegisterBrokerRecord alive(BrokerId broker, const std::string& rack = {}) {
  return {.broker_id = broker, .end_points = {{}}, .rack = rack, .fenced = false};
}

void add_assignments(const MetadataRecords& records, znode::Topic& topic) {
  for (const MetadataRecord& record : records) {
    const auto* partition = std::get_if<PartitionRecord>(&record);
    if (partition != nullptr && partition->topic_id == topic.id)
      topic.partitions.push_back({partition->replicas});
  }
}

}  // namespace

// The checks and the placement are written for a KRaft controller's state.
void AdminWriter::describe_cluster(ClusterState& cluster) const {
  for (const BrokerImage& broker : self_.image.brokers()) {
    if (!broker.fenced) cluster.replay(alive(broker.id, broker.rack));
  }
  for (const TopicImage& topic : self_.image.topics()) {
    if (!topic.partitions.empty()) cluster.replay(TopicRecord{topic.name, topic.id});
  }
}

ErrorCode AdminWriter::await(sim::Time began, const std::function<bool()>& shown) {
  return updated_.wait_until(began + self_.config.request_timeout, shown) ? ErrorCode::none
                                                                          : ErrorCode::request_timed_out;
}

bool AdminWriter::has_leaders(const std::string& topic, std::size_t partitions) const {
  const TopicImage* known = self_.image.topic(topic);
  return known != nullptr && known->partitions.size() >= partitions &&
         std::ranges::all_of(known->partitions,
                             [](const PartitionState& each) { return each.leader.valid(); });
}

void AdminWriter::store_settings(const std::string& path, const Settings& settings) {
  self_.zookeeper.write({znode::create(path, znode::encode_settings(settings)),
                         znode::set(path, znode::encode_settings(settings))});
}

ErrorCode AdminWriter::create_topic(const std::string& name, const znode::Topic& topic,
                                    const Settings& settings) {
  const std::string path = znode::child(znode::topics, name);
  if (self_.read({ZkLook::exists, path}).code == ZkCode::ok) return ErrorCode::topic_already_exists;
  store_settings(znode::child(znode::topic_settings, name), settings);
  return self_.write(znode::create(path, wire::encode(topic))).code == ZkCode::ok
             ? ErrorCode::none
             : ErrorCode::topic_already_exists;
}

CreateTopicsResponse AdminWriter::answer(const CreateTopicsRequest& request) {
  const sim::Time began = self_.process.now();
  ClusterState cluster(self_.config);
  describe_cluster(cluster);
  // A user's own assignment may name any broker, even one that never ran.
  if (std::ranges::none_of(request.topics, [](const auto& topic) { return topic.assignments.empty(); })) {
    for (const auto& topic : request.topics) {
      for (const auto& assignment : topic.assignments) {
        for (const BrokerId broker : assignment.broker_ids) cluster.replay(alive(broker));
      }
    }
  }
  CreateTopicsResponse response;
  const Decision decision = create_topics(cluster, random_, request, response);
  if (decision.records.empty()) return response;
  for (const MetadataRecord& record : decision.records) cluster.replay(record);
  for (CreateTopicsResponse::Topic& result : response.topics) {
    if (result.error_code != ErrorCode::none) continue;
    znode::Topic topic{result.topic_id};
    add_assignments(decision.records, topic);
    result.error_code = create_topic(result.name, topic, cluster.image().topic(result.name)->overrides);
  }
  for (CreateTopicsResponse::Topic& result : response.topics) {
    if (result.error_code != ErrorCode::none) continue;
    result.error_code = await(
        began, [&] { return has_leaders(result.name, static_cast<std::size_t>(result.num_partitions)); });
  }
  return response;
}

CreatePartitionsResponse AdminWriter::answer(const CreatePartitionsRequest& request) {
  const sim::Time began = self_.process.now();
  CreatePartitionsResponse response;
  for (const CreatePartitionsRequest::Topic& asked : request.topics) {
    const std::string path = znode::child(znode::topics, asked.name);
    znode::Topic topic =
        znode::decode<znode::Topic>(self_.read({ZkLook::data, path})).value_or(znode::Topic{});
    if (std::ranges::any_of(topic.partitions, &znode::Assignment::is_moving)) {
      response.results.push_back({asked.name, ErrorCode::reassignment_in_progress});
      continue;
    }
    ClusterState cluster(self_.config);
    describe_cluster(cluster);
    if (cluster.image().topic(topic.id) == nullptr) {
      response.results.push_back({asked.name, ErrorCode::unknown_topic_or_partition});
      continue;
    }
    std::int32_t index = 0;
    for (const znode::Assignment& each : topic.partitions) {
      cluster.replay(
          PartitionRecord{.partition_id = index++, .topic_id = topic.id, .replicas = each.replicas});
    }
    const Decision decision =
        create_partitions(cluster, random_, {{asked}, 0, request.validate_only}, response);
    if (decision.records.empty()) continue;
    add_assignments(decision.records, topic);
    self_.write(znode::set(path, wire::encode(topic)));
    response.results.back().error_code =
        await(began, [&] { return has_leaders(asked.name, topic.partitions.size()); });
  }
  return response;
}

DeleteTopicsResponse AdminWriter::answer(const DeleteTopicsRequest& request) {
  const sim::Time began = self_.process.now();
  ClusterState cluster(self_.config);
  describe_cluster(cluster);
  DeleteTopicsResponse response;
  delete_topics(cluster, request, response);
  for (DeleteTopicsResponse::Topic& result : response.responses) {
    if (result.error_code != ErrorCode::none) continue;
    self_.write(znode::create(znode::child(znode::deletions, result.name.value_or(""))));
    result.error_code = await(began, [&] { return self_.image.topic(result.topic_id) == nullptr; });
  }
  return response;
}

IncrementalAlterConfigsResponse AdminWriter::answer(const IncrementalAlterConfigsRequest& request) {
  IncrementalAlterConfigsResponse response;
  for (const IncrementalAlterConfigsRequest::Resource& resource : request.resources) {
    const std::string& name = resource.resource_name;
    const bool of_topic = resource.resource_type == ConfigResourceType::topic;
    const std::string path =
        of_topic ? znode::child(znode::topic_settings, name) : znode::settings_of(broker_resource(name));
    Settings settings = znode::decode_settings(self_.read({ZkLook::data, path}));
    ClusterState cluster(self_.config);
    describe_cluster(cluster);
    if (!of_topic && !name.empty()) cluster.replay(alive(broker_resource(name)));
    if (!of_topic || cluster.image().topic(name) != nullptr) {
      for (const ConfigRecord& record : znode::differences(path, {}, settings)) cluster.replay(record);
    }
    const Decision decision = alter_settings(cluster.image(), {{resource}, request.validate_only}, response);
    if (decision.records.empty()) continue;
    for (const MetadataRecord& record : decision.records) cluster.replay(record);
    store_settings(path, of_topic ? cluster.image().topic(name)->overrides
                                  : cluster.image().broker_settings(broker_resource(name)));
    self_.write(znode::create(znode::child(znode::setting_changes, "config_change_"), path,
                              ZkOperation::Kind::create_sequential));
  }
  return response;
}

}  // namespace ksim
