#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "scenarios/runner/cluster/cluster.hpp"

namespace ksim::runner {

// Something that has not come to rest.
struct Unrest {
  std::string partition;  // empty if it concerns none
  std::string cause;
  FindingClass kind = FindingClass::violation;
};

// Each finds at most `limit` things.

// Servers that are down, brokers that are fenced or behind, and partitions that are not fully replicated.
std::vector<Unrest> unrest_of_servers(Cluster& cluster, std::size_t limit);
// That, and sends without an outcome, admin calls without a reply, and consumers that are not at the end.
std::vector<Unrest> unrest_of_all(Cluster& cluster, std::size_t limit);

}  // namespace ksim::runner
