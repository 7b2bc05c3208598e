#pragma once

#include <map>
#include <string>
#include <vector>

#include "broker/protocol/ids.hpp"
#include "sim/kernel/simulation.hpp"

namespace ksim {

// The metadata log is a partition like any other to the log layer, with an id that Kafka reserves.
inline constexpr Uuid metadata_log_topic{0, 1};

// Turns the ids in events into names. Deleted topics keep theirs.
class RunNames {
 public:
  // The simulation must be alive whenever host() is called.
  void attach(sim::Simulation& simulation);

  const std::string& host(sim::HostId id) const;
  // A topic that has not been created yet goes by its id, in hex.
  std::string topic(Uuid id) const;
  std::string partition(PartitionId id) const;

 private:
  const sim::Simulation* simulation_ = nullptr;
  std::map<Uuid, std::string> topics_{{metadata_log_topic, "__cluster_metadata"}};
};

}  // namespace ksim
