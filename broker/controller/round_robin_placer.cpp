#include "broker/controller/round_robin_placer.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "sim/kernel/assert.hpp"

namespace ksim {
namespace {

/// Puts the first broker of each rack first, then the second of each, and so on. Returns the number of racks.
std::size_t alternate_racks(std::vector<RackedBroker>& brokers) {
  std::ranges::sort(brokers, {}, &RackedBroker::id);
  std::map<std::string_view, std::size_t> sizes;
  std::map<BrokerId, std::size_t> rank;
  for (const RackedBroker& broker : brokers) rank[broker.id] = sizes[broker.rack]++;
  std::ranges::sort(brokers, {},
                    [&](const RackedBroker& broker) { return std::pair(rank[broker.id], broker.rack); });
  return sizes.size();
}

}  // namespace

std::vector<BrokerList> place_round_robin(std::vector<RackedBroker> brokers, RoundRobinPlacement placement) {
  const std::size_t count = brokers.size();
  KSIM_ASSERT(placement.replication_factor > 0 && placement.replication_factor <= count);
  const std::size_t racks = alternate_racks(brokers);
  std::vector<BrokerList> assignments;
  for (std::size_t index = placement.first_partition; assignments.size() < placement.partitions; ++index) {
    if (index > 0 && index % count == 0) ++placement.shift;
    const std::size_t leader = (index + placement.start) % count;
    BrokerList& replicas = assignments.emplace_back(1, brokers[leader].id);
    std::set<std::string_view> used{brokers[leader].rack};
    for (std::size_t step = placement.shift * racks; replicas.size() < placement.replication_factor; ++step) {
      const RackedBroker& next = brokers[(leader + 1 + step % (count - 1)) % count];
      if (contains(replicas, next.id) || (used.size() < racks && used.contains(next.rack))) continue;
      replicas.push_back(next.id);
      used.insert(next.rack);
    }
  }
  return assignments;
}

}  // namespace ksim
