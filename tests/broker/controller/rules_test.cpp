#include <gtest/gtest.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "broker/controller/broker_requests.hpp"
#include "broker/controller/elections.hpp"
#include "broker/controller/kraft/record_codec.hpp"
#include "broker/controller/membership.hpp"
#include "broker/controller/topic_admin.hpp"
#include "broker/metadata/coordinator_link.hpp"

namespace ksim {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

std::string digits(const auto& brokers) {
  std::string text;
  for (const BrokerId broker : brokers) text += std::to_string(broker.value);
  return text;
}

/// The rules alone, with no processes: each decision is replayed at once, through its bytes.
class Rules : public testing::Test {
 protected:
  static constexpr int broker_count = 4;

  Rules() {
    write({.records = bootstrap_records(config_)});
    for (int id = 1; id <= broker_count; ++id) boot(id);
  }

  void write(const Decision& decision) {
    std::string bytes;
    for (const MetadataRecord& record : decision.records) {
      encode_record(record, bytes);
      cluster_.replay(decode_record(bytes).value());
      ++next_offset_;
    }
  }

  const BrokerImage& broker(int id) const { return *cluster_.image().broker(BrokerId(id)); }

  ErrorCode register_broker(int id, BrokerEpoch previous = {}) {
    BrokerRegistrationResponse response;
    write(membership_.register_broker({.broker_id = BrokerId(id),
                                       .cluster_id = std::string(cluster_id),
                                       .incarnation_id = random_uuid(random_),
                                       .listeners = {{.host = "host"}},
                                       .rack = id % 2 == 0 ? "even" : "odd",
                                       .log_dirs = {directory(id)},
                                       .previous_broker_epoch = previous},
                                      now_, next_offset_, response));
    return response.error_code;
  }

  BrokerHeartbeatResponse heartbeat(int id, bool shut_down = false, Offset applied = {}) {
    BrokerHeartbeatResponse response;
    write(membership_.heartbeat({.broker_id = BrokerId(id),
                                 .broker_epoch = broker(id).epoch,
                                 .current_metadata_offset = applied.valid() ? applied : next_offset_ - 1,
                                 .want_shut_down = shut_down},
                                now_, next_offset_, response));
    return response;
  }

  void boot(int id, BrokerEpoch previous = {}) {
    ASSERT_EQ(register_broker(id, previous), ErrorCode::none);
    heartbeat(id);
  }

  /// Every other unfenced broker keeps its session.
  void fall_silent(int id) {
    now_ += seconds(10);
    for (int other = 1; other <= broker_count; ++other) {
      if (other != id && !broker(other).fenced) heartbeat(other);
    }
    while (const auto decision = membership_.expire_one_session(now_)) write(*decision);
  }

  Uuid directory(int id) { return directories_.try_emplace(id, random_uuid(random_)).first->second; }

  ErrorCode create(const CreateTopicsRequest::Topic& topic) {
    CreateTopicsResponse response;
    write(create_topics(cluster_, random_, {.topics = {topic}}, response));
    return response.topics.at(0).error_code;
  }

  static CreateTopicsRequest::Topic assigned(const std::string& name, const std::vector<int>& replicas) {
    CreateTopicsRequest::Topic topic{name, -1, -1, {{0}}};
    for (const int id : replicas) topic.assignments[0].broker_ids.emplace_back(id);
    return topic;
  }

  void create_orders(const std::vector<int>& replicas, int min_isr, bool unclean = false) {
    CreateTopicsRequest::Topic topic = assigned("orders", replicas);
    topic.configs = {{"min.insync.replicas", std::to_string(min_isr)},
                     {"unclean.leader.election.enable", unclean ? "true" : "false"}};
    ASSERT_EQ(create(topic), ErrorCode::none);
  }

  PartitionId orders_id() const { return {cluster_.image().topic("orders")->id, 0}; }
  const PartitionState& orders() const { return *cluster_.image().partition(orders_id()); }

  /// "leader@epoch isr/elr", with a star while recovering.
  std::string state() const {
    const PartitionState& p = orders();
    return (p.leader.valid() ? std::to_string(p.leader.value) : "none") + "@" +
           std::to_string(p.leader_epoch.value) + " " + digits(p.isr) + "/" + digits(p.elr) +
           (p.recovering ? "*" : "");
  }

  AlterPartitionRequest proposal(const std::vector<int>& isr) const {
    AlterPartitionRequest::Partition partition{.leader_epoch = orders().leader_epoch,
                                               .partition_epoch = orders().partition_epoch};
    for (const int id : isr) partition.new_isr_with_epochs.push_back({BrokerId(id), broker(id).epoch});
    return {orders().leader, broker(orders().leader.value).epoch, {{orders_id().topic, {partition}}}};
  }

  ErrorCode alter(const AlterPartitionRequest& request) {
    AlterPartitionResponse response;
    write(alter_partition(cluster_, request, response));
    return response.topics.empty() ? response.error_code : response.topics[0].partitions.at(0).error_code;
  }

  ErrorCode elect(ElectionType type) {
    ElectLeadersResponse response;
    write(
        elect_leaders(cluster_, {type, std::vector<ElectLeadersRequest::Topic>{{"orders", {0}}}}, response));
    return response.replica_election_results.at(0).partition_result.at(0).error_code;
  }

  void assign_directory(int id) {
    AssignReplicasToDirsResponse response;
    write(assign_directories(
        cluster_, {BrokerId(id), broker(id).epoch, {{directory(id), {{orders_id().topic, {{0}}}}}}},
        response));
  }

  BrokerConfig config_;
  ClusterState cluster_{config_};
  sim::Time now_;
  Membership membership_{cluster_, now_};
  Offset next_offset_{0};
  sim::Random random_{1, "rules"};
  std::map<int, Uuid> directories_;
};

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
