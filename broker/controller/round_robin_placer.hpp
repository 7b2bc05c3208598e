#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "broker/protocol/ids.hpp"

namespace ksim {

struct RackedBroker {
  BrokerId id;
  /// Empty if it has none.
  std::string_view rack;
};

struct RoundRobinPlacement {
  std::size_t first_partition = 0;
  std::size_t partitions = 1;
  std::size_t replication_factor = 1;
  /// For a new topic, Kafka draws both below the number of brokers. For added partitions, both are the
  /// position, among the brokers by id, of the first whose id is at least that of partition 0's first
  /// replica.
  std::size_t start = 0;
  std::size_t shift = 0;
};

/// Places replicas as ZooKeeper mode does (AdminUtils): leaders in turn over a list that alternates racks,
/// and followers at a distance that grows with each lap. There must be enough brokers, and either all have
/// a rack or none has.
std::vector<BrokerList> place_round_robin(std::vector<RackedBroker> brokers, RoundRobinPlacement placement);

}  // namespace ksim
