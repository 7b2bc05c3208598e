#include <algorithm>

#include "scenarios/runner/step_failure.hpp"
#include "scenarios/runner/steps/perform.hpp"

namespace ksim::runner {
namespace {

enum class Ways : bool { one, both };

Ways ways_of(bool one_way) { return one_way ? Ways::one : Ways::both; }

// Calls action(from, to) for the links between two sets of nodes. An empty side is everyone.
template <class Action>
void for_each_link(const Cue& cue, const plan::Nodes& a, const plan::Nodes& b, Ways ways, Action action) {
  const Nodes from_nodes = cue.select().nodes_or_all(a);
  const Nodes to_nodes = cue.select().nodes_or_all(b);
  if (from_nodes.size() == 1 && from_nodes == to_nodes)
    throw StepFailure("both sides are {}", labels(to_nodes));
  for (const Node* from : from_nodes) {
    for (const Node* to : to_nodes) {
      if (from == to) continue;
      action(from->host().id(), to->host().id());
      if (ways == Ways::both) action(to->host().id(), from->host().id());
    }
  }
}

}  // namespace

void perform(const Cue& cue, const plan::Link& link) {
  Stage& stage = cue.stage;
  sim::Network& network = cue.cluster().network();
  for_each_link(cue, link.a, link.b, ways_of(link.one_way), [&](sim::HostId from, sim::HostId to) {
    sim::LinkProperties properties = network.link(from, to);
    if (link.latency) {
      properties.min_latency = link.latency->min;
      properties.max_latency = link.latency->max;
    }
    properties.bits_per_second = link.bandwidth.value_or(properties.bits_per_second);
    network.set_link(from, to, properties);
    stage.changed_links.emplace(from, to);
    stage.longest_latency = std::max(stage.longest_latency, properties.max_latency);
  });
}

void perform(const Cue& cue, const plan::Cut& cut) {
  for_each_link(cue, cut.a, cut.b, ways_of(cut.one_way),
                [&](sim::HostId from, sim::HostId to) { cue.cluster().network().cut(from, to); });
}

// Each from everyone, so from one another as well.
void perform(const Cue& cue, const plan::Isolate& isolate) { perform(cue, plan::Cut{.a = isolate.node}); }

void perform(const Cue& cue, const plan::Heal& heal) {
  sim::Network& network = cue.cluster().network();
  if (heal.a.empty() && heal.b.empty()) return network.heal_all();
  for_each_link(cue, heal.a, heal.b, Ways::both,
                [&](sim::HostId from, sim::HostId to) { network.heal(from, to); });
}

void perform(const Cue& cue, const plan::Reset& reset) {
  for_each_link(cue, reset.a, reset.b, Ways::one,
                [&](sim::HostId a, sim::HostId b) { cue.cluster().network().reset(a, b); });
}

void perform(const Cue& cue, const plan::Hold& hold) {
  cue.stage.interceptions.hold(cue.step, hold, cue.select());
  // A name that is used again has caught nothing yet.
  cue.stage.watches.retest();
}

void perform(const Cue& cue, const plan::Release& release) { cue.stage.interceptions.release(release.name); }

void perform(const Cue& cue, const plan::Drop& drop) {
  cue.stage.interceptions.drop(cue.step, drop, cue.select());
}

}  // namespace ksim::runner
