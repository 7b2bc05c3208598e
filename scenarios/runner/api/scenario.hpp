#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "reports/result.hpp"
#include "scenarios/plan/plan.hpp"
#include "scenarios/runner/api/script.hpp"

namespace ksim::api {

// Builds the same Plan as a scenario file does. Mistakes throw PlanError, at the latest from run().
class Scenario : public Verbs<Scenario> {
 public:
  explicit Scenario(std::string name = "scenario", Where where = Where::current());

  Scenario& seed(std::uint64_t value);
  Scenario& kafka(std::string release);
  Scenario& flip(const std::string& switch_name, bool on);
  // KRaft voters or ZooKeeper servers. Without a coordinator, the release decides.
  Scenario& controllers(std::int32_t count, std::optional<CoordinatorMode> coordinator = std::nullopt);
  Scenario& brokers(std::int32_t count, Settings config = {});
  Scenario& cluster(plan::Cluster value);
  Scenario& topic(std::string name, std::vector<plan::BrokerIds> replicas, Settings config = {});
  Scenario& topic(plan::Topic value);
  Scenario& producer(std::string name, std::string topic, Settings config = {});
  Scenario& producer(plan::Producer value);
  Scenario& consumer(std::string name, std::vector<std::string> topics, Settings config = {});
  Scenario& consumer(plan::Consumer value);
  Scenario& settle(bool value);
  // Keeps the conditions of earlier expect_state() calls.
  Scenario& expect(plan::Expectation ledger);
  Scenario& expect_state(plan::Condition condition);

  Plan plan() const;
  Result run() const;

 private:
  Plan plan_;  // all but the steps
};

struct ReportedRun {
  Result result;
  std::string report;  // as `ksim run` prints it
};

ReportedRun run_with_report(const Plan& plan);

}  // namespace ksim::api
