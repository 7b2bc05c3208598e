#include "scenarios/runner/run.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include "reports/trace_writer.hpp"
#include "scenarios/catalog/catalog.hpp"
#include "scenarios/runner/api/gtest.hpp"
#include "scenarios/runner/judging/verdict.hpp"
#include "tests/scenarios/runner/runs.hpp"

namespace ksim::runner_test {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;

Plan built_in(std::string_view name) { return plan::read_plan(catalog::load(name)); }

TEST(Catalogue, PassesWithEveryVariant) {
  for (const std::string_view name : catalog::names()) {
    const plan::Source source = catalog::load(name);
    std::vector<std::string> variants = plan::variant_names(source);
    variants.emplace_back();
    for (const std::string& variant : variants) {
      const Plan plan = plan::read_plan(source, {.variant = variant});
      EXPECT_THAT(run(plan).failures, testing::IsEmpty()) << name << " " << variant;
    }
  }
}

TEST(Hash, DependsOnTheSeedAndOnNoOption) {
  Plan plan = built_in("zombie-leader");
  const Result plain = run(plan);

  std::ostringstream trace;
  TraceWriter writer(trace);
  EXPECT_EQ(run(plan, {.observe = [&](sim::Simulation& simulation) { writer.attach(simulation); },
                       .export_file = [](const std::string& /*path*/, sim::ByteSpan /*content*/) {},
                       .progress = [](const Progress& /*progress*/) {}}),
            plain);
  EXPECT_THAT(trace.str(), HasSubstr("RunStarted"));
  EXPECT_EQ(api::run_with_report(plan).result, plain);
  EXPECT_EQ(run(plan_of(plan::write_plan(plan))).hash, plain.hash);
  ++plan.seed;
  EXPECT_NE(run(plan).hash, plain.hash);
}

TEST(Hash, SurvivesTheWireCodec) {
  for (const std::string_view name : {"zombie-leader", "low-watermark", "below-min-isr", "torn-tail"}) {
    const Plan plan = built_in(name);
    EXPECT_EQ(run(plan, {.round_trip_messages = true}), run(plan)) << name;
  }
}

TEST(Hash, IsUnmovedByAnotherSimulationInTheSameProcess) {
  const Plan outer = built_in("torn-tail");
  const Plan inner = built_in("retry-duplicates");
  const Result outer_alone = run(outer);
  const Result inner_alone = run(inner);

  int interleaved = 0;
  const auto run_inner = [&](const Progress& progress) {
    if (progress.virtual_time < interleaved * 4s) return;
    ++interleaved;
    EXPECT_EQ(run(inner), inner_alone);
  };
  EXPECT_EQ(run(outer, {.progress = run_inner}), outer_alone);
  EXPECT_GE(interleaved, 3);
}

TEST(Run, ExportsEveryBrokersFiles) {
  std::map<std::string, std::string> files;
  run(built_in("replicate"), {.export_file = [&](const std::string& path, sim::ByteSpan content) {
        files[path].assign(content.begin(), content.end());
      }});
  const std::string& log = files.at("broker-1/orders-0/00000000000000000000.log");
  EXPECT_THAT(log, HasSubstr("shop-9...."));
  EXPECT_EQ(files.at("broker-3/orders-0/00000000000000000000.log"), log);
}

TEST(Settling, SaysWhatDidNotConverge) {
  const std::string yaml = R"(
topics: {orders: {replicas: [[1]]}}
producers: {shop: {topic: orders}}
steps:
  - produce: {by: shop, count: 2}
  - destroy: 1
)";
  const Result result = run(plan_of(yaml));
  EXPECT_THAT(result.failures, testing::IsEmpty());
  EXPECT_EQ(result.ledger.unavailable, 2);
  EXPECT_THAT(result.findings,
              testing::Contains(testing::Field(&Finding::cause, HasSubstr("it has no leader"))));
}

TEST(Settling, FailsARunThatKafkaShouldHaveRecoveredFrom) {
  Plan plan = built_in("stale-control-request-after-bounce");
  plan.settle = true;
  EXPECT_THAT(run(plan).failures, testing::Contains("convergence was violated in orders-0"));
}

TEST(Settling, NeverAcceptsAControllerThatLostItsMetadata) {
  EXPECT_THAT(run(plan_of(orders + "\n  - wipe: controller\n")).findings,
              testing::Contains(testing::Field(&Finding::cause, HasSubstr("has lost committed metadata"))));
}

TEST(Settling, PermitsTheStaleHighWatermarkOfAFollowerThatTruncated) {
  const Result result = run(plan::read_plan(
      catalog::load("unclean-election"), {.set = {"auto.leader.rebalance.enable=false",
                                                  "replica.high.watermark.checkpoint.interval.ms=3600000"}}));
  const auto finding = std::ranges::find(result.findings, "convergence", &Finding::check);
  ASSERT_NE(finding, result.findings.end());
  EXPECT_EQ(finding->kind, FindingClass::permitted);
  EXPECT_THAT(finding->cause, HasSubstr("broker 1 has LEO 10 and HW 0"));
  EXPECT_TRUE(result.ok);
}

TEST(Verdict, AnExpectedViolationExcusesOnlyItsPartitions) {
  const Result result{
      .findings = {{.check = "log-matching", .partition = "a-0"},
                   {.check = "lost-write", .partition = "a-0"},
                   {.check = "lost-write", .partition = "b-0"},
                   {.check = "duplicate", .kind = FindingClass::permitted, .partition = "c-0"}}};
  EXPECT_THAT(runner::unmet_expectations({.violations = {"log-matching"}}, result, {}),
              testing::ElementsAre("lost-write was violated in b-0"));
}

TEST(Limits, StopARunThatSpinsOrOutgrowsMemory) {
  const Plan spinning = plan_of(orders + "\n  - repeat: {times: 200000, do: [say: again]}\n");
  EXPECT_THAT([&] { run(spinning); }, testing::ThrowsMessage<sim::LimitExceeded>(HasSubstr("test.yaml:8")));

  const Plan growing = plan_of(orders + "\n  - wait: 1h\n", {.set = {"rate=100/s", "size=100000"}});
  EXPECT_THAT([&] { run(growing, {.max_payload_bytes = 16 << 20}); },
              testing::ThrowsMessage<sim::LimitExceeded>(HasSubstr("more than 16 MiB")));
}

TEST(Api, BuildsTheSamePlanAsYaml) {
  using api::Script;
  api::Scenario scenario("test");
  scenario.topic("orders", {{1, 2, 3}}, {{"min.insync.replicas", "2"}})
      .producer("shop", "orders")
      .consumer("audit", {"orders"}, {{"auto.offset.reset", "earliest"}})
      .kill("leader(orders-0)")
      .as("old")
      .cut(2, {3, "controllers"})
      .heal()
      .hold("h", {.api = ApiKey::fetch, .from = {2}})
      .until(api::held("h"), 1s)
      .disk(2, {.stalled = true})
      .when(api::broker("old").fenced(), Script().start("old"))
      .parallel({Script().wait(1s), Script().repeat(2, Script().produce("shop", 3))})
      .check(api::partition("orders-0").leader(api::no_leader).replica(2, {.leo = api::at_least(1)}))
      .expect_state(api::consumer("audit").read(api::between(1, 6)))
      .expect({.acked = 6});

  EXPECT_EQ(plan::write_plan(scenario.plan()), plan::write_plan(plan_of(orders + R"(
  - {kill: leader(orders-0), as: old}
  - cut: {a: 2, b: [3, controllers]}
  - heal: all
  - hold: {name: h, api: Fetch, from: 2}
  - until: {held: h, within: 1s}
  - disk: {node: 2, stalled: true}
  - when: {broker: old, fenced: true, do: [start: old]}
  - parallel: [[wait: 1s], [repeat: {times: 2, do: [produce: {by: shop, count: 3}]}]]
  - check: {partition: orders-0, leader: none, replicas: {2: {leo: 1..}}}
expect: {acked: 6, state: [{consumer: audit, read: 1..6}]}
)")));
}

TEST(Api, AFailurePrintsTheReportWithTheCallersLine) {
  api::Scenario scenario;
  scenario.topic("orders", {{1}}).kill(2);
  const int line = __LINE__ + 1;
  scenario.check(api::partition("orders-0").hw(1));

  const testing::AssertionResult outcome = api::passes(scenario);
  EXPECT_FALSE(outcome);
  EXPECT_THAT(outcome.message(), HasSubstr("kill broker 2"));
  EXPECT_THAT(outcome.message(), HasSubstr("run_test.cpp:" + std::to_string(line)));
  EXPECT_THROW(scenario.kill(9).run(), PlanError);
}

}  // namespace
}  // namespace ksim::runner_test
