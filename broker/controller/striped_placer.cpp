#include "broker/controller/striped_placer.hpp"

#include <map>
#include <string_view>
#include <utility>

#include "sim/kernel/assert.hpp"

namespace ksim {

BrokerId StripedPlacer::Rotation::next(std::size_t current_round) {
  if (std::exchange(round, current_round) != current_round) {
    taken = 0;
    ++start;
  }
  return taken < brokers.size() ? brokers[(start + taken++) % brokers.size()] : BrokerId();
}

StripedPlacer::StripedPlacer(const MetadataImage& image, sim::Random& random) : random_(random) {
  std::map<std::string_view, Rack> by_name;
  for (const BrokerImage& broker : image.brokers()) {
    if (broker.in_controlled_shutdown && !broker.fenced) continue;
    Rack& rack = by_name[broker.rack];
    (broker.fenced ? rack.fenced : rack.unfenced).brokers.push_back(broker.id);
    ++brokers_;
    if (!broker.fenced) ++unfenced_;
  }
  for (auto& [name, rack] : by_name) {
    rack.fenced.start = random_.below(rack.fenced.brokers.size());
    rack.unfenced.start = random_.below(rack.unfenced.brokers.size());
    racks_.push_back(std::move(rack));
  }
  first_rack_ = random_.below(racks_.size());
}

BrokerList StripedPlacer::place(std::size_t replication_factor) {
  KSIM_ASSERT(unfenced_ > 0 && replication_factor > 0 && replication_factor <= brokers_);
  if (round_ == unfenced_ && unfenced_ > 1) reshuffle();

  std::size_t leader_rack = first_rack_;
  while (racks_[leader_rack % racks_.size()].unfenced.brokers.empty()) ++leader_rack;
  BrokerList replicas{racks_[leader_rack % racks_.size()].unfenced.next(round_)};

  for (std::size_t turn = first_rack_; replicas.size() < replication_factor; ++turn) {
    if (turn == leader_rack) continue;
    Rack& rack = racks_[turn % racks_.size()];
    BrokerId broker = rack.unfenced.next(round_);
    if (!broker.valid()) broker = rack.fenced.next(round_);
    if (broker.valid()) replicas.push_back(broker);
  }
  ++round_;
  ++first_rack_;
  return replicas;
}

// Otherwise a broker would share all its partitions with the same few neighbours.
void StripedPlacer::reshuffle() {
  random_.shuffle(racks_);
  for (Rack& rack : racks_) {
    random_.shuffle(rack.fenced.brokers);
    random_.shuffle(rack.unfenced.brokers);
  }
  round_ = 0;
}

}  // namespace ksim
