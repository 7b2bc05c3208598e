#include "scenarios/runner/cluster/node.hpp"

#include <utility>

#include "scenarios/runner/wording.hpp"

namespace ksim::runner {

Node::Node(const Surroundings& surroundings, sim::Host& host, std::string label)
    : surroundings_(surroundings), host_(host), label_(std::move(label)) {}

void Node::start() {
  KSIM_ASSERT(!destroyed_);
  halt_cause_.clear();
  errands_ = 0;
  stopping_ = false;
  spare_ = false;
  sim::Process& started = host_.start();
  started.spawn([this, &started] { run(started); });
}

void Node::begin_stop() {
  if (std::exchange(stopping_, true)) return;
  sim::Process& living = *process();
  living.spawn([this, &living] { shut_down(living); });
}

void Node::power_loss(sim::Keep keep) {
  host_.power_off();
  if (disk_) disk_->power_loss(keep);
}

void Node::wipe() {
  if (sim::Process* living = process()) living->kill();
  if (disk_) disk_->wipe();
}

void Node::destroy() {
  destroyed_ = true;
  wipe();
}

std::shared_ptr<const Errand> Node::begin_errand(std::function<void(Errand&)> work) {
  auto errand = std::make_shared<Errand>(Errand{*process()});
  ++errands_;
  errand->process.spawn([this, errand, work = std::move(work)] {
    work(*errand);
    errand->done = true;
    --errands_;
    surroundings_.activity.notify();
  });
  return errand;
}

HostSet::HostSet(const Nodes& nodes) {
  for (const Node* node : nodes) {
    const std::size_t id = node->host().id().value;
    if (id >= members_.size()) members_.resize(id + 1);
    members_[id] = true;
  }
}

std::string labels(const Nodes& nodes) {
  std::vector<std::string> all;
  all.reserve(nodes.size());
  for (const Node* node : nodes) all.push_back(node->label());
  return listed(all);
}

}  // namespace ksim::runner
