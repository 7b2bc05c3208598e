#include <algorithm>
#include <chrono>
#include <optional>

#include "broker/controller/reassignments.hpp"
#include "broker/controller/round_robin_placer.hpp"
#include "broker/controller/setting_changes.hpp"
#include "broker/releases/software.hpp"
#include "tests/broker/controller/rules.hpp"

namespace ksim {
namespace {

class Operations : public Rules {
 protected:
  using Rules::Rules;

  ErrorCode reassign(const std::optional<std::vector<int>>& target) {
    std::optional<BrokerList> replicas;
    if (target) replicas.emplace();
    for (const int id : target.value_or(std::vector<int>{})) replicas->emplace_back(id);
    AlterPartitionReassignmentsResponse response;
    write(alter_reassignments(cluster_, {.topics = {{"orders", {{0, replicas}}}}}, response));
    return response.responses.at(0).partitions.at(0).error_code;
  }
  ErrorCode move_to(const std::vector<int>& target) { return reassign(target); }
  ErrorCode cancel() { return reassign(std::nullopt); }

  /// "replicas+adding-removing".
  std::string assignment() const {
    const Reassignment& move = cluster_.image().reassignment(orders_id());
    return digits(orders().replicas) + "+" + digits(move.adding) + "-" + digits(move.removing);
  }

  /// A resource that is no topic is a broker's id, or empty for the cluster.
  ErrorCode set(const std::string& resource, const std::string& name,
                const std::optional<std::string>& value) {
    using Operation = IncrementalAlterConfigsRequest::Operation;
    const auto type = resource.size() > 1 ? ConfigResourceType::topic : ConfigResourceType::broker;
    IncrementalAlterConfigsResponse response;
    write(alter_settings(cluster_.image(),
                         {{{type, resource, {{name, value ? Operation::set : Operation::remove, value}}}}},
                         response));
    return response.responses.at(0).error_code;
  }

  ErrorCode extend(const CreatePartitionsRequest::Topic& topic) {
    CreatePartitionsResponse response;
    write(create_partitions(cluster_, random_, {{topic}}, response));
    return response.results.at(0).error_code;
  }
};

TEST_F(Operations, AReassignmentEndsWhenTheNewReplicaJoinsAndTheLeaderLearnsThatItWasReplaced) {
  create_orders({1, 2, 3}, 2);
  EXPECT_EQ(move_to({4, 2, 3}), ErrorCode::none);
  EXPECT_EQ(assignment() + " " + state(), "4231+4-1 1@0 123/");
  EXPECT_EQ(digits(list_reassignments(cluster_.image(), {}).topics.at(0).partitions.at(0).adding_replicas),
            "4");
  EXPECT_EQ(alter(proposal({1, 2, 3, 4})), ErrorCode::new_leader_elected);
  EXPECT_EQ(assignment() + " " + state(), "423+- 4@1 234/");
  EXPECT_TRUE(list_reassignments(cluster_.image(), {}).topics.empty());
  EXPECT_TRUE(cluster_.assigned_to(BrokerId(1)).empty());
  fall_silent(4);
  EXPECT_EQ(state(), "2@2 23/");
}

TEST_F(Operations, OnlyRemovingAReplicaRaisesTheLeaderEpoch) {
  create_orders({1, 2, 3}, 1);
  move_to({2, 1, 3});
  EXPECT_EQ(assignment() + " " + state(), "213+- 1@0 123/");
  EXPECT_EQ(cluster_.imbalanced().size(), 1U);
  move_to({2, 1});
  EXPECT_EQ(assignment() + " " + state(), "21+- 1@1 12/");
}

TEST_F(Operations, CancellingDropsTheNewReplicasButKeepsTheNewOrder) {
  create_orders({1, 2}, 1);
  EXPECT_EQ(cancel(), ErrorCode::no_reassignment_in_progress);
  move_to({3, 4, 2});
  alter(proposal({1, 2, 3}));
  EXPECT_EQ(cancel(), ErrorCode::none);
  EXPECT_EQ(assignment() + " " + state(), "21+- 1@1 12/");
}

TEST_F(Operations, CancellingWithNoOriginalReplicaInSyncNeedsUncleanElections) {
  create_orders({1}, 1);
  move_to({2, 3});
  alter(proposal({1, 2}));
  fall_silent(1);
  boot(1);
  EXPECT_EQ(cancel(), ErrorCode::invalid_replica_assignment);
  set("orders", "unclean.leader.election.enable", "true");
  EXPECT_EQ(cancel(), ErrorCode::none);
  EXPECT_EQ(assignment() + " " + state(), "1+- 1@2 1/");
}

TEST_F(Operations, BadTargetsChangeNothing) {
  create_orders({1, 2}, 1);
  for (const std::vector<int>& target : {std::vector<int>{}, {1, 1}, {1, 9}}) {
    EXPECT_EQ(move_to(target), ErrorCode::invalid_replica_assignment);
  }
  EXPECT_EQ(assignment(), "12+-");
}

TEST_F(Operations, ASnapshotKeepsReassignmentsAndEachBrokersSettings) {
  create_orders({1, 2}, 1);
  move_to({3, 2});
  set("2", "log.retention.ms", "5");
  set("", "log.retention.ms", "7");
  MetadataImage copy;
  cluster_.image().write([&](const MetadataRecord& record) { ASSERT_TRUE(copy.apply(record)); });
  EXPECT_EQ(digits(copy.reassignment(orders_id()).removing), "1");
  const auto retention = [&](int broker) {
    return sim::to_millis(copy.effective_config(*copy.topic("orders"), config_, BrokerId(broker)).retention);
  };
  EXPECT_EQ(retention(2), 5);
  EXPECT_EQ(retention(1), 7);
}

TEST_F(Operations, ChangingMinIsrClearsTheElrAndSettingTheSameValueDoesNot) {
  create_orders({1, 2}, 2);
  fall_silent(2);
  set("orders", "min.insync.replicas", "2");
  EXPECT_EQ(state(), "1@0 1/2");
  const PartitionEpoch before = orders().partition_epoch;
  set("", "min.insync.replicas", "1");
  EXPECT_EQ(state(), "1@0 1/");
  EXPECT_EQ(orders().partition_epoch, before + 1);
}

TEST_F(Operations, SettingsThatCannotChangeAreRefused) {
  create_orders({1, 2}, 2);
  EXPECT_EQ(set("1", "min.insync.replicas", "2"), ErrorCode::invalid_config);
  EXPECT_EQ(set("", "min.insync.replicas", std::nullopt), ErrorCode::invalid_config);
  EXPECT_EQ(set("1", "replica.lag.time.max.ms", "1000"), ErrorCode::invalid_request);
  EXPECT_EQ(set("orders", "retention.ms", "soon"), ErrorCode::invalid_config);
  EXPECT_EQ(set("absent", "retention.ms", "1"), ErrorCode::unknown_topic_or_partition);
}

TEST_F(Operations, AddedPartitionsTakeTheReplicationFactorOfTheFirst) {
  create_orders({1, 2}, 1);
  EXPECT_EQ(extend({"orders", 1}), ErrorCode::invalid_partitions);
  using Lists = std::vector<CreatePartitionsRequest::Assignment>;
  EXPECT_EQ(extend({"orders", 2, Lists{{{BrokerId(3)}}}}), ErrorCode::invalid_replica_assignment);
  EXPECT_EQ(extend({"orders", 2}), ErrorCode::none);
  move_to({3, 2});
  EXPECT_EQ(extend({"orders", 3}), ErrorCode::none);
  const std::vector<PartitionState>& partitions = cluster_.image().topic("orders")->partitions;
  EXPECT_EQ(partitions.at(1).replicas.size(), 2U);
  EXPECT_EQ(partitions.at(2).replicas.size(), 3U);
}

/// Each test names the first release that has the later behaviour.
class ByRelease : public Operations, public testing::WithParamInterface<const char*> {
 protected:
  ByRelease() : Operations(switches_of({Release::parse(GetParam())})) {}

  static bool from(std::string_view release) { return Release::parse(GetParam()).includes(release); }
};

INSTANTIATE_TEST_SUITE_P(, ByRelease,
                         testing::Values("3.1", "3.2", "3.3", "3.5", "3.6", "3.7", "3.8", "3.9", "4.0", "4.2",
                                         "4.4"));

TEST_P(ByRelease, AnIsrShrinkRaisesTheLeaderEpoch) {
  create_orders({1, 2, 3}, 1);
  alter(proposal({1, 2}));
  alter(proposal({1, 2, 3}));
  EXPECT_EQ(state(), from("3.6.0") ? "1@0 123/" : "1@1 123/");
}

TEST_P(ByRelease, TheLastMemberStaysInTheIsrAndLeadsAgainAfterACrash) {
  create_orders({1, 2}, 2);
  fall_silent(2);
  fall_silent(1);
  EXPECT_EQ(digits(orders().isr), from("4.1.0") ? "" : "1");
  boot(2, broker(2).epoch);
  boot(1);
  EXPECT_EQ(orders().leader, BrokerId(from("4.1.0") ? 2 : 1));
  EXPECT_EQ(set("1", "min.insync.replicas", "2") == ErrorCode::none, !from("4.1.0"));
}

TEST_P(ByRelease, AFencedOrRestartedBrokerJoinsTheIsr) {
  create_orders({1, 2, 3}, 1);
  fall_silent(2);
  fall_silent(3);
  const AlterPartitionRequest late = proposal({1, 2});
  boot(2);
  EXPECT_EQ(alter(late), from("3.5.0") ? ErrorCode::ineligible_replica : ErrorCode::none);
  EXPECT_EQ(alter(proposal({1, 3})), from("3.3.0") ? ErrorCode::ineligible_replica : ErrorCode::none);
}

TEST_P(ByRelease, PeriodicElections) {
  create_orders({1, 2}, 1, true);
  fall_silent(1);
  boot(1);
  alter(proposal({2, 1}));
  write(elect_preferred_leaders(cluster_));
  EXPECT_EQ(orders().leader, BrokerId(from("3.2.0") ? 1 : 2));
  const int leader = orders().leader.value;
  alter(proposal({leader}));
  fall_silent(leader);
  write(elect_unclean_leaders(cluster_));
  EXPECT_EQ(orders().leader.valid(), from("3.9.0"));
  elect(ElectionType::unclean);
  EXPECT_EQ(orders().leader, BrokerId(3 - leader));
}

TEST_P(ByRelease, AWipedBrokerLeadsBeforeItHasReportedItsDirectory) {
  create_orders({1}, 1);
  fall_silent(1);
  directories_.erase(1);
  boot(1);
  EXPECT_EQ(orders().leader.valid(), !from("3.7.0"));
}

TEST_P(ByRelease, ACleanlyStoppedBrokerRegistersAtOnce) {
  heartbeat(1, true);
  EXPECT_EQ(register_broker(1), from("4.0.0") ? ErrorCode::duplicate_broker_registration : ErrorCode::none);
  EXPECT_EQ(register_broker(2), ErrorCode::duplicate_broker_registration);
  const sim::Duration wait = membership_.time_to_next_check(now_ + std::chrono::seconds(1), false);
  EXPECT_EQ(sim::to_millis(wait), from("4.0.0") ? 1125 : 8000);
}

TEST_P(ByRelease, AReassignmentEndsWithoutAReplicaThatStays) {
  create_orders({1, 2, 3}, 1);
  fall_silent(2);
  move_to({1, 2, 4});
  alter(proposal({1, 3, 4}));
  EXPECT_EQ(assignment(), from("3.8.0") && !from("4.3.0") ? "1243+4-3" : "124+-");
}

TEST_P(ByRelease, AReassignmentToFewerReplicasEndsWithoutOneThatStays) {
  create_orders({1, 2, 3}, 1);
  fall_silent(2);
  move_to({1, 2});
  EXPECT_EQ(assignment(), from("3.8.0") ? "123+-3" : "12+-");
}

std::string placed(const std::vector<RackedBroker>& brokers, RoundRobinPlacement placement) {
  std::string text;
  for (const BrokerList& replicas : place_round_robin(brokers, placement)) text += digits(replicas) + " ";
  return text;
}

// Both are the examples in the documentation of Kafka's AdminUtils.
TEST(RoundRobinPlacer, ShiftsFollowersWithEachLapAndAlternatesRacks) {
  std::vector<RackedBroker> brokers(5);
  for (int id = 0; id < 5; ++id) brokers[id].id = BrokerId(id);
  EXPECT_EQ(placed(brokers, {.partitions = 10, .replication_factor = 3}),
            "012 123 234 340 401 023 134 240 301 412 ");
  brokers = {{BrokerId(0), "a"}, {BrokerId(1), "c"}, {BrokerId(2), "c"},
             {BrokerId(3), "b"}, {BrokerId(4), "b"}, {BrokerId(5), "a"}};
  EXPECT_EQ(placed(brokers, {.partitions = 7, .replication_factor = 3}), "031 315 154 542 420 203 042 ");
}

}  // namespace
}  // namespace ksim
