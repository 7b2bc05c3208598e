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

#include "broker/controller/striped_placer.hpp"

namespace ksim {
namespace {

using NewTopic = CreateTopicsRequest::Topic;

constexpr std::size_t max_records_per_request = 10'000;
constexpr std::size_t max_name_length = 249;

struct Refusal {
  ErrorCode error;
  std::string message;
};
using Verdict = std::optional<Refusal>;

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
      : cluster_(cluster), random_(random), topic_(topic) {}

  Verdict prepare() {
    if (Verdict verdict = check_name()) return verdict;
    if (Verdict verdict = take_settings()) return verdict;
    return topic_.assignments.empty() ? place() : take_assignments();
  }

  CreateTopicsResponse::Topic write(MetadataRecords& records) const {
    const Uuid id = random_uuid(random_);
    records.emplace_back(TopicRecord{topic_.name, id});
    for (const auto& [name, value] : settings_) {
      records.emplace_back(ConfigRecord{ConfigRecord::Resource::topic, topic_.name, name, value});
    }
    std::int32_t index = 0;
    for (const BrokerList& replicas : replicas_) records.emplace_back(new_partition({id, index++}, replicas));
    return {.name = topic_.name,
            .topic_id = id,
            .num_partitions = index,
            .replication_factor = static_cast<std::int16_t>(replicas_.front().size())};
  }

 private:
  Verdict check_name() const {
    const std::string& name = topic_.name;
    if (name == "__cluster_metadata") return Refusal{ErrorCode::invalid_request, "That name is reserved."};
    if (cluster_.image().topic(name) != nullptr) {
      return Refusal{ErrorCode::topic_already_exists, "The topic exists already."};
    }
    if (!is_legal_name(name)) {
      return Refusal{ErrorCode::invalid_topic_exception,
                     "A topic's name is 1 to 249 letters, digits, '.', '_' or '-', and not '.' or '..'."};
    }
    if (name.find_first_of("._") == std::string::npos) return std::nullopt;
    for (const TopicImage& other : cluster_.image().topics()) {
      if (!collide(name, other.name)) continue;
      return Refusal{ErrorCode::invalid_topic_exception,
                     fmt::format("The name collides with {}.", other.name)};
    }
    return std::nullopt;
  }

  Verdict take_settings() {
    for (const auto& [name, value] : topic_.configs) {
      if (!value) return Refusal{ErrorCode::invalid_config, fmt::format("{} has no value.", name)};
      settings_[name] = *value;
    }
    try {
      make_topic_config(cluster_.config(), settings_);
    } catch (const SettingError& error) {
      return Refusal{ErrorCode::invalid_config, error.what()};
    }
    return std::nullopt;
  }

  Verdict place() {
    const BrokerConfig& config = cluster_.config();
    const std::int32_t factor =
        topic_.replication_factor == -1 ? config.default_replication_factor : topic_.replication_factor;
    const std::int32_t count = topic_.num_partitions == -1 ? config.num_partitions : topic_.num_partitions;
    if (factor <= 0) {
      return Refusal{ErrorCode::invalid_replication_factor, "The replication factor must be positive."};
    }
    if (count <= 0) return Refusal{ErrorCode::invalid_partitions, "The partition count must be positive."};
    StripedPlacer placer(cluster_.image(), random_);
    if (placer.unfenced_brokers() == 0) {
      return Refusal{ErrorCode::invalid_replication_factor, "Every broker is fenced or shutting down."};
    }
    if (std::cmp_greater(factor, placer.brokers())) {
      return Refusal{ErrorCode::invalid_replication_factor,
                     fmt::format("{} replicas do not fit on {} brokers.", factor, placer.brokers())};
    }
    while (std::ssize(replicas_) < count) replicas_.push_back(placer.place(static_cast<std::size_t>(factor)));
    return std::nullopt;
  }

  Verdict take_assignments() {
    if (topic_.replication_factor != -1 || topic_.num_partitions != -1) {
      return Refusal{ErrorCode::invalid_request,
                     "With explicit assignments, the partition count and replication factor must be -1."};
    }
    replicas_.resize(topic_.assignments.size());
    for (const auto& assignment : topic_.assignments) {
      if (const char* flaw = flaw_in(assignment)) {
        return Refusal{ErrorCode::invalid_replica_assignment,
                       fmt::format("Partition {} {}.", assignment.partition_index, flaw)};
      }
      replicas_[static_cast<std::size_t>(assignment.partition_index)] = assignment.broker_ids;
    }
    return std::nullopt;
  }

  const char* flaw_in(const CreateTopicsRequest::Assignment& assignment) const {
    const auto index = static_cast<std::size_t>(assignment.partition_index);
    const BrokerList& brokers = assignment.broker_ids;
    if (index >= replicas_.size() || !replicas_[index].empty()) return "breaks the numbering 0, 1, 2...";
    if (brokers.size() != topic_.assignments.front().broker_ids.size()) {
      return "has a different number of replicas than the first";
    }
    for (const BrokerId broker : brokers) {
      if (cluster_.image().broker(broker) == nullptr) return "names a broker that is not registered";
      if (std::ranges::count(brokers, broker) > 1) return "names a broker twice";
    }
    return active_among(brokers).empty() ? "has no replica on an active broker" : nullptr;
  }

  BrokerList active_among(const BrokerList& brokers) const {
    BrokerList active;
    for (const BrokerId broker : brokers) {
      if (cluster_.is_active(broker)) active.push_back(broker);
    }
    return active;
  }

  PartitionRecord new_partition(PartitionId id, const BrokerList& replicas) const {
    PartitionRecord record{.partition_id = id.index,
                           .topic_id = id.topic,
                           .replicas = replicas,
                           .isr = active_among(replicas),
                           .leader_epoch = LeaderEpoch(0),
                           .partition_epoch = PartitionEpoch(0)};
    record.leader = record.isr.front();
    for (const BrokerId broker : replicas) {
      record.directories.push_back(cluster_.image().broker(broker)->directory);
    }
    return record;
  }

  const ClusterState& cluster_;
  sim::Random& random_;
  const NewTopic& topic_;
  Settings settings_;
  std::vector<BrokerList> replicas_;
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

CreateTopicsResponse::Topic refused(const NewTopic& topic, const Refusal& refusal) {
  return {.name = topic.name, .error_code = refusal.error, .error_message = refusal.message};
}

Decision refuse_oversized(const CreateTopicsRequest& request, CreateTopicsResponse& response) {
  const Refusal refusal{ErrorCode::policy_violation,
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
    const Verdict verdict = mentions[topic.name] > 1
                                ? Refusal{ErrorCode::invalid_request, "The request names the topic twice."}
                                : plan.prepare();
    response.topics.push_back(verdict ? refused(topic, *verdict) : plan.write(decision.records));
  }
  if (decision.records.size() > max_records_per_request) return refuse_oversized(request, response);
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
