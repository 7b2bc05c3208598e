#include "scenarios/runner/settle.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "broker/events/client_events.hpp"
#include "broker/events/log_events.hpp"
#include "reports/run_events.hpp"
#include "scenarios/runner/judging/convergence.hpp"
#include "scenarios/runner/wording.hpp"

namespace ksim::runner {
namespace {

using namespace std::chrono_literals;

constexpr sim::Duration settling_look_interval = 100ms;
constexpr sim::Duration longest_settling = 24h;
constexpr std::size_t max_findings_of_a_class = 20;
// A fault that has ended can still halt a node once more, but one that keeps halting stays down.
constexpr int max_starts = 3;
// Long enough for the others to notice that it was gone: a wiped voter halts while they take it for their
// leader.
constexpr sim::Duration pause_between_starts = 10s;

class Settler {
 public:
  explicit Settler(Stage& stage)
      : stage_(stage), cluster_(stage.cluster), starts_(cluster_.nodes().size()), began_(now()) {}

  void end_faults() {
    sim::Network& network = cluster_.network();
    for (const auto& [from, to] : stage_.changed_links) network.set_link(from, to, cluster_.normal_link());
    network.heal_all();
    network.release_all();
    for (ProducerNode& producer : cluster_.producers()) producer.end_steady_load();
    for (const Node* node : cluster_.nodes()) {
      if (node->disk() != nullptr) node->disk()->configure(cluster_.normal_disk());
      if (node->process() != nullptr) node->process()->resume();
    }
  }

  // Rest must last, since a request may be on its way that nobody waits for: one with acks=0, or one whose
  // sender has given up.
  bool await_rest() {
    const sim::Duration quiet = 1s + 4 * std::min<sim::Duration>(stage_.longest_latency, 1h);
    const auto last_movement = follow_records();
    std::optional<sim::Time> at_rest_since;
    for (;; stage_.sleep(settling_look_interval)) {
      start_what_is_down();
      if (unrest_of_all(cluster_, 1).empty()) {
        if (!at_rest_since) at_rest_since = now();
        if (now() - *at_rest_since >= quiet) return true;
        continue;
      }
      at_rest_since.reset();
      if (now() - *last_movement >= cluster_.patience() || now() - began_ >= longest_settling) return false;
    }
  }

  void report_unrest() {
    std::map<FindingClass, std::size_t> reported;
    for (const Unrest& unrest : unrest_of_all(cluster_, std::numeric_limits<std::size_t>::max())) {
      if (++reported[unrest.kind] > max_findings_of_a_class) continue;
      cluster_.checker().report_no_convergence(
          unrest.partition, fmt::format("after {} without faults, {}", spell(now() - began_), unrest.cause),
          unrest.kind);
    }
  }

 private:
  struct Starts {
    int count = 0;
    sim::Time next_at{};
  };

  sim::Time now() const { return stage_.director.now(); }

  void start_what_is_down() {
    for (Node* node : cluster_.nodes()) {
      if (node->destroyed() || node->spare() || node->process() != nullptr) continue;
      Starts& starts = starts_[node->host().id().value];
      if (starts.count == max_starts || now() < starts.next_at) continue;
      starts = {starts.count + 1, now() + pause_between_starts};
      node->start();
    }
  }

  // When records last moved. A long backlog is no failure to converge.
  std::shared_ptr<const sim::Time> follow_records() {
    const auto last = std::make_shared<sim::Time>(now());
    const auto note = [last, &view = cluster_.view()](const sim::Stamp& stamp, const auto& event) {
      if (view.partition(event.partition) != nullptr) *last = stamp.at;
    };
    sim::EventBus& events = cluster_.simulation().events();
    events.subscribe<BatchAppended>(note);
    events.subscribe<BatchFinished>(note);
    events.subscribe<BatchConsumed>(note);
    return last;
  }

  Stage& stage_;
  Cluster& cluster_;
  std::vector<Starts> starts_;  // by host
  sim::Time began_;
};

}  // namespace

void settle(Stage& stage) {
  stage.director.emit(SettlingBegan{});
  Settler settler(stage);
  settler.end_faults();
  const bool converged = settler.await_rest();
  if (!converged) settler.report_unrest();
  stage.director.emit(SettlingEnded{converged});
}

}  // namespace ksim::runner
