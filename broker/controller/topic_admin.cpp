#include "broker/controller/topic_admin.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "broker/controller/assignments.hpp"

namespace ksim {
namespace {

using NewTopic = CreateTopicsRequest::Topic;

constexpr std::size_t max_records_per_request = 10'000;
constexpr std::size_t max_name_length = 249;

bool is_legal_name(std::string_view name) {
  const auto legal = [](char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '.' ||
           c == '_' || c == '-';
  };
  return !name.empty() && name != "." && name != ".." && name.size() <= max_name_length &&
         std::ranges::all_of(name, legal);
}

// Kafka's metric names do not tell dots from underscores.
bool collide(std::string_view a, std::string_view b) {
  const auto unify = [](char c) { return c == '.' ? '_' : c; };
  return std::ranges::equal(a, b, {}, unify, unify);
}

/// Validates and places one topic.
class TopicPlan {
 public:
  TopicPlan(const ClusterState& cluster, sim::Random& random, const NewTopic& topic)
      : cluster_(cluster), random_(random), topic_(topic), partitions_(cluster, nullptr) {}

  AdminVerdict prepare() {
    if (AdminVerdict verdict = check_name()) return verdict;
    if (AdminVerdict verdict = take_settings()) return verdict;
    return topic_.assignments.empty() ? place() : take_assignments();
  }

  CreateTopicsResponse::Topic write(MetadataRecords& records) const {
    const Uuid id = random_uuid(random_);
    records.emplace_back(TopicRecord{topic_.name, id});
    for (const auto& [name, value] : settings_) {
      records.emplace_back(ConfigRecord{ConfigRecord::Resource::topic, topic_.name, name, value});
    }
    partitions_.write(id, records);
    const std::vector<BrokerList>& replicas = partitions_.replicas();
    return {.name = topic_.name,
            .topic_id = id,
            .num_partitions = static_cast<std::int32_t>(replicas.size()),
            .replication_factor = static_cast<std::int16_t>(replicas.front().size())};
  }

 private:
  AdminVerdict check_name() const {
    const std::string& name = topic_.name;
    if (name == "__cluster_metadata")
      return AdminRefusal{ErrorCode::invalid_request, "That name is reserved."};
    if (cluster_.image().topic(name) != nullptr) {
      return AdminRefusal{ErrorCode::topic_already_exists, "The topic exists already."};
    }
    if (!is_legal_name(name)) {
      return AdminRefusal{
          ErrorCode::invalid_topic_exception,
          "A topic's name is 1 to 249 letters, digits, '.', '_' or '-', and not '.' or '..'."};
    }
    if (name.find_first_of("._") == std::string::npos) return std::nullopt;
    for (const TopicImage& other : cluster_.image().topics()) {
      if (!collide(name, other.name)) continue;
      return AdminRefusal{ErrorCode::invalid_topic_exception,
                          fmt::format("The name collides with {}.", other.name)};
    }
    return std::nullopt;
  }

  AdminVerdict take_settings() {
    for (const auto& [name, value] : topic_.configs) {
      if (!value) return AdminRefusal{ErrorCode::invalid_config, fmt::format("{} has no value.", name)};
      settings_[name] = *value;
    }
    try {
      check_topic_settings(cluster_.config(), settings_);
    } catch (const SettingError& error) {
      return AdminRefusal{ErrorCode::invalid_config, error.what()};
    }
    return std::nullopt;
  }

  AdminVerdict place() {
    const BrokerConfig& config = cluster_.config();
    const std::int32_t factor =
        topic_.replication_factor == -1 ? config.default_replication_factor : topic_.replication_factor;
    const std::int32_t count = topic_.num_partitions == -1 ? config.num_partitions : topic_.num_partitions;
    if (factor <= 0) {
      return AdminRefusal{ErrorCode::invalid_replication_factor, "The replication factor must be positive."};
    }
    if (count <= 0)
      return AdminRefusal{ErrorCode::invalid_partitions, "The partition count must be positive."};
    return partitions_.place(count, factor, random_);
  }

  AdminVerdict take_assignments() {
    if (topic_.replication_factor != -1 || topic_.num_partitions != -1) {
      return AdminRefusal{
          ErrorCode::invalid_request,
          "With explicit assignments, the partition count and replication factor must be -1."};
    }
    std::vector<CreateTopicsRequest::Assignment> assignments = topic_.assignments;
    std::ranges::sort(assignments, {}, &CreateTopicsRequest::Assignment::partition_index);
    for (const auto& [index, brokers] : assignments) {
      if (index != std::ssize(partitions_.replicas())) {
        return AdminRefusal{ErrorCode::invalid_replica_assignment,
                            fmt::format("Partition {} breaks the numbering 0, 1, 2...", index)};
      }
      if (AdminVerdict verdict = partitions_.take(brokers, assignments.front().broker_ids.size()))
        return verdict;
    }
    return std::nullopt;
  }

  const ClusterState& cluster_;
  sim::Random& random_;
  const NewTopic& topic_;
  Settings settings_;
  NewPartitions partitions_;
};

std::size_t partitions_in(const CreateTopicsRequest& request, const BrokerConfig& config) {
  std::size_t total = 0;
  for (const NewTopic& topic : request.topics) {
    const std::int32_t count = topic.num_partitions == -1 ? config.num_partitions : topic.num_partitions;
    total +=
        topic.assignments.empty() ? static_cast<std::size_t>(std::max(count, 0)) : topic.assignments.size();
  }
  return total;
}

CreateTopicsResponse::Topic refused(const NewTopic& topic, const AdminRefusal& refusal) {
  return {.name = topic.name, .error_code = refusal.error, .error_message = refusal.message};
}

Decision refuse_oversized(const CreateTopicsRequest& request, CreateTopicsResponse& response) {
  const AdminRefusal refusal{ErrorCode::policy_violation,
                             fmt::format("One request may create at most {} topics, settings and partitions.",
                                         max_records_per_request)};
  response.topics.clear();
  for (const NewTopic& topic : request.topics) response.topics.push_back(refused(topic, refusal));
  return {};
}

DeleteTopicsResponse::Topic find_for_deletion(const ClusterState& cluster,
                                              const DeleteTopicsRequest::Topic& asked) {
  const auto fail = [&](ErrorCode error) {
    return DeleteTopicsResponse::Topic{asked.name, asked.topic_id, error};
  };
  if (!cluster.config().delete_topic_enable) return fail(ErrorCode::topic_deletion_disabled);
  if (asked.name.has_value() == asked.topic_id.valid()) return fail(ErrorCode::invalid_request);
  const MetadataImage& image = cluster.image();
  const TopicImage* topic = asked.name ? image.topic(*asked.name) : image.topic(asked.topic_id);
  if (topic != nullptr) return {topic->name, topic->id};
  return fail(asked.name ? ErrorCode::unknown_topic_or_partition : ErrorCode::unknown_topic_id);
}

// Kafka takes the replication factor from partition 0, even while a reassignment has swollen it.
AdminVerdict extend_topic(const ClusterState& cluster, sim::Random& random,
                          const CreatePartitionsRequest::Topic& asked, MetadataRecords& records) {
  const TopicImage* topic = cluster.image().topic(asked.name);
  if (topic == nullptr) return AdminRefusal{ErrorCode::unknown_topic_or_partition, "There is no such topic."};
  const auto existing = static_cast<std::int32_t>(topic->partitions.size());
  if (asked.count <= existing) {
    return AdminRefusal{ErrorCode::invalid_partitions, fmt::format("The topic has {} already.", existing)};
  }
  const std::int32_t added = asked.count - existing;
  if (records.size() + static_cast<std::size_t>(added) > max_records_per_request) {
    return AdminRefusal{ErrorCode::policy_violation,
                        fmt::format("One request may add at most {} partitions.", max_records_per_request)};
  }
  const std::size_t factor = topic->partitions.front().replicas.size();
  NewPartitions partitions(cluster, topic);
  if (!asked.assignments) {
    if (AdminVerdict verdict = partitions.place(added, static_cast<std::int32_t>(factor), random))
      return verdict;
  } else if (std::ssize(*asked.assignments) != added) {
    return AdminRefusal{ErrorCode::invalid_replica_assignment,
                        fmt::format("The {} new partitions need one list of replicas each.", added)};
  } else {
    for (const auto& [brokers] : *asked.assignments) {
      if (AdminVerdict verdict = partitions.take(brokers, factor)) return verdict;
    }
  }
  partitions.write(topic->id, records);
  return std::nullopt;
}

}  // namespace

Decision create_topics(const ClusterState& cluster, sim::Random& random, const CreateTopicsRequest& request,
                       CreateTopicsResponse& response) {
  if (partitions_in(request, cluster.config()) > max_records_per_request) {
    return refuse_oversized(request, response);
  }
  std::map<std::string_view, int> mentions;
  for (const NewTopic& topic : request.topics) ++mentions[topic.name];

  Decision decision;
  for (const NewTopic& topic : request.topics) {
    TopicPlan plan(cluster, random, topic);
    const AdminVerdict verdict = mentions[topic.name] > 1 ? AdminRefusal{ErrorCode::invalid_request,
                                                                         "The request names the topic twice."}
                                                          : plan.prepare();
    response.topics.push_back(verdict ? refused(topic, *verdict) : plan.write(decision.records));
  }
  if (decision.records.size() > max_records_per_request) return refuse_oversized(request, response);
  return request.validate_only ? Decision{} : std::move(decision);
}

Decision create_partitions(const ClusterState& cluster, sim::Random& random,
                           const CreatePartitionsRequest& request, CreatePartitionsResponse& response) {
  Decision decision;
  for (const CreatePartitionsRequest::Topic& asked : request.topics) {
    const bool repeated =
        std::ranges::count(request.topics, asked.name, &CreatePartitionsRequest::Topic::name) > 1;
    const AdminVerdict verdict =
        repeated ? AdminRefusal{ErrorCode::invalid_request, "The request names the topic twice."}
                 : extend_topic(cluster, random, asked, decision.records);
    response.results.push_back({asked.name});
    report(verdict, response.results.back());
  }
  return request.validate_only ? Decision{} : std::move(decision);
}

Decision delete_topics(const ClusterState& cluster, const DeleteTopicsRequest& request,
                       DeleteTopicsResponse& response) {
  std::map<Uuid, int> mentions;
  for (const DeleteTopicsRequest::Topic& asked : request.topics) {
    ++mentions[response.responses.emplace_back(find_for_deletion(cluster, asked)).topic_id];
  }
  Decision decision;
  for (DeleteTopicsResponse::Topic& result : response.responses) {
    if (result.error_code != ErrorCode::none) continue;
    if (mentions[result.topic_id] > 1) {
      result.error_code = ErrorCode::invalid_request;
    } else {
      decision.records.emplace_back(RemoveTopicRecord{result.topic_id});
    }
  }
  return decision;
}

Uuid random_uuid(sim::Random& random) {
  constexpr std::uint64_t version_bits = 0xf000;
  constexpr std::uint64_t version_4 = 0x4000;
  const std::uint64_t high = (random.next() & ~version_bits) | version_4;
  return {high, random.next()};
}

}  // namespace ksim
