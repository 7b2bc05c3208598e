#pragma once

#include <cstddef>
#include <vector>

#include "broker/metadata/image.hpp"
#include "sim/kernel/random.hpp"

namespace ksim {

/// Places one topic's replicas as Kafka does: spread over racks first and brokers second, from a random
/// start. A partition's first replica is on an unfenced broker, and a rack's fenced brokers come last.
class StripedPlacer {
 public:
  /// Leaves out brokers that are in the middle of a controlled shutdown.
  StripedPlacer(const MetadataImage& image, sim::Random& random);

  std::size_t brokers() const { return brokers_; }
  std::size_t unfenced_brokers() const { return unfenced_; }

  /// The next partition's replicas. There must be that many brokers, and an unfenced one.
  BrokerList place(std::size_t replication_factor);

 private:
  /// Hands out each broker at most once a round, and starts one further on in each new round.
  struct Rotation {
    BrokerId next(std::size_t current_round);

    std::vector<BrokerId> brokers;
    std::size_t start = 0;
    std::size_t taken = 0;
    std::size_t round = 0;
  };

  struct Rack {
    Rotation unfenced;
    Rotation fenced;
  };

  void reshuffle();

  sim::Random& random_;
  std::vector<Rack> racks_;
  std::size_t brokers_ = 0;
  std::size_t unfenced_ = 0;
  std::size_t round_ = 0;
  std::size_t first_rack_ = 0;
};

}  // namespace ksim
