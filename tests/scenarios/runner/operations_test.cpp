#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <chrono>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "scenarios/runner/run.hpp"
#include "sim/kernel/random.hpp"
#include "tests/scenarios/runner/runs.hpp"

namespace ksim::runner_test {
namespace {

std::string first_failure_of(const std::string& yaml) {
  const Result result = run(plan_of(yaml));
  return result.failures.empty() ? "" : result.failures.front();
}

TEST(Reassign, ShowsItsProgressAndCanBeCancelled) {
  EXPECT_TRUE(holds("cluster: {brokers: 4}\n" + orders + R"(
  - produce: {by: shop, count: 5}
  - cut: {a: 4, b: 1}
  - reassign: {partition: orders-0, replicas: [1, 2, 4]}
  - check: {partition: orders-0, ar: [1, 2, 4, 3], adding: [4], removing: [3], osr: [4]}
  - reassign: {partition: orders-0, cancel: true}
  - check: {partition: orders-0, ar: [1, 2, 3], adding: [], removing: [], leader_epoch: 1}
  - produce: {by: shop, count: 5}
expect: {acked: 10, state: [{consumer: audit, read: 10}]}
)"));
}

TEST(Reassign, TheReplicaThatJoinsLastCanLeadCleanly) {
  const api::ReportedRun run = api::run_with_report(plan_of("cluster: {brokers: 4}\n" + orders + R"(
  - reassign: {partition: orders-0, replicas: [4, 2, 3]}
)"));
  EXPECT_THAT(run.report, testing::HasSubstr("broker 4 leads in epoch 1; ISR [2, 3, 4]"));
}

TEST(Reassign, AThrottleThatIsLeftBehindSlowsALaterRecovery) {
  const std::string yaml = R"(
params: {keep: false, isr: [1, 2]}
cluster: {brokers: 2, config: {replica.fetch.max.bytes: 1000}}
topics: {orders: {replicas: [[1]]}}
producers: {shop: {topic: orders, size: 1000}}
steps:
  - reassign: {partition: orders-0, replicas: [1, 2], throttle: 1kB/s, keep-throttle: $keep}
  - wait: 5s
  - stop: 2
  - produce: {by: shop, count: 40}
  - start: 2
  - wait: 20s
  - check: {partition: orders-0, isr: $isr}
variants: {kept: {set: {keep: true, isr: [1]}}}
)";
  EXPECT_TRUE(holds(yaml));
  EXPECT_TRUE(holds(yaml, {.variant = "kept"}));
}

TEST(Reassign, EitherSideCanThrottleAlone) {
  for (const char* side : {"leader", "follower"}) {
    EXPECT_TRUE(holds(fmt::format(R"(
cluster: {{brokers: 2, config: {{replica.fetch.max.bytes: 1000}}}}
topics: {{orders: {{replicas: [[1]], config: {{{0}.replication.throttled.replicas: "*"}}}}}}
producers: {{shop: {{topic: orders, size: 1000}}}}
steps:
  - produce: {{by: shop, count: 60}}
  - wait: 15s
  - alter-config: {{config: {{{0}.replication.throttled.rate: 1000}}}}
  - reassign: {{partition: orders-0, replicas: [1, 2]}}
  - wait: 30s
  - check: {{partition: orders-0, replicas: {{2: {{leo: 22..45}}}}}}
  - alter-config: {{remove: {0}.replication.throttled.rate}}
  - until: {{partition: orders-0, isr: [1, 2], within: 2s}}
)",
                                  side)))
        << side;
  }
}

TEST(Reassign, OneThatCannotEndIsReported) {
  const Result result = run(plan_of("cluster: {brokers: 4}\n" + orders + R"(
  - destroy: 4
  - reassign: {partition: orders-0, replicas: [1, 2, 4]}
)"));
  EXPECT_THAT(result.partitions.at(0).adding, testing::ElementsAre(4));
  EXPECT_THAT(result.findings.at(0).cause, testing::HasSubstr("reassignment has not ended"));
  EXPECT_EQ(result.findings.at(0).kind, FindingClass::permitted);
}

TEST(AlterConfig, ATopicOutranksABrokerAndABrokerTheCluster) {
  EXPECT_TRUE(holds(R"(
topics: {orders: {replicas: [[1]]}}
producers: {shop: {topic: orders, size: 1000}}
steps:
  - alter-config: {config: {message.max.bytes: 500}}
  - wait: 1s
  - produce: {by: shop, count: 1}
  - alter-config: {broker: 1, config: {message.max.bytes: 5000}}
  - stop: 1
  - start: 1
  - produce: {by: shop, count: 2}
  - alter-config: {topic: orders, config: {max.message.bytes: 500}}
  - wait: 1s
  - produce: {by: shop, count: 4}
  - alter-config: {topic: orders, remove: max.message.bytes}
  - wait: 1s
  - produce: {by: shop, count: 8}
expect: {acked: 10, errors: {MESSAGE_TOO_LARGE: 5}}
)"));
}

TEST(AlterConfig, UncleanElectionWaitsForTheControllersTimer) {
  EXPECT_TRUE(holds(R"(
cluster: {config: {unclean.leader.election.interval.ms: 60000}}
topics: {orders: {replicas: [[1, 2]]}}
steps:
  - stop: 2
  - stop: 1
  - start: 2
  - until: {broker: 2, fenced: false}
  - alter-config: {topic: orders, config: {unclean.leader.election.enable: true}}
  - wait: 10s
  - check: {partition: orders-0, leader: none}
  - until: {partition: orders-0, leader: 2, within: 1m}
)"));
}

TEST(PreferredElection, IsTimedFromTheImbalanceInOldReleases) {
  const std::string yaml = R"(
params: {leader: 1}
cluster: {config: {leader.imbalance.check.interval.seconds: 30}}
topics: {orders: {replicas: [[1, 2]]}}
steps:
  - wait: 20s
  - reassign: {partition: orders-0, replicas: [2, 1]}
  - wait: 29s
  - check: {partition: orders-0, leader: $leader}
  - until: {partition: orders-0, leader: 2, within: 2s}
)";
  EXPECT_TRUE(holds(yaml, {.set = {"kafka=3.9"}}));
  EXPECT_TRUE(holds(yaml, {.set = {"leader=2"}}));
}

TEST(AddPartitions, ClientsFindThemWhenTheyRefreshTheirMetadata) {
  EXPECT_TRUE(holds(orders + R"(
  - add-partitions: {topic: orders, partitions: 2, replicas: [[3, 2, 1]]}
  - add-partitions: {topic: orders, partitions: 4}
  - check: {partition: orders-1, leader: 3}
  - produce: {by: shop, partition: 3, count: 5}
expect: {acked: 5, state: [{consumer: audit, read: 5}]}
)",
                    {.set = {"metadata.max.age.ms=5000"}}));
}

TEST(SpareBroker, StaysOutUntilItIsStarted) {
  const Result result = run(plan_of("cluster: {brokers: [1, 2, 3, {id: 4, spare: true}]}\n" + orders + R"(
  - kill: 1
  - start: brokers
)"));
  EXPECT_TRUE(result.ok);
  EXPECT_FALSE(result.brokers.at(4).running);
}

TEST(RollingRestart, GoesInTheOrderGivenAndBringsNewSettings) {
  EXPECT_TRUE(holds(R"(
topics: {orders: {replicas: [[1, 2]]}}
producers: {shop: {topic: orders, size: 1000}}
steps:
  - never: {partition: orders-0, leader: none}
  - rolling-restart: {node: [2, 1], config: {message.max.bytes: 500}, wait: false}
  - until: {partition: orders-0, isr: [1]}
  - until: {partition: orders-0, isr: [2]}
  - produce: {by: shop, count: 1}
expect: {errors: {MESSAGE_TOO_LARGE: 1}}
)"));
}

TEST(RollingRestart, FailsRatherThanGoOnWithoutAFullIsr) {
  EXPECT_THAT(first_failure_of(orders + "\n  - stop: 3\n  - rolling-restart: {node: brokers, within: 10s}"),
              testing::HasSubstr("after 10s, orders-0 has the ISR [1, 2]"));
  EXPECT_THAT(first_failure_of(orders + "\n  - rolling-restart: {node: brokers, kafka: '3.9'}"),
              testing::HasSubstr("cannot run with the metadata version of 4.4"));
}

/// Moves of two partitions among five brokers, each followed by a fault that loses no data.
api::Scenario random_moves(std::uint64_t seed) {
  using namespace std::chrono_literals;
  sim::Random random(seed, "moves");
  const Settings small_fetches{{"replica.fetch.max.bytes", "300"}};
  api::Scenario scenario;
  scenario.seed(seed)
      .brokers(5, small_fetches)
      .topic("orders", {{1, 2, 3}, {2, 3, 4}}, {{"min.insync.replicas", "2"}})
      .producer({.name = "shop", .topic = "orders", .keys = 8, .rate = plan::Rate{2}})
      .consumer("audit", {"orders"}, {{"auto.offset.reset", "earliest"}})
      .produce("shop", 30);
  for (std::int32_t index = 0; index < 2; ++index) {
    const plan::PartitionName partition("orders", index);
    plan::BrokerIds target(5);
    std::iota(target.begin(), target.end(), 1);
    random.shuffle(target);
    target.resize(2 + random.below(3));
    scenario.until(api::broker("brokers").fenced(false).running(true)).wait(1s);
    scenario.reassign(partition, target, random.one_in(2) ? std::optional(300) : std::nullopt);
    scenario.expect_state(api::partition(partition).ar(target).isr(target));
    scenario.wait(random.between(sim::Duration{}, random.one_in(2) ? 100ms : 5s));

    const plan::Node victim = random.one_in(4) ? plan::Node("controller-1")
                                               : plan::Node(static_cast<std::int32_t>(random.between(1, 5)));
    const sim::Duration outage = random.between(sim::Duration(1s), 20s);
    switch (random.below(5)) {
      case 0: scenario.kill({victim}).wait(outage).start({victim}); break;
      case 1: scenario.stop({victim}).wait(outage).start({victim}); break;
      case 2: scenario.power_loss({victim}).wait(outage).start({victim}); break;
      case 3: scenario.pause({victim}).wait(outage).resume({victim}); break;
      default: scenario.isolate({victim}).wait(outage).heal();
    }
    scenario.wait(15s);
  }
  return scenario;
}

TEST(Reassign, EndsAndLosesNothingUnderRandomFaults) {
  const std::uint64_t first = 1 + 8 * static_cast<std::uint64_t>(GTEST_FLAG_GET(random_seed));
  for (std::uint64_t seed = first; seed < first + 8; ++seed) {
    const api::ReportedRun moved = api::run_with_report(random_moves(seed).plan());
    ASSERT_TRUE(moved.result.ok) << moved.report;
    ASSERT_THAT(moved.report, testing::Not(testing::HasSubstr("by unclean election")));
  }
}

}  // namespace
}  // namespace ksim::runner_test
