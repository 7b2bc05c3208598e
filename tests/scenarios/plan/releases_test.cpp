#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "scenarios/plan/software.hpp"
#include "scenarios/plan/yaml.hpp"

namespace ksim::plan {
namespace {

// `head` starts on line 3.
Plan plan_with(const std::string& head, std::vector<std::string> set = {}) {
  return read_plan({"s.yaml", "topics: {t: {}}\nsteps: []\n" + head}, {.set = std::move(set)});
}

Switches switches_of_broker(const Plan& plan, size_t index) {
  return config_of(plan, plan.cluster.brokers.at(index)).has;
}

TEST(PlanReleases, TheCoordinatorFollowsTheOldestRelease) {
  EXPECT_EQ(coordinator_of(plan_with("kafka: 3.3")), CoordinatorMode::kraft);
  EXPECT_EQ(coordinator_of(plan_with("kafka: 3.2")), CoordinatorMode::zookeeper);
  EXPECT_EQ(coordinator_of(plan_with("kafka: 3.9", {"2:kafka=2.8"})), CoordinatorMode::zookeeper);
  EXPECT_EQ(coordinator_of(plan_with("kafka: 2.8", {"coordinator=kraft"})), CoordinatorMode::kraft);
}

TEST(PlanReleases, AMixedClusterSpeaksItsOldestProtocol) {
  const Switches newer = switches_of_broker(plan_with("kafka: 2.8", {"3:kafka=2.4"}), 0);
  EXPECT_FALSE(newer.alter_partition);
  EXPECT_TRUE(newer.producer_epoch_bump);
  EXPECT_FALSE(switches_of_broker(plan_with("", {"3:kafka=4.0"}), 0).eligible_leader_replicas);
}

TEST(PlanReleases, TheProtocolSettingHoldsSwitchesBack) {
  const Plan plan = plan_with("kafka: 2.8", {"1:inter.broker.protocol.version=2.6-IV0"});
  EXPECT_FALSE(switches_of_broker(plan, 0).alter_partition);
  EXPECT_TRUE(switches_of_broker(plan, 1).alter_partition);
}

TEST(PlanReleases, AnOverrideReachesOneNodeOrAll) {
  const std::string mixed = "producers: {p: {kafka: 2.4, switches: {leader-hints: true}}}";
  const Plan one = plan_with(mixed, {"2:fetch-fencing=false"});
  EXPECT_TRUE(switches_of_broker(one, 0).fetch_fencing);
  EXPECT_FALSE(switches_of_broker(one, 1).fetch_fencing);
  EXPECT_EQ(config_of(one, one.producers[0]).acks, 1);
  EXPECT_EQ(read_plan({"s.yaml", write_plan(one)}), one);

  const Plan all = plan_with(mixed, {"kafka=3.9", "leader-hints=false"});
  EXPECT_EQ(config_of(all, all.producers[0]).acks, -1);
  EXPECT_FALSE(config_of(all, all.producers[0]).has.leader_hints);
}

TEST(PlanReleases, SettingsThatNoNodeReadsAreListedAsIgnored) {
  const std::string both =
      "cluster: {config: {zookeeper.session.timeout.ms: 7000, broker.session.timeout.ms: 7000}}";
  EXPECT_THAT(ignored_settings(plan_with(both)), testing::ElementsAre("zookeeper.session.timeout.ms"));
  EXPECT_THAT(ignored_settings(plan_with(both, {"kafka=2.4"})),
              testing::ElementsAre("broker.session.timeout.ms"));
}

TEST(PlanReleases, WhatNeverExistedIsAnErrorAtItsLine) {
  for (const auto& [head, cause] : std::vector<std::pair<std::string, std::string>>{
           {"kafka: 2.7\ncluster: {coordinator: kraft}", "KRaft needs Kafka 2.8.0"},
           {"kafka: 0.10\nproducers: {p: {config: {enable.idempotence: true}}}", "idempotence needs"},
           {"kafka: 0.10\nproducers: {p: {kafka: 3.9}}", "idempotence needs"},
           {"kafka: 2.0\nproducers: {p: {kafka: 2.4, config: {compression.type: zstd}}}", "zstd needs"},
           {"kafka: 2.0\nconsumers: {c: {topics: t, kafka: 4.0}}", "KIP-896"},
           {"kafka: 2.0\nadmin: {kafka: 4.0}", "KIP-896"},
           {"cluster: {brokers: [1, {id: 2, kafka: 2.4}], config: {inter.broker.protocol.version: 2.0}}\n"
            "producers: {p: {config: {compression.type: zstd}}}\nkafka: 2.8",
            "protocol of 2.1"},
           {"kafka: 0.9\ncluster: {brokers: [{id: 1, rack: a}]}", "rack needs"},
           {"kafka: 2.4\ncluster: {config: {inter.broker.protocol.version: 2.5}}", "oldest release"},
           {"kafka: 2.4\nswitches: {pre-vote: true}", "only with coordinator: kraft"},
           {"kafka: 2.4\nswitches: {leader-epoch: true}", "did you mean 'leader-epochs'?"},
       }) {
    EXPECT_THAT([&text = head] { plan_with(text); },
                testing::ThrowsMessage<PlanError>(
                    testing::AllOf(testing::StartsWith("s.yaml:4"), testing::HasSubstr(cause))));
  }
}

TEST(PlanReleases, StepsThatAReleaseLackedAreErrors) {
  for (const char* step :
       {"delete-records: {partition: t-0, before: 1}", "elect: {partition: t-0, type: unclean}"}) {
    const Source source{"s.yaml", std::string("topics: {t: {}}\nsteps:\n  - ") + step};
    EXPECT_NO_THROW(read_plan(source, {.set = {"kafka=2.4"}}));
    EXPECT_THAT([&] { read_plan(source, {.set = {"kafka=0.10"}}); },
                testing::ThrowsMessage<PlanError>(
                    testing::AllOf(testing::StartsWith("s.yaml:3"), testing::HasSubstr("needs Kafka"))));
  }
}

}  // namespace
}  // namespace ksim::plan
