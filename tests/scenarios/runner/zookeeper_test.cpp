// ZooKeeper mode's rules, seen as a scenario sees them.

#include <fmt/format.h>

#include <array>
#include <map>
#include <string>
#include <utility>

#include "scenarios/runner/run.hpp"
#include "tests/scenarios/runner/runs.hpp"

namespace ksim::runner_test {
namespace {

// Broker 1, the controller, holds no replica.
std::string under_zookeeper(std::string_view release, std::string_view rest) {
  return fmt::format(R"(kafka: "{}"
cluster: {{brokers: 4, coordinator: zookeeper, config: {{auto.leader.rebalance.enable: false}}}}
topics:
  orders: {{replicas: [[2, 3, 4]]}}
producers:
  shop: {{topic: orders, config: {{acks: all, retries: 20}}}}
steps:
  - produce: {{by: shop, count: 2}}
  - wait: 1s{})",
                     release, rest);
}

TEST(ZooKeeperMode, TheControllerRaisesTheLeaderEpochButALeaderDoesNot) {
  for (const char* release : {"0.8.2", "2.6", "3.9"}) {
    EXPECT_TRUE(holds(under_zookeeper(release, R"(
  - stop: 4
  - check: {partition: orders-0, leader: 2, leader_epoch: 1, isr: [2, 3]}
  - start: 4
  - until: {partition: orders-0, leader_epoch: 1, isr: [2, 3, 4]}
  - kill: 2
  - until: {partition: orders-0, leader: 3, leader_epoch: 2, isr: [3, 4]})")));
  }
}

TEST(ZooKeeperMode, OtherBrokersHearOfALeadersIsrChangeAtOnceLateOrNever) {
  const auto told = [](const char* release, const char* after_one_second, const char* after_ten) {
    return holds(under_zookeeper(release, fmt::format(R"(
  - stop: 4
  - start: 4
  - until: {{partition: orders-0, isr: [2, 3, 4]}}
  - wait: 1s
  - check: {{partition: orders-0, view: 1, isr: {}}}
  - wait: 9s
  - check: {{partition: orders-0, view: 1, isr: {}}})",
                                                      after_one_second, after_ten)));
  };
  EXPECT_TRUE(told("0.8.2", "[2, 3]", "[2, 3]"));
  EXPECT_TRUE(told("2.6", "[2, 3]", "[2, 3, 4]"));
  EXPECT_TRUE(told("2.7", "[2, 3, 4]", "[2, 3, 4]"));
}

TEST(ZooKeeperMode, TheLastMemberLeavesTheIsrOnlyOnOldReleasesWithUncleanElection) {
  const auto leaves = [](const char* release, bool unclean, const char* isr) {
    return holds(under_zookeeper(release, fmt::format(R"(
  - stop: 3
  - stop: 4
  - kill: 2
  - until: {{partition: orders-0, leader: none, isr: {}}})",
                                                      isr)),
                 {.set = {fmt::format("unclean.leader.election.enable={}", unclean)}});
  };
  EXPECT_TRUE(leaves("1.0", true, "[]"));
  EXPECT_TRUE(leaves("1.0", false, "[2]"));
  EXPECT_TRUE(leaves("1.1", true, "[2]"));
}

TEST(ZooKeeperMode, ANewControllerDropsDeadFollowersOnlyOnLaterReleases) {
  for (const auto& [release, isr] :
       std::map<std::string, std::string>{{"2.2", "[2, 3, 4]"}, {"2.3", "[2, 3]"}}) {
    EXPECT_TRUE(holds(under_zookeeper(release, fmt::format(R"(
  - kill: [1, 4]
  - wait: 15s
  - check: {{partition: orders-0, isr: {}}})",
                                                           isr))));
  }
}

TEST(ZooKeeperMode, AControlledShutdownPicksByIsrOrderOnlyOnOldReleases) {
  for (const auto& [release, leader] : std::map<std::string, int>{{"0.9", 4}, {"0.10.0", 3}}) {
    EXPECT_TRUE(holds(under_zookeeper(release, fmt::format(R"(
  - stop: 3
  - start: 3
  - until: {{partition: orders-0, isr: [2, 3, 4]}}
  - stop: 2
  - check: {{partition: orders-0, leader: {}}})",
                                                           leader))));
  }
}

TEST(ZooKeeperMode, ASoleLeaderAsksThreeTimesAndStopsAnyway) {
  EXPECT_TRUE(holds(under_zookeeper("3.9", R"(
  - stop: 3
  - stop: 4
  - parallel:
      - stop: 2
      - [wait: 9s, check: {broker: 2, running: true}, wait: 2s, check: {broker: 2, running: false}]
  - check: {partition: orders-0, leader: none, isr: [2]})")));
}

TEST(ZooKeeperMode, ABrokerWithoutItsSessionStillLeadsInItsOwnView) {
  EXPECT_TRUE(holds(under_zookeeper("2.4", R"(
  - cut: {a: 2, b: controllers}
  - until: {partition: orders-0, leader: 3}
  - wait: 10s
  - check: {partition: orders-0, view: 2, leader: 2}
  - check: {broker: 2, view: 3, fenced: true}
  - heal: all
  - until: {partition: orders-0, view: 2, leader: 3})")));
}

TEST(ZooKeeperMode, AKilledBrokerReturnsOnlyOnceItsSessionHasExpired) {
  EXPECT_TRUE(holds(under_zookeeper("3.9", R"(
  - kill: 2
  - start: 2
  - wait: 11s
  - check: {partition: orders-0, leader: 2}
  - until: {partition: orders-0, leader: 3, isr: [2, 3, 4], within: 15s})")));
}

TEST(ZooKeeperMode, PreferredLeadersComeBackWithTheImbalanceCheck) {
  EXPECT_TRUE(
      holds(under_zookeeper("2.8", R"(
  - stop: 2
  - wait: 10s
  - start: 2
  - wait: 10s
  - check: {partition: orders-0, leader: 3}
  - until: {partition: orders-0, leader: 2, within: 20s})"),
            {.set = {"auto.leader.rebalance.enable=true", "leader.imbalance.check.interval.seconds=30"}}));
}

TEST(ZooKeeperMode, ADeletedTopicsNameIsFreeOnceEveryReplicaIsGone) {
  const std::string deletion = under_zookeeper("2.4", R"(
  - stop: 4
  - delete-topic: orders)");
  const std::string creation = R"(
  - wait: 2s
  - create-topic: {name: orders, replicas: [[3, 2]]}
  - until: {partition: orders-0, leader: 3, leo: 0})";
  EXPECT_FALSE(holds(deletion + creation));
  EXPECT_TRUE(holds(deletion + "\n  - start: 4" + creation));
}

std::string random_zookeeper_faults(std::uint64_t seed) {
  sim::Random random(seed, "faults");
  std::string yaml = fmt::format(R"(kafka: "3.9"
seed: {}
cluster: {{coordinator: zookeeper, controllers: 3, config: {{zookeeper.session.timeout.ms: 6000}}}}
topics:
  orders: {{replicas: [[1, 2, 3], [3, 1, 2]], config: {{min.insync.replicas: 2}}}}
producers:
  shop: {{topic: orders, rate: 1/s}}
consumers:
  audit: {{topics: [orders], config: {{auto.offset.reset: earliest}}}}
steps:
)",
                                 seed);
  constexpr std::array nodes{"1", "2", "3", "controller-1", "controller-2", "controller-3"};
  constexpr std::array faults{std::pair("kill", "start"), std::pair("pause", "resume"),
                              std::pair("isolate", "heal")};
  std::map<std::string, std::string> repairs;
  for (int step = 0; step < 10; ++step) {
    yaml += fmt::format("  - wait: {}ms\n", random.between(1, 7000));
    const char* node = nodes[random.below(nodes.size())];
    const auto [fault, repair] = faults[random.below(faults.size())];
    const auto due = repairs.extract(node);
    yaml += fmt::format("  - {}: {}\n", due.empty() ? fault : due.mapped(), node);
    if (due.empty()) repairs[node] = repair;
  }
  return yaml;
}

TEST(ZooKeeperMode, RandomFaultsLoseNothingAndTheClusterRecovers) {
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    const std::string yaml = random_zookeeper_faults(seed);
    const Result result = run(plan_of(yaml), {.round_trip_messages = true});
    EXPECT_TRUE(result.ok) << yaml;
    EXPECT_GT(result.ledger.acked, 0) << yaml;
  }
}

TEST(ZooKeeperMode, AReassignmentUnderLoadBreaksNoPromise) {
  for (const char* release : {"0.10.0", "2.3", "3.9"}) {
    EXPECT_TRUE(holds(under_zookeeper(release, R"(
  - reassign: {partition: orders-0, replicas: [2]}
  - until: {partition: orders-0, ar: [2], isr: [2]}
  - wait: 100ms)"),
                      {.set = {"shop:rate=500/s"}}));
  }
}

TEST(ZooKeeperMode, ACancelledMoveLeavesAStrayLogFrom26To340) {
  for (const auto& [release, stray] :
       std::map<std::string, bool>{{"2.5", false}, {"2.8", true}, {"3.4.1", false}}) {
    const std::string yaml = under_zookeeper(release, R"(
  - hold: {name: copy, api: Fetch, from: 1}
  - reassign: {partition: orders-0, replicas: [2, 3, 1]}
  - until: {held: copy}
  - reassign: {partition: orders-0, cancel: true}
  - wait: 1s)");
    const api::ReportedRun run = api::run_with_report(plan_of(yaml));
    EXPECT_TRUE(run.result.ok) << run.report;
    EXPECT_EQ(run.report.find("broker 1 obeys StopReplica") == std::string::npos, stray) << run.report;
  }
}

TEST(ZooKeeperMode, AStuckMoveHoldsUpPreferredElectionsBefore34) {
  for (const auto& [release, leader] : std::map<std::string, int>{{"3.3", 3}, {"3.4", 2}}) {
    EXPECT_TRUE(
        holds(under_zookeeper(release, fmt::format(R"(
  - create-topic: {{name: other, replicas: [[3]]}}
  - hold: {{name: copy, api: Fetch, from: 1}}
  - reassign: {{partition: other-0, replicas: [1]}}
  - stop: 2
  - start: 2
  - wait: 40s
  - check: {{partition: orders-0, leader: {}}})",
                                                   leader)),
              {.set = {"auto.leader.rebalance.enable=true", "leader.imbalance.check.interval.seconds=30"}}));
  }
}

TEST(ZooKeeperMode, ABrokerNeedsZooKeeperToStopCleanlyBefore30) {
  for (const auto& [release, leader] : std::map<std::string, int>{{"2.8", 2}, {"3.0", 3}}) {
    EXPECT_TRUE(holds(under_zookeeper(release, fmt::format(R"(
  - cut: {{a: 2, b: controllers}}
  - parallel:
      - stop: 2
      - [wait: 2s, check: {{partition: orders-0, leader: {}}}, heal: all])",
                                                           leader))));
  }
}

}  // namespace
}  // namespace ksim::runner_test
