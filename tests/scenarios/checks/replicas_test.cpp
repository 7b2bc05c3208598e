#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/scenarios/checks/stage.hpp"

namespace ksim {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(Checks, AHealthyRunHasNoFindingsAndAFullResult) {
  Stage stage;
  stage.write(3, 1, {2, 3}, 2);
  stage.decide(2, {2, 3});
  stage.learn({1, 2, 3});
  stage.write(1, 2, {3});
  stage.read(2, 0, 7);

  EXPECT_THAT(stage.findings(), IsEmpty());
  EXPECT_EQ(stage.result.ledger, (Ledger{.sent = 7, .acked = 7}));
  const PartitionResult& partition = *stage.result.partition("orders-0");
  EXPECT_EQ(partition.leader, 2);
  EXPECT_EQ(partition.osr, std::vector{1});
  EXPECT_EQ(partition.replicas.at(2), (ReplicaResult{0, 7, 7, {{{0, 5}, 0}, {{6, 6}, 1}}}));
  EXPECT_EQ(stage.result.consumers.at("audit"), (ConsumerResult{.read = 7, .assigned = {"orders-0"}}));
}

TEST(OffsetOrder, FiresWhenALeaderSkipsOrAFollowerRepeats) {
  Stage stage;
  stage.append(1, Stage::stamped(stage.send({}), 4, LeaderEpoch{0}), true);
  EXPECT_EQ(stage.findings(), Lines{"offset-order violation"});

  Stage repeating;
  const sim::Bytes batch = Stage::stamped(repeating.send({}), 0, LeaderEpoch{0});
  repeating.append(1, batch, true);
  repeating.append(2, batch, false);
  EXPECT_FALSE(repeating.checker.violated());
  repeating.append(2, batch, false);
  EXPECT_EQ(repeating.findings(), (Lines{"offset-order violation", "offset-order violation 0-0"}));
}

TEST(HwBound, FiresBeyondTheLeoAndBelowTheLogStart) {
  Stage stage;
  stage.write(2, 1, {2, 3});
  stage.hw(2, 3);
  stage.delete_before(3, 1);
  EXPECT_EQ(stage.findings(), (Lines{"hw-bound violation", "hw-bound violation"}));
}

TEST(HwMonotonic, BindsOnlyOneLeadership) {
  Stage stage;
  stage.write(4, 1, {2, 3});
  stage.hw(2, 3);
  stage.hw(2, 1);
  stage.decide(2, {1, 2, 3});
  stage.learn({1, 2, 3});
  stage.hw(1, 1);
  stage.hw(2, 4);
  EXPECT_FALSE(stage.checker.violated());
  stage.hw(2, 3);
  EXPECT_EQ(stage.findings(), Lines{"hw-monotonic violation"});
}

TEST(LeaderPerEpoch, FiresWhenTheControllerReusesAnEpoch) {
  Stage stage;
  stage.decide(2, {1, 2, 3}, {}, Election::from_isr, 0);
  EXPECT_EQ(stage.findings(), Lines{"leader-per-epoch violation"});
  EXPECT_EQ(stage.result.findings[0].cause,
            "the controller gave epoch 0 first to broker 1 and then to broker 2");
}

TEST(LeaderPerEpoch, FiresWhenABrokerUsurpsOrAFollowerWrites) {
  Stage stage;
  stage.emit(2, ReplicaStateApplied{stage.partition, BrokerId{2}, LeaderEpoch{0}});
  stage.store(3, stage.send({}));
  EXPECT_EQ(stage.findings(), (Lines{"leader-per-epoch violation", "leader-per-epoch violation"}));
}

TEST(ReplicaSets, FiresOnEachMalformedState) {
  const auto cause_of = [](int leader, Stage::Ids isr, Stage::Ids elr) {
    Stage stage({}, 2);
    stage.decide(leader, isr, elr);
    return stage.findings() == Lines{"replica-sets violation"} ? stage.result.findings[0].cause : "none";
  };
  EXPECT_THAT(cause_of(1, {1, 4}, {}), HasSubstr("not assigned"));
  EXPECT_THAT(cause_of(1, {1, 1}, {}), HasSubstr("twice"));
  EXPECT_THAT(cause_of(1, {1}, {1}), HasSubstr("both"));
  EXPECT_THAT(cause_of(1, {2, 3}, {}), HasSubstr("is not in the ISR"));
  EXPECT_THAT(cause_of(1, {1, 2}, {3}), HasSubstr("ELR is not empty"));
  EXPECT_EQ(cause_of(1, {1}, {2}), "none");
  EXPECT_EQ(cause_of(-1, {}, {1, 2}), "none");
}

TEST(ReplicaSets, AFencedMemberIsAllowedOnlyAsTheLastWithoutElr) {
  for (const bool elr : {true, false}) {
    Stage stage({.eligible_leader_replicas = elr});
    stage.decide(-1, {1});
    stage.fence(1);
    EXPECT_EQ(stage.findings(), elr ? Lines{"replica-sets violation"} : Lines{});
  }
}

TEST(ReplicaSets, FiresWhenTheLeaderIsNotWaitingForANewMember) {
  Stage stage;
  stage.decide(1, {1, 2});
  stage.learn({1});
  stage.emit(1, IsrExpansionProposed{stage.partition, BrokerId{3}});
  stage.emit(1, IsrProposalRefused{stage.partition, ErrorCode::ineligible_replica});
  stage.decide(1, {1, 2, 3});
  EXPECT_EQ(stage.findings(), Lines{"replica-sets violation"});
}

TEST(IsrCompleteness, FiresOnAnEarlyCommitAnEarlyAckAndATruncation) {
  Stage early_commit;
  early_commit.write(1, 1, {2});
  EXPECT_EQ(early_commit.findings(), Lines{"isr-completeness violation 0-0"});

  Stage early_ack;
  const Stage::Batch batch = early_ack.send({});
  early_ack.ack(batch, early_ack.store(1, batch));
  EXPECT_THAT(early_ack.findings(), Contains("isr-completeness violation 0-0"));

  Stage truncation;
  truncation.write(3, 1, {2, 3});
  truncation.truncate(2, 1);
  EXPECT_EQ(truncation.findings(), Lines{"isr-completeness violation 1-2"});
  EXPECT_EQ(truncation.result.findings[0].cause, "broker 2 truncated them away while in the ISR");
}

TEST(IsrCompleteness, AWipeDoesNotExcuseALaterAdmission) {
  Stage stage(without_elr);
  outrun_followers(stage);
  stage.copy(1, {2});
  stage.kill(2);
  stage.disk(2).wipe();
  stage.restart(2);
  stage.admit(2, {1, 2});
  stage.decide(2, {2});
  stage.learn({2});
  EXPECT_EQ(stage.findings(), (Lines{"lost-write violation 0-4", "leader-completeness violation 0-4",
                                     "isr-completeness violation 0-4"}));
}

TEST(IsrCompleteness, ADeadMemberIsNotAskedAndARemovedOneMayLackAnything) {
  Stage stage;
  write_past_a_flush(stage);
  stage.power_loss(3);
  stage.decide(3, {1, 2, 3});
  stage.decide(2, {1, 2});
  stage.learn({1, 2});
  stage.restart(3);
  stage.copy(2, {3});
  stage.admit(3, {1, 2, 3});
  EXPECT_THAT(stage.findings(), IsEmpty());
}

TEST(LeaderCompleteness, ARestartedLeaderIsNotAskedBeforeItRegisters) {
  Stage stage;
  write_past_a_flush(stage);
  stage.power_loss(1);
  stage.recover(1);
  stage.decide(2, {2, 3});
  stage.learn({1, 2, 3});
  stage.emit(1, BrokerServing{});
  EXPECT_THAT(stage.findings(), IsEmpty());
}

TEST(IsrCompleteness, RefetchedRecordsAreNoLongerExcused) {
  Stage stage(without_elr);
  write_past_a_flush(stage);
  stage.power_loss(3);
  stage.restart(3);
  stage.copy(1, {3});
  stage.truncate(3, 4);
  EXPECT_EQ(stage.findings(), (Lines{"isr-completeness permitted 2-4", "isr-completeness violation 4-4"}));
}

TEST(LeaderCompleteness, TheLastMembersPowerLossIsPermittedOnlyWithoutElr) {
  for (const bool elr : {true, false}) {
    Stage stage({.eligible_leader_replicas = elr});
    write_past_a_flush(stage);
    stage.decide(1, {1});
    stage.power_loss(1);
    stage.decide(-1, {1});
    stage.decide(1, {1});
    stage.restart(1);
    const Lines permitted{"lost-write permitted 2-4", "isr-completeness permitted 2-4"};
    const Lines violated{"lost-write violation 2-4", "leader-completeness violation 2-4",
                         "isr-completeness violation 2-4"};
    EXPECT_EQ(stage.findings(), elr ? violated : permitted);
    EXPECT_EQ(stage.result.ledger.lost, 3);
  }
}

TEST(LeaderCompleteness, ElrCannotNoticeDamageAfterACleanStop) {
  for (const sim::ExitReason exit : {sim::ExitReason::finished, sim::ExitReason::killed}) {
    Stage stage;
    stage.write(3, 1, {2, 3});
    stage.decide(-1, {}, {1});
    stage.kill(1, exit);
    stage.disk(1).cut_bytes(stage.segment(1), 7);
    stage.restart(1);
    stage.decide(1, {1}, {}, Election::from_elr);
    stage.learn({1});
    EXPECT_THAT(stage.findings(), Contains(exit == sim::ExitReason::finished ? "lost-write permitted 2-2"
                                                                             : "lost-write violation 2-2"));
  }
}

TEST(LeaderCompleteness, AFaultElsewhereExcusesNothing) {
  Stage stage(without_elr);
  write_past_a_flush(stage);
  stage.power_loss(3);
  stage.kill(2);
  stage.segment(2).truncate(0);
  stage.restart(2);
  stage.decide(2, {2});
  stage.learn({2});
  EXPECT_THAT(stage.findings(), Contains("lost-write violation 0-4"));
}

TEST(LeaderCompleteness, ABitFlipInTheLeaderLosesOneBatchUntilAnotherLeads) {
  for (const bool fail_over : {false, true}) {
    Stage stage;
    stage.write(3, 1, {2, 3});
    stage.disk(1).flip_bit(stage.segment(1), 8 * 65);
    if (fail_over) {
      stage.decide(2, {2, 3});
      stage.learn({2, 3});
      stage.hw(2, 3);
    }
    const Lines lost{"lost-write permitted 0-0", "isr-completeness permitted 0-0"};
    EXPECT_EQ(stage.findings(), fail_over ? Lines{"isr-completeness permitted 0-0"} : lost);
  }
}

}  // namespace
}  // namespace ksim
