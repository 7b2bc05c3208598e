#pragma once

// Where new replicas go: what creating topics, adding partitions and reassigning have in common.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "broker/controller/cluster_state.hpp"
#include "broker/protocol/errors.hpp"
#include "sim/kernel/random.hpp"

namespace ksim {

/// Why the controller turns down one item of an admin request.
struct AdminRefusal {
  ErrorCode error;
  std::string message;
};
using AdminVerdict = std::optional<AdminRefusal>;

template <class Result>
void report(const AdminVerdict& verdict, Result& result) {
  if (!verdict) return;
  result.error_code = verdict->error;
  result.error_message = verdict->message;
}

/// Checks a list of replicas that a user chose.
AdminVerdict check_replicas(const MetadataImage& image, std::int32_t partition, const BrokerList& replicas);

/// The replicas of a topic's new partitions.
class NewPartitions {
 public:
  /// `topic` is null for a new one.
  NewPartitions(const ClusterState& cluster, const TopicImage* topic)
      : cluster_(cluster),
        topic_(topic),
        first_(topic != nullptr ? static_cast<std::int32_t>(topic->partitions.size()) : 0) {}

  AdminVerdict place(std::int32_t count, std::int32_t factor, sim::Random& random);
  /// Adds one partition, on replicas that a user chose.
  AdminVerdict take(const BrokerList& replicas, std::size_t factor);
  void write(Uuid topic, MetadataRecords& records) const;

  const std::vector<BrokerList>& replicas() const { return replicas_; }

 private:
  AdminVerdict place_in_turn(std::int32_t count, std::int32_t factor, sim::Random& random);
  BrokerList active_among(const BrokerList& brokers) const;

  const ClusterState& cluster_;
  const TopicImage* topic_;
  std::int32_t first_;
  std::vector<BrokerList> replicas_;
  bool placed_ = false;
};

}  // namespace ksim
