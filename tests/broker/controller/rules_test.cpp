#include "tests/broker/controller/rules.hpp"

#include <set>

namespace ksim {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

TEST_F(Rules, FailoverFollowsAssignmentOrderAndPreferredElectionUndoesIt) {
  create_orders({1, 3, 2}, 2);
  fall_silent(1);
  EXPECT_EQ(state(), "3@1 32/");
  boot(1);
  EXPECT_EQ(elect(ElectionType::preferred), ErrorCode::preferred_leader_not_available);
  EXPECT_EQ(alter(proposal({3, 2, 1})), ErrorCode::none);
  EXPECT_EQ(state(), "3@1 321/");
  write(elect_preferred_leaders(cluster_));
  EXPECT_EQ(state(), "1@2 321/");
  EXPECT_EQ(elect(ElectionType::preferred), ErrorCode::election_not_needed);
}

TEST_F(Rules, ReplicasThatLeaveBelowMinIsrStayEligible) {
  create_orders({1, 2, 3}, 2);
  fall_silent(3);
  EXPECT_EQ(state(), "1@0 12/");
  fall_silent(2);
  EXPECT_EQ(state(), "1@0 1/2");
  fall_silent(1);
  EXPECT_EQ(state(), "none@1 /12");
  boot(3);
  EXPECT_EQ(state(), "none@1 /12");
  heartbeat(2);
  EXPECT_EQ(state(), "2@2 2/1");
  EXPECT_EQ(alter(proposal({2, 3})), ErrorCode::none);
  EXPECT_EQ(state(), "2@2 23/");
}

TEST_F(Rules, UncleanRestartsLeaveOnlyTheLastKnownLeader) {
  create_orders({1, 2}, 2);
  fall_silent(1);
  fall_silent(2);
  boot(1);
  EXPECT_EQ(state(), "none@2 /2");
  ASSERT_EQ(register_broker(2), ErrorCode::none);
  EXPECT_EQ(state(), "none@2 /");
  heartbeat(2);
  EXPECT_EQ(state(), "2@3 2/*");
  EXPECT_EQ(alter(proposal({2})), ErrorCode::none);
  EXPECT_EQ(state(), "2@3 2/");
}

TEST_F(Rules, ACleanRestartKeepsItsPlaceInTheElr) {
  create_orders({1, 2}, 2);
  fall_silent(1);
  fall_silent(2);
  boot(1, broker(1).epoch);
  EXPECT_EQ(state(), "1@3 1/2");
}

TEST_F(Rules, WithoutElrTheLastMemberStaysInTheIsr) {
  write({.records = {FeatureLevelRecord{"eligible.leader.replicas.version", 0}}});
  create_orders({1, 2}, 2);
  fall_silent(2);
  fall_silent(1);
  EXPECT_EQ(state(), "none@1 1/");
  boot(1);
  EXPECT_EQ(state(), "1@2 1/");
}

TEST_F(Rules, UncleanElectionNeedsTheSettingOrARequest) {
  create_orders({1, 2}, 1);
  ASSERT_EQ(alter(proposal({1})), ErrorCode::none);
  fall_silent(1);
  write(elect_unclean_leaders(cluster_));
  EXPECT_EQ(state(), "none@1 /1");
  EXPECT_EQ(elect(ElectionType::unclean), ErrorCode::none);
  EXPECT_EQ(state(), "2@2 2/*");
}

TEST_F(Rules, WithTheSettingAStaleReplicaOutranksAFencedEligibleOne) {
  create_orders({1, 2}, 1, true);
  ASSERT_EQ(alter(proposal({1})), ErrorCode::none);
  fall_silent(1);
  EXPECT_EQ(state(), "2@1 2/*");
}

TEST_F(Rules, AWipedReplicaLeadsOnlyAfterItsNewDirectoryIsKnown) {
  create_orders({1}, 1);
  fall_silent(1);
  directories_.erase(1);
  boot(1);
  assign_directory(1);
  EXPECT_EQ(state(), "none@1 /");
  write(elect_preferred_leaders(cluster_));
  EXPECT_EQ(state(), "1@2 1/*");
}

TEST_F(Rules, NamingAnUnregisteredDirectoryTakesTheReplicaOffline) {
  create_orders({1, 2}, 1);
  directories_.erase(1);
  assign_directory(1);
  EXPECT_EQ(state(), "2@1 2/");
}

TEST_F(Rules, ProposalsAreRefusedInKafkasOrder) {
  create_orders({1, 2, 3}, 1);
  fall_silent(1);
  const auto error_if = [&](auto change) {
    AlterPartitionRequest request = proposal({2, 3});
    change(request, request.topics[0].partitions[0]);
    return alter(request);
  };
  using enum ErrorCode;
  EXPECT_EQ(error_if([](auto& r, auto&) { ++r.broker_epoch; }), stale_broker_epoch);
  EXPECT_EQ(error_if([](auto& r, auto&) { r.topics[0].topic_id = {7, 7}; }), unknown_topic_id);
  EXPECT_EQ(error_if([](auto&, auto& p) { ++p.partition_epoch; }), not_controller);
  EXPECT_EQ(error_if([](auto&, auto& p) { p.leader_epoch += -1; }), fenced_leader_epoch);
  EXPECT_EQ(error_if([](auto&, auto& p) { p.partition_epoch += -1; }), invalid_update_version);
  EXPECT_EQ(error_if([](auto&, auto& p) { ++p.new_isr_with_epochs[1].broker_epoch; }), ineligible_replica);
  EXPECT_EQ(alter(proposal({3})), invalid_request);
  EXPECT_EQ(alter(proposal({2, 4})), invalid_request);
  EXPECT_EQ(alter(proposal({1, 2, 3})), ineligible_replica);
  EXPECT_EQ(state(), "2@1 23/");
}

TEST_F(Rules, ControlledShutdownWaitsForEveryActiveBrokerAndKeepsTheSession) {
  create_orders({1, 2}, 1);
  EXPECT_FALSE(heartbeat(1, true).should_shut_down);
  EXPECT_EQ(state(), "2@1 2/");
  heartbeat(2);
  heartbeat(3);
  EXPECT_FALSE(heartbeat(1, true).should_shut_down);
  heartbeat(4);
  EXPECT_TRUE(heartbeat(1, true).should_shut_down);
  EXPECT_TRUE(broker(1).fenced);
  now_ += seconds(9);
  EXPECT_EQ(register_broker(1), ErrorCode::duplicate_broker_registration);
  now_ += milliseconds(1);
  EXPECT_EQ(register_broker(1), ErrorCode::none);
}

TEST_F(Rules, UnfencingWaitsForTheRegistrationRecord) {
  create_orders({1}, 1);
  fall_silent(1);
  const Offset first = next_offset_;
  ASSERT_EQ(register_broker(1), ErrorCode::none);
  EXPECT_EQ(broker(1).epoch.value, first.value);
  EXPECT_TRUE(heartbeat(1, false, first).is_fenced);
  EXPECT_FALSE(heartbeat(1, false, first + 1).is_fenced);
}

TEST_F(Rules, TheClustersMinIsrOutranksABrokersOwn) {
  ASSERT_EQ(create(assigned("orders", {1, 2, 3})), ErrorCode::none);
  BrokerConfig own;
  own.topic_defaults.min_insync_replicas = 3;
  EXPECT_EQ(cluster_.image().effective_config(*cluster_.image().topic("orders"), own).min_insync_replicas, 1);
}

TEST_F(Rules, BadTopicsAreRefused) {
  using enum ErrorCode;
  EXPECT_EQ(create({"a.b", 1, 1}), none);
  EXPECT_EQ(create({"a.b", 1, 1}), topic_already_exists);
  EXPECT_EQ(create({"a_b", 1, 1}), invalid_topic_exception);
  EXPECT_EQ(create({"../x", 1, 1}), invalid_topic_exception);
  EXPECT_EQ(create({"t", 0, 1}), invalid_partitions);
  EXPECT_EQ(create({"t", 1, 5}), invalid_replication_factor);
  EXPECT_EQ(create({"t", 10'000, 1}), policy_violation);
  EXPECT_EQ(create({"t", 1, 1, {}, {{"min.insync.replicas", "many"}}}), invalid_config);
  EXPECT_EQ(create(assigned("t", {1, 1})), invalid_replica_assignment);
  EXPECT_EQ(create(assigned("t", {9})), invalid_replica_assignment);
  EXPECT_EQ(cluster_.image().topic("t"), nullptr);
}

TEST_F(Rules, PlacementSpreadsLeadersAndRacks) {
  ASSERT_EQ(create({"orders", 40, 2}), ErrorCode::none);
  std::map<int, int> leaderships;
  for (const PartitionState& partition : cluster_.image().topic("orders")->partitions) {
    ++leaderships[partition.leader.value];
    EXPECT_NE(partition.replicas[0].value % 2, partition.replicas[1].value % 2);
  }
  EXPECT_EQ(leaderships.size(), 4U);
  EXPECT_EQ(leaderships[1] + leaderships[3], 20);
}

TEST_F(Rules, DeletionForgetsEveryPartition) {
  create_orders({1}, 1);
  fall_silent(1);
  DeleteTopicsResponse response;
  write(delete_topics(cluster_, {.topics = {{"orders"}, {"other"}}}, response));
  EXPECT_EQ(response.responses.at(1).error_code, ErrorCode::unknown_topic_or_partition);
  EXPECT_TRUE(cluster_.leaderless().empty() && cluster_.assigned_to(BrokerId(1)).empty());
}

// A replica is complete from when it joins the ISR until the ISR can commit without it, or it loses its data.
TEST_F(Rules, CleanElectionsPickOnlyCompleteReplicas) {
  create_orders({1, 2, 3, 4}, 3);
  std::set<BrokerId> complete(orders().isr.begin(), orders().isr.end());
  int elr_elections = 0;
  for (int step = 0; step < 3000; ++step) {
    const PartitionState before = orders();
    const auto id = static_cast<int>(random_.between(1, broker_count));
    if (broker(id).fenced) {
      const bool clean = random_.one_in(2);
      if (!clean) complete.erase(BrokerId(id));
      boot(id, clean ? broker(id).epoch : BrokerEpoch());
    } else if (random_.one_in(2)) {
      fall_silent(id);
    } else if (before.leader.valid() && !contains(before.isr, BrokerId(id))) {
      std::vector<int> isr{id};
      for (const BrokerId member : before.isr) isr.push_back(member.value);
      ASSERT_EQ(alter(proposal(isr)), ErrorCode::none);
      complete.insert(BrokerId(id));
    }
    const PartitionState& after = orders();
    if (after.recovering && after.leader.valid() && !complete.contains(after.leader)) {
      ASSERT_EQ(after.leader, before.last_known_elr);
      complete = {after.leader};
    }
    for (const BrokerId member : after.isr)
      ASSERT_TRUE(complete.contains(member) && !broker(member.value).fenced);
    for (const BrokerId member : after.elr)
      ASSERT_TRUE(complete.contains(member) && !contains(after.isr, member));
    ASSERT_EQ(after.leader_epoch > before.leader_epoch, after.leader != before.leader);
    if (after.isr.size() >= 3) complete = {after.isr.begin(), after.isr.end()};
    if (contains(before.elr, after.leader)) ++elr_elections;
  }
  EXPECT_GT(elr_elections, 10);
}

TEST_F(Rules, ASnapshotRebuildsTheImageOrIsRejected) {
  create_orders({1, 2, 3, 4}, 4);
  for (int id = 1; id <= broker_count; ++id) fall_silent(id);
  const sim::Bytes snapshot = encode_snapshot(cluster_.image(), LeaderEpoch(1), 0);
  const MetadataImage copy = decode_snapshot(snapshot).value();
  EXPECT_EQ(digits(copy.partition(orders_id())->elr), "1234");
  EXPECT_EQ(copy.partition(orders_id())->last_known_elr, BrokerId(4));
  EXPECT_EQ(encode_snapshot(copy, LeaderEpoch(1), 0), snapshot);
  for (std::size_t size = 0; size < snapshot.size(); size += 7) {
    EXPECT_FALSE(decode_snapshot(snapshot.slice(0, size)).has_value());
  }
}

}  // namespace
}  // namespace ksim
