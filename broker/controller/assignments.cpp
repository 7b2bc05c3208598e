#include "broker/controller/assignments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "broker/controller/round_robin_placer.hpp"
#include "broker/controller/striped_placer.hpp"

namespace ksim {
namespace {

AdminRefusal bad_assignment(std::int32_t partition, std::string_view flaw) {
  return {ErrorCode::invalid_replica_assignment, fmt::format("Partition {} {}.", partition, flaw)};
}

}  // namespace

AdminVerdict check_replicas(const MetadataImage& image, std::int32_t partition, const BrokerList& replicas) {
  if (replicas.empty()) return bad_assignment(partition, "has no replicas");
  for (const BrokerId broker : replicas) {
    if (image.broker(broker) == nullptr) {
      return bad_assignment(partition, fmt::format("names broker {}, which is not registered", broker.value));
    }
    if (std::ranges::count(replicas, broker) > 1) return bad_assignment(partition, "names a broker twice");
  }
  return std::nullopt;
}

AdminVerdict NewPartitions::place(std::int32_t count, std::int32_t factor, sim::Random& random) {
  StripedPlacer placer(cluster_.image(), random);
  if (placer.unfenced_brokers() == 0) {
    return AdminRefusal{ErrorCode::invalid_replication_factor, "Every broker is fenced or shutting down."};
  }
  if (std::cmp_greater(factor, placer.brokers())) {
    return AdminRefusal{ErrorCode::invalid_replication_factor,
                        fmt::format("{} replicas do not fit on {} brokers.", factor, placer.brokers())};
  }
  if (cluster_.config().coordinator == CoordinatorMode::zookeeper)
    return place_in_turn(count, factor, random);
  while (std::ssize(replicas_) < count) replicas_.push_back(placer.place(static_cast<std::size_t>(factor)));
  placed_ = true;
  return std::nullopt;
}

AdminVerdict NewPartitions::place_in_turn(std::int32_t count, std::int32_t factor, sim::Random& random) {
  std::vector<RackedBroker> brokers;
  for (const BrokerImage& broker : cluster_.image().brokers()) brokers.push_back({broker.id, broker.rack});
  const auto rackless = std::ranges::count(brokers, std::string_view(), &RackedBroker::rack);
  if (rackless != 0 && rackless != std::ssize(brokers)) {
    return AdminRefusal{ErrorCode::unknown_server_error, "Some brokers have a rack, and some have none."};
  }
  RoundRobinPlacement placement{static_cast<std::size_t>(first_), static_cast<std::size_t>(count),
                                static_cast<std::size_t>(factor)};
  if (topic_ == nullptr) {
    placement.start = random.below(brokers.size());
    placement.shift = random.below(brokers.size());
  } else {
    const auto found =
        std::ranges::lower_bound(brokers, topic_->partitions.front().replicas[0], {}, &RackedBroker::id);
    placement.start = placement.shift = static_cast<std::size_t>(found - brokers.begin()) % brokers.size();
  }
  replicas_ = place_round_robin(std::move(brokers), placement);
  return std::nullopt;
}

AdminVerdict NewPartitions::take(const BrokerList& replicas, std::size_t factor) {
  const std::int32_t index = first_ + static_cast<std::int32_t>(replicas_.size());
  if (AdminVerdict verdict = check_replicas(cluster_.image(), index, replicas)) return verdict;
  if (replicas.size() != factor)
    return bad_assignment(index, "has a different number of replicas than the first");
  if (active_among(replicas).empty()) return bad_assignment(index, "has no replica on an active broker");
  replicas_.push_back(replicas);
  return std::nullopt;
}

void NewPartitions::write(Uuid topic, MetadataRecords& records) const {
  const Switches& has = cluster_.config().has;
  const bool all_in_sync = placed_ && !has.fenced_brokers_leave_isr;
  std::int32_t index = first_;
  for (const BrokerList& replicas : replicas_) {
    PartitionRecord record{.partition_id = index++,
                           .topic_id = topic,
                           .replicas = replicas,
                           .isr = all_in_sync ? replicas : active_among(replicas),
                           .leader_epoch = LeaderEpoch(0),
                           .partition_epoch = PartitionEpoch(0)};
    record.leader = record.isr.front();
    for (const BrokerId broker : replicas) {
      if (has.directory_ids) record.directories.push_back(cluster_.image().broker(broker)->directory);
    }
    records.emplace_back(std::move(record));
  }
}

BrokerList NewPartitions::active_among(const BrokerList& brokers) const {
  BrokerList active;
  for (const BrokerId broker : brokers) {
    if (cluster_.is_active(broker)) active.push_back(broker);
  }
  return active;
}

}  // namespace ksim
