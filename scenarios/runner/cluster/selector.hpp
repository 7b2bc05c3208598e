#pragma once

#include <map>
#include <string>
#include <vector>

#include "scenarios/plan/nodes.hpp"
#include "scenarios/runner/cluster/cluster.hpp"

namespace ksim::runner {

// What `as` has remembered so far.
using RememberedNodes = std::map<std::string, Nodes>;

// Says which nodes and partitions a step's words mean right now. Throws StepFailure if there are none.
class Selector {
 public:
  // `self` is where the trigger that is being served fired, if anywhere.
  Selector(Cluster& cluster, const RememberedNodes& remembered, Node* self = nullptr)
      : cluster_(cluster), remembered_(remembered), self_(self) {}

  // In the order given, each once.
  Nodes nodes(const plan::Nodes& selection) const;
  // An empty selection is every node.
  Nodes nodes_or_all(const plan::Nodes& selection) const;
  std::vector<BrokerId> brokers(const plan::Nodes& selection) const;
  BrokerId one_broker(const plan::Node& selection) const;
  const PartitionView& partition(const plan::PartitionName& name) const;

  template <class Client>
  Client& client(const std::string& name) const {
    const Nodes found = named(name);
    auto* one = found.size() == 1 ? dynamic_cast<Client*>(found.front()) : nullptr;
    if (one == nullptr) refuse_client(name, found);
    return *one;
  }

 private:
  Nodes resolve(const plan::Node& selection) const;
  Nodes named(const std::string& name) const;
  Node* broker(BrokerId id) const;
  Node* leader(const plan::PartitionName& name) const;
  Node* standby() const;
  Nodes brokers_in_rack(const std::string* rack) const;
  Nodes clients() const;
  [[noreturn]] static void refuse_client(const std::string& name, const Nodes& found);

  Cluster& cluster_;
  const RememberedNodes& remembered_;
  Node* self_;
};

// `brokers`, `clients` and the like, as opposed to nodes that were picked one by one.
bool is_set(const plan::Node& selection);

}  // namespace ksim::runner
