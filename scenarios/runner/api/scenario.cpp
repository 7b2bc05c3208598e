#include "scenarios/runner/api/scenario.hpp"

#include <utility>

#include "reports/text_report.hpp"
#include "scenarios/runner/run.hpp"

namespace ksim::api {

Scenario::Scenario(std::string name, Where where) {
  plan_.name = std::move(name);
  plan_.origin.file = where.file_name();
}

Scenario& Scenario::seed(std::uint64_t value) {
  plan_.seed = value;
  return *this;
}

Scenario& Scenario::kafka(std::string release) {
  plan_.kafka = std::move(release);
  return *this;
}

Scenario& Scenario::flip(const std::string& switch_name, bool on) {
  plan_.switches[switch_name] = on;
  return *this;
}

Scenario& Scenario::controllers(std::int32_t count, std::optional<CoordinatorMode> coordinator) {
  plan_.cluster.controllers = count;
  plan_.cluster.coordinator = coordinator;
  return *this;
}

Scenario& Scenario::brokers(std::int32_t count, Settings config) {
  plan_.cluster.brokers = plan::numbered_brokers(count);
  plan_.cluster.config = std::move(config);
  return *this;
}

Scenario& Scenario::cluster(plan::Cluster value) {
  plan_.cluster = std::move(value);
  return *this;
}

Scenario& Scenario::topic(std::string name, std::vector<plan::BrokerIds> replicas, Settings config) {
  return topic({.name = std::move(name), .replicas = std::move(replicas), .config = std::move(config)});
}

Scenario& Scenario::topic(plan::Topic value) {
  plan_.topics.push_back(std::move(value));
  return *this;
}

Scenario& Scenario::producer(std::string name, std::string topic, Settings config) {
  return producer({.name = std::move(name), .topic = std::move(topic), .config = std::move(config)});
}

Scenario& Scenario::producer(plan::Producer value) {
  plan_.producers.push_back(std::move(value));
  return *this;
}

Scenario& Scenario::consumer(std::string name, std::vector<std::string> topics, Settings config) {
  return consumer({.name = std::move(name), .topics = std::move(topics), .config = std::move(config)});
}

Scenario& Scenario::consumer(plan::Consumer value) {
  plan_.consumers.push_back(std::move(value));
  return *this;
}

Scenario& Scenario::settle(bool value) {
  plan_.settle = value;
  return *this;
}

Scenario& Scenario::expect(plan::Expectation ledger) {
  ledger.state.insert(ledger.state.begin(), plan_.expect.state.begin(), plan_.expect.state.end());
  plan_.expect = std::move(ledger);
  return *this;
}

Scenario& Scenario::expect_state(plan::Condition condition) {
  plan_.expect.state.push_back(std::move(condition));
  return *this;
}

Plan Scenario::plan() const {
  Plan whole = plan_;
  whole.steps = steps();
  return whole;
}

Result Scenario::run() const { return ksim::run(plan()); }

ReportedRun run_with_report(const Plan& plan) {
  Timeline timeline;
  Result result = run(plan, {.observe = [&](sim::Simulation& simulation) { timeline.attach(simulation); }});
  std::string report = text_report(result, timeline);
  return {std::move(result), std::move(report)};
}

}  // namespace ksim::api
