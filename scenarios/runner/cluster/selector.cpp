#include "scenarios/runner/cluster/selector.hpp"

#include <algorithm>

#include "scenarios/runner/step_failure.hpp"

namespace ksim::runner {

using NodeKind = plan::Node::Kind;

bool is_set(const plan::Node& selection) {
  return selection.kind == NodeKind::brokers || selection.kind == NodeKind::controllers ||
         selection.kind == NodeKind::clients || selection.kind == NodeKind::rack;
}

Nodes Selector::nodes(const plan::Nodes& selection) const {
  Nodes all;
  for (const plan::Node& item : selection) {
    for (Node* node : resolve(item)) {
      if (std::ranges::find(all, node) == all.end()) all.push_back(node);
    }
  }
  if (all.empty()) throw StepFailure("it selects no node");
  return all;
}

Nodes Selector::nodes_or_all(const plan::Nodes& selection) const {
  return selection.empty() ? cluster_.nodes() : nodes(selection);
}

std::vector<BrokerId> Selector::brokers(const plan::Nodes& selection) const {
  std::vector<BrokerId> ids;
  for (const Node* node : nodes(selection)) {
    const auto* found = dynamic_cast<const BrokerNode*>(node);
    if (found == nullptr) throw StepFailure("{} is not a broker", node->label());
    ids.push_back(found->id());
  }
  return ids;
}

BrokerId Selector::one_broker(const plan::Node& selection) const {
  const std::vector<BrokerId> ids = brokers({selection});
  if (ids.size() > 1) throw StepFailure("{} is {} brokers, wanted one", to_string(selection), ids.size());
  return ids.front();
}

const PartitionView& Selector::partition(const plan::PartitionName& name) const {
  const PartitionView* found = cluster_.view().partition(name.topic, name.index);
  if (found == nullptr) throw StepFailure("{} does not exist", to_string(name));
  return *found;
}

Nodes Selector::resolve(const plan::Node& selection) const {
  switch (selection.kind) {
    case NodeKind::broker: return {broker(BrokerId(selection.id))};
    case NodeKind::named: return named(selection.name);
    case NodeKind::leader: return {leader(selection.partition)};
    case NodeKind::controller: return {cluster_.controllers().at(selection.id - 1)};
    case NodeKind::active_controller:
      if (cluster_.active_controller() == nullptr) throw StepFailure("no controller has been elected");
      return {cluster_.active_controller()};
    case NodeKind::standby: return {standby()};
    case NodeKind::controllers: return cluster_.controllers();
    case NodeKind::brokers: return brokers_in_rack(nullptr);
    case NodeKind::rack: return brokers_in_rack(&selection.name);
    case NodeKind::clients: return clients();
    case NodeKind::self: break;
  }
  if (self_ == nullptr) throw StepFailure("`self` means a node only in the steps of a trigger on an event");
  return {self_};
}

Nodes Selector::named(const std::string& name) const {
  if (const auto found = remembered_.find(name); found != remembered_.end()) return found->second;
  if (Node* node = cluster_.find(name)) return {node};
  throw StepFailure("no step has remembered a node as {} yet", name);
}

Node* Selector::broker(BrokerId id) const {
  Node* node = cluster_.find(id);
  if (node == nullptr) throw StepFailure("there is no broker {}", id.value);
  return node;
}

Node* Selector::leader(const plan::PartitionName& name) const {
  const BrokerId id = partition(name).roles.leader;
  if (!id.valid()) throw StepFailure("{} has no leader", to_string(name));
  return broker(id);
}

Node* Selector::standby() const {
  for (Node* node : cluster_.controllers()) {
    if (node->process() != nullptr && node != cluster_.active_controller()) return node;
  }
  throw StepFailure("no standby controller is running");
}

Nodes Selector::brokers_in_rack(const std::string* rack) const {
  Nodes found;
  for (BrokerNode& node : cluster_.brokers()) {
    if (!node.spare() && (rack == nullptr || node.config().broker_rack == *rack)) found.push_back(&node);
  }
  return found;
}

Nodes Selector::clients() const {
  Nodes found;
  for (ProducerNode& node : cluster_.producers()) found.push_back(&node);
  for (ConsumerNode& node : cluster_.consumers()) found.push_back(&node);
  return found;
}

void Selector::refuse_client(const std::string& name, const Nodes& found) {
  throw StepFailure("{} means {}, which is not the kind of client wanted", name, labels(found));
}

}  // namespace ksim::runner
