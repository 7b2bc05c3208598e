#include "reports/run_names.hpp"

#include <fmt/format.h>

#include "broker/events/controller_events.hpp"
#include "sim/kernel/host.hpp"

namespace ksim {

void RunNames::attach(sim::Simulation& simulation) {
  simulation_ = &simulation;
  simulation.events().subscribe<TopicCreated>(
      [this](const sim::Stamp&, const TopicCreated& event) { topics_[event.topic] = event.name; });
}

const std::string& RunNames::host(sim::HostId id) const { return simulation_->host(id).name(); }

std::string RunNames::topic(Uuid id) const {
  const auto found = topics_.find(id);
  return found != topics_.end() ? found->second : fmt::format("{:016x}{:016x}", id.high, id.low);
}

std::string RunNames::partition(PartitionId id) const {
  return fmt::format("{}-{}", topic(id.topic), id.index);
}

}  // namespace ksim
