#include "scenarios/runner/run.hpp"

#include <fmt/format.h>

#include <chrono>

#include "broker/rpc/envelope.hpp"
#include "scenarios/plan/software.hpp"
#include "scenarios/runner/judging/verdict.hpp"
#include "scenarios/runner/settle.hpp"
#include "scenarios/runner/start_up.hpp"
#include "scenarios/runner/steps/perform.hpp"
#include "scenarios/runner/wording.hpp"

namespace ksim {
namespace runner {
namespace {

// How much virtual time passes between looks at memory.
constexpr sim::Duration slice = std::chrono::milliseconds(250);

std::vector<OwnSoftware> own_software(const Plan& plan) {
  std::vector<OwnSoftware> all;
  const auto add = [&](const std::string& node, const std::string& kafka, const SwitchFlips& switches) {
    if (!kafka.empty() || !switches.empty()) all.push_back({node, kafka, {switches.begin(), switches.end()}});
  };
  for (const plan::Broker& each : plan.cluster.brokers)
    add(fmt::format("broker-{}", each.id), each.kafka, each.switches);
  for (const plan::Producer& each : plan.producers) add(each.name, each.kafka, each.switches);
  for (const plan::Consumer& each : plan.consumers) add(each.name, each.kafka, each.switches);
  add(std::string(plan::admin_name), plan.admin.kafka, {});
  return all;
}

class Run {
 public:
  Run(const Plan& plan, const RunOptions& options)
      : plan_(plan), options_(options), simulation_(plan.seed), cluster_(simulation_, plan) {}
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  // Fibers refer to the stage and the cluster, so they unwind first.
  ~Run() { simulation_.shut_down(); }

  Result to_the_end() {
    sim::Host& host = simulation_.add_host("director");
    if (options_.round_trip_messages) cluster_.network().set_transcoder(through_wire);
    if (options_.observe) options_.observe(simulation_);
    Stage& stage = stage_.emplace(cluster_, host.start(), plan_.origin.file);
    stage.director.spawn([this] { direct(); });

    while (!ended_ && !stage.failed()) {
      simulation_.run_for(slice);
      guard_memory();
      if (options_.progress)
        options_.progress({stage.elapsed(), cluster_.network().messages_sent(), settling_});
    }
    stage.watches.end_all();
    if (options_.export_file) export_files();
    return judge();
  }

 private:
  void direct() {
    Stage& stage = *stage_;
    start_up(stage, plan_.topics);
    run_steps(stage, plan_.steps, {});
    stage.branch_ended.wait([&] { return stage.running_triggers == 0; });
    if (!stage.failed()) require_matches();
    if (plan_.settle && !stage.failed()) {
      settling_ = true;
      settle(stage);
    }
    ended_ = true;
    simulation_.stop();
  }

  void require_matches() {
    Stage& stage = *stage_;
    stage.triggers.disarm_all();
    for (const plan::Step* step : stage.interceptions.unmatched()) {
      stage.fail(*step, "the last step has ended, and no message has matched");
    }
    for (const plan::Step* step : stage.triggers.unmatched()) {
      stage.fail(*step, "the last step has ended, and it has not fired");
    }
  }

  // What is measured is a function of the run alone, so a plan that fits once always fits.
  void guard_memory() const {
    if (sim::Bytes::live_bytes() <= bytes_of_others_ + options_.max_payload_bytes) return;
    throw sim::LimitExceeded(fmt::format(
        "at {}, records and files take more than {} MiB of memory; send less, or set retention.bytes "
        "and a small segment.bytes so that logs are trimmed",
        spell(stage_->elapsed()), options_.max_payload_bytes >> 20));
  }

  void export_files() {
    for (const BrokerNode& broker : cluster_.brokers()) {
      broker.disk()->walk([&](const std::string& path, const sim::File& file) {
        options_.export_file(broker.host().name() + "/" + path, file.read_all().span());
      });
    }
  }

  Result judge() {
    Stage& stage = *stage_;
    Result result{.scenario = plan_.name,
                  .variant = plan_.origin.variant,
                  .about = plan_.about,
                  .kafka = plan_.kafka,
                  .coordinator = std::string(coordinator_name(plan::coordinator_of(plan_))),
                  .switches = {plan_.switches.begin(), plan_.switches.end()},
                  .own_software = own_software(plan_),
                  .seed = plan_.seed,
                  .hash = simulation_.events().hash(),
                  .virtual_ms = sim::to_millis(stage.elapsed()),
                  .events = simulation_.events().count(),
                  .messages = cluster_.network().messages_sent(),
                  .ignored_settings = plan::ignored_settings(plan_)};
    cluster_.checker().finish(result);
    for (const ProducerNode& producer : cluster_.producers()) {
      result.ledger.sent += producer.never_sealed();
      result.ledger.failed += producer.never_sealed();
    }
    // `expect` describes the end of a whole run, and says nothing of one that was cut short.
    result.failures =
        stage.failed() ? stage.failures()
                       : unmet_expectations(plan_.expect, result,
                                            [&](const plan::Condition& state) { return stage.bind(state); });
    result.ok = result.failures.empty();
    return result;
  }

  const Plan& plan_;
  const RunOptions& options_;
  std::size_t bytes_of_others_ = sim::Bytes::live_bytes();
  sim::Simulation simulation_;
  Cluster cluster_;
  std::optional<Stage> stage_;
  bool settling_ = false;
  bool ended_ = false;
};

}  // namespace
}  // namespace runner

Result run(const Plan& plan, const RunOptions& options) {
  plan::validate(plan);
  return runner::Run(plan, options).to_the_end();
}

}  // namespace ksim
