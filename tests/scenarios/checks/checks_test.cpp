#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "scenarios/checks/history/record_set.hpp"
#include "sim/kernel/random.hpp"
#include "tests/scenarios/checks/stage.hpp"

namespace ksim {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;
using Lines = std::vector<std::string>;

constexpr Promises without_elr{.eligible_leader_replicas = false};

// Offsets 0-1 are on all three replicas, and 2-4 only on broker 1, which is alone in the ISR.
void outrun_followers(Stage& stage) {
  stage.write(2, 1, {2, 3});
  stage.decide(1, {1});
  stage.learn({1});
  stage.write(3, 1, {});
}

// Offsets 0-1 are flushed everywhere, and 2-4 are in every page cache.
void write_past_a_flush(Stage& stage) {
  stage.write(2, 1, {2, 3});
  for (const int broker : {1, 2, 3}) stage.disk(broker).flush_all();
  stage.write(3, 1, {2, 3});
}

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

TEST(LostWrite, AnUncleanElectionPermitsTheLossAndWhatFollows) {
  Stage stage;
  outrun_followers(stage);
  stage.read(1, 0, 5);
  stage.simulation.run_for(std::chrono::milliseconds(9210));
  stage.decide(2, {2}, {}, Election::unclean);
  stage.learn({1, 2});
  EXPECT_EQ(stage.checker.view().consumer(stage.audit).vanished, 3);
  stage.write(4, 2, {});
  stage.truncate(1, 2);
  stage.reconcile(1);
  stage.copy(2, {1});
  stage.admit(1, {1, 2});
  stage.read(2, 2, 6);

  EXPECT_EQ(stage.findings(), (Lines{"lost-write permitted 2-4", "consistent-read permitted 2-4"}));
  EXPECT_EQ(stage.result.findings[0].cause,
            "broker 2 won an unclean election at 9.210s (epoch 1) without them");
  EXPECT_EQ(stage.result.findings[0].at_ms, 9210);
  EXPECT_EQ(stage.result.partitions[0].lost, (std::vector<LostRange>{{{2, 4}, 0, FindingClass::permitted}}));
  EXPECT_EQ(stage.result.consumers.at("audit"),
            (ConsumerResult{.read = 9, .vanished = 3, .assigned = {"orders-0"}}));
}

TEST(LostWrite, AnUncleanElectionDoesNotExcuseLaterLosses) {
  Stage stage;
  outrun_followers(stage);
  stage.decide(2, {2}, {}, Election::unclean);
  stage.learn({2, 3});
  stage.admit(3, {2, 3});
  stage.write(1, 2, {});
  stage.decide(3, {3});
  stage.learn({3});
  const Lines findings = stage.findings();
  EXPECT_THAT(findings, Contains("lost-write permitted 2-4"));
  EXPECT_THAT(findings, Contains("lost-write violation 2-2"));
  EXPECT_EQ(stage.result.ledger.lost, 4);
}

TEST(LostWrite, ASecondUncleanElectionCanBringRecordsBack) {
  Stage stage;
  outrun_followers(stage);
  stage.decide(2, {2}, {}, Election::unclean);
  stage.learn({2});
  stage.decide(1, {1}, {}, Election::unclean);
  stage.learn({1});
  EXPECT_THAT(stage.findings(), IsEmpty());
}

TEST(LostWrite, AZombieMayGoOnCommittingOnlyAfterAnUncleanElection) {
  for (const Election election : {Election::unclean, Election::from_isr}) {
    Stage stage;
    stage.write(1, 1, {2, 3});
    stage.decide(2, {2}, {}, election);
    stage.learn({2});
    stage.write(2, 1, {});
    EXPECT_THAT(stage.findings(), Contains(election == Election::unclean ? "lost-write permitted 1-2"
                                                                         : "lost-write violation 1-2"));
    EXPECT_EQ(stage.checker.violated(), election != Election::unclean);
  }
}

TEST(LostWrite, WeakAcksPermitOnlyUncommittedLosses) {
  Stage stage;
  const Stage::Batch committed = stage.send({.acks = 1});
  stage.ack(committed, stage.store(1, committed));
  stage.replicate(1, {2, 3});
  stage.truncate(2, 0);
  stage.decide(2, {2});
  stage.learn({2});
  const Stage::Batch late = stage.send({.acks = 1});
  stage.ack(late, stage.store(1, late));
  stage.ack(stage.send({.acks = 0, .records = 5}), -1);

  const Lines findings = stage.findings();
  EXPECT_THAT(findings, Contains("lost-write violation 0-0"));
  EXPECT_THAT(findings, Contains("lost-write permitted 1-1"));
  EXPECT_THAT(findings, Contains("lost-write permitted"));
  EXPECT_EQ(stage.result.ledger.lost, 7);
}

TEST(LostWrite, AnAcknowledgementOfNothingIsAViolation) {
  Stage stage;
  stage.ack(stage.send({.acks = 1}), 0);
  EXPECT_EQ(stage.findings(), Lines{"lost-write violation"});
}

TEST(LostWrite, ComparesContentsNotLengths) {
  Stage stage;
  stage.write(1, 1, {2, 3});
  stage.segment(1).truncate(0);
  stage.segment(1).append(Stage::stamped(stage.send({}), 0, LeaderEpoch{0}));
  EXPECT_THAT(stage.findings(), Contains("lost-write violation 0-0"));
}

TEST(LostWrite, ARecordSurvivesInAnUnacknowledgedCopy) {
  Stage stage;
  const Stage::Batch batch = stage.send({.acks = 1});
  stage.store(1, batch);
  stage.copy(1, {2});
  stage.retry(batch);
  stage.ack(batch, stage.store(1, batch));
  stage.decide(2, {2});
  stage.learn({2});
  EXPECT_THAT(stage.findings(), IsEmpty());
}

TEST(LostWrite, IdenticalBatchesAreAMultiset) {
  Stage stage;
  const Stage::SendOptions same{.acks = 0, .value = "x"};
  const std::vector batches{stage.send(same), stage.send(same), stage.send(same)};
  for (const Stage::Batch& batch : batches) stage.ack(batch, -1);
  stage.store(1, batches[0]);
  stage.store(1, batches[2]);
  stage.replicate(1, {2, 3});
  EXPECT_EQ(stage.findings(), Lines{"lost-write permitted"});
  EXPECT_EQ(stage.result.ledger, (Ledger{.sent = 3, .acked = 3, .lost = 1}));
}

TEST(Ledger, DeletionLosesNothingEvenIfALogStartFallsBack) {
  Stage stage;
  stage.write(3, 1, {2, 3}, 2);
  stage.delete_before(1, 3);
  stage.decide(2, {2, 3});
  stage.learn({2, 3});
  stage.kill(1);
  stage.restart(1);
  stage.admit(1, {1, 2, 3});
  stage.read(1, 0, 6);
  EXPECT_THAT(stage.findings(), IsEmpty());
  EXPECT_EQ(stage.result.ledger, (Ledger{.sent = 6, .acked = 6}));
}

TEST(Ledger, ALossOutlivesTheDeletionOfItsOffsetsAndItsTopic) {
  Stage stage;
  outrun_followers(stage);
  stage.decide(2, {2}, {}, Election::unclean);
  stage.learn({2});
  stage.write(5, 2, {});
  stage.delete_before(2, 6);
  stage.simulation.emit(TopicDeleted{stage.partition.topic, "orders"});
  EXPECT_EQ(stage.checker.view().partition("orders", 0), nullptr);
  stage.create_topic();
  stage.write(1, 1, {2, 3});
  EXPECT_EQ(stage.findings(), Lines{"lost-write permitted 2-4"});
  EXPECT_EQ(stage.result.ledger, (Ledger{.sent = 11, .acked = 11, .lost = 3}));
  EXPECT_EQ(stage.result.partitions.at(0).leo, 1);
}

TEST(Ledger, WithoutALeaderRecordsAreUnavailable) {
  Stage stage;
  stage.write(3, 1, {2, 3});
  stage.delete_before(1, 1);
  stage.decide(-1, {}, {1});
  EXPECT_THAT(stage.findings(), IsEmpty());
  EXPECT_EQ(stage.result.ledger, (Ledger{.sent = 3, .acked = 3, .unavailable = 2}));
  EXPECT_EQ(stage.result.partitions[0].hw, std::nullopt);
}

TEST(Ledger, ADeadLeadersLossIsFinalOnlyIfNoCandidateHasTheRecords) {
  for (const bool everywhere : {false, true}) {
    Stage stage;
    write_past_a_flush(stage);
    stage.power_loss(1);
    stage.power_loss(2);
    if (everywhere) stage.power_loss(3);
    stage.findings();
    EXPECT_FALSE(stage.checker.violated());
    EXPECT_EQ(stage.result.ledger.lost, everywhere ? 3 : 0);
    EXPECT_EQ(stage.result.ledger.unavailable, everywhere ? 0 : 3);
    EXPECT_EQ(stage.result.partitions[0].leo, 2);
  }
}

TEST(Ledger, CountsEveryOutcome) {
  Stage stage;
  stage.finish(stage.send({.records = 2}), SendOutcome::failed, ErrorCode::not_enough_replicas);
  const Stage::Batch stored_anyway = stage.send({});
  stage.finish(stored_anyway, SendOutcome::unknown, ErrorCode::request_timed_out);
  stage.store(1, stored_anyway);
  stage.simulation.emit(stage.shop, SendRefused{1, ErrorCode::message_too_large});
  stage.simulation.emit(stage.shop, BatchSplit{stage.send({.records = 9}).serial});
  stage.send({.records = 4});
  EXPECT_EQ(stage.checker.view().sends_in_progress(), 4);
  stage.simulation.emit(stage.shop, sim::ProcessExited{sim::ExitReason::killed, ""});
  EXPECT_EQ(stage.checker.view().sends_in_progress(), 0);

  EXPECT_THAT(stage.findings(), IsEmpty());
  EXPECT_EQ(
      stage.result.ledger,
      (Ledger{.sent = 8,
              .failed = 3,
              .unknown = 5,
              .errors = {{"MESSAGE_TOO_LARGE", 1}, {"NOT_ENOUGH_REPLICAS", 2}, {"REQUEST_TIMED_OUT", 1}}}));
}

TEST(LogMatching, HoldsAfterAnUncleanElectionOnceTheFollowerHasTruncated) {
  Stage stage;
  outrun_followers(stage);
  stage.decide(2, {2}, {}, Election::unclean);
  stage.learn({1, 2});
  stage.write(3, 2, {});
  EXPECT_FALSE(stage.checker.violated());
  stage.truncate(1, 3);
  stage.reconcile(1);
  EXPECT_THAT(stage.findings(), Contains("log-matching violation 2-2"));
}

TEST(LogMatching, FiresOnABatchThatTheLeaderDoesNotHave) {
  Stage stage;
  stage.store(1, stage.send({}));
  stage.append(2, Stage::stamped(stage.send({}), 0, LeaderEpoch{0}), false);
  EXPECT_EQ(stage.findings(), Lines{"log-matching violation 0-0"});
}

TEST(ConsistentRead, FiresOnUncommittedAndOnInventedRecords) {
  Stage stage;
  stage.store(1, stage.send({}));
  stage.read(1, 0, 1);
  const sim::Bytes invented = Stage::stamped(stage.send({}), 1, LeaderEpoch{0});
  stage.simulation.emit(stage.audit,
                        BatchConsumed{stage.partition, Offset{1}, Offset{2}, BrokerId{1}, invented.span()});
  EXPECT_EQ(stage.findings(), (Lines{"consistent-read violation 0-0", "consistent-read violation 1-1"}));
}

TEST(Consumers, CountsSurviveARestart) {
  Stage stage;
  stage.write(5, 1, {2, 3}, 2);
  const auto jump = [&](std::int64_t to) {
    stage.simulation.emit(stage.audit,
                          PositionReset{stage.partition, Offset{}, Offset{to}, PositionReason::initial});
  };
  jump(1);
  stage.read(1, 1, 3);
  stage.delete_before(1, 6);
  jump(6);
  stage.read(1, 6, 8);
  stage.simulation.emit(stage.audit, sim::ProcessExited{sim::ExitReason::killed, ""});
  EXPECT_THAT(stage.checker.view().consumer(stage.audit).positions, IsEmpty());
  jump(5);
  stage.read(2, 5, 10);
  EXPECT_THAT(stage.findings(), IsEmpty());
  EXPECT_EQ(stage.result.consumers.at("audit"),
            (ConsumerResult{.read = 7, .reread = 2, .skipped = 2, .assigned = {"orders-0"}}));
}

TEST(Duplicate, IsPermittedOnlyWithoutIdempotence) {
  for (const bool idempotent : {false, true}) {
    Stage stage;
    const Stage::Batch batch = stage.send({.idempotent = idempotent, .records = 2});
    stage.store(1, batch);
    stage.retry(batch);
    stage.store(1, batch);
    stage.replicate(1, {2, 3});
    EXPECT_EQ(stage.checker.violated(), idempotent);
    EXPECT_EQ(stage.findings(), Lines{idempotent ? "duplicate violation 2-3" : "duplicate permitted 2-3"});
    EXPECT_EQ(stage.result.ledger.duplicated, 2);
    EXPECT_THAT(stage.result.findings[0].cause,
                HasSubstr("shop sent the batch at offset 0 again after NETWORK_EXCEPTION"));
  }
}

TEST(Duplicate, ACopyThatFailoverDiscardsIsNone) {
  Stage stage;
  const Stage::Batch batch = stage.send({.idempotent = true});
  stage.store(1, batch);
  stage.decide(2, {2});
  stage.learn({2});
  stage.retry(batch);
  stage.store(2, batch);
  stage.replicate(2, {});
  stage.ack(batch, 0);
  EXPECT_THAT(stage.findings(), IsEmpty());
}

TEST(Duplicate, ANewProducerEpochIsExcusedOnlyByAPermittedLoss) {
  for (const bool after_loss : {false, true}) {
    Stage stage;
    outrun_followers(stage);
    const int leader = after_loss ? 2 : 1;
    if (after_loss) stage.decide(2, {2}, {}, Election::unclean);
    stage.learn({leader});
    const Stage::Batch batch = stage.send({.idempotent = true});
    stage.store(leader, batch);
    stage.retry(batch);
    stage.store(leader, batch, 1);
    EXPECT_THAT(stage.findings(),
                Contains(after_loss ? "duplicate permitted 3-3" : "duplicate violation 6-6"));
  }
}

TEST(Duplicate, IsPermittedOnceProducerStateMayHaveExpired) {
  Stage stage({.producer_id_expiration = std::chrono::seconds(10)});
  const Stage::Batch batch = stage.send({.idempotent = true});
  stage.store(1, batch);
  stage.simulation.run_for(std::chrono::seconds(10));
  stage.retry(batch);
  stage.store(1, batch);
  EXPECT_EQ(stage.findings(), Lines{"duplicate permitted 1-1"});
}

TEST(Reorder, IsPermittedOnlyWithoutIdempotence) {
  for (const bool idempotent : {false, true}) {
    Stage stage;
    const Stage::Batch first = stage.send({.idempotent = idempotent});
    stage.store(1, stage.send({.idempotent = idempotent}));
    stage.store(1, first);
    stage.replicate(1, {2, 3});
    EXPECT_EQ(stage.findings(), Lines{idempotent ? "reorder violation 1-1" : "reorder permitted 1-1"});
    EXPECT_EQ(stage.result.ledger.reordered, 1);
  }
}

TEST(Reorder, DoesNotSpanProducerRestarts) {
  Stage stage;
  const Stage::Batch straggler = stage.send({.idempotent = true});
  stage.simulation.emit(stage.shop, sim::ProcessExited{sim::ExitReason::killed, ""});
  stage.write(1, 1, {2, 3});
  stage.store(1, straggler);
  stage.replicate(1, {2, 3});
  EXPECT_THAT(stage.findings(), IsEmpty());
}

TEST(Findings, ConvergenceComesFromTheCallerAndFloodsAreCapped) {
  Stage stage;
  for (int i = 0; i < 150; ++i) stage.checker.report_no_convergence("orders-0", std::to_string(i));
  EXPECT_THAT(stage.findings(), testing::AllOf(testing::SizeIs(101), testing::Each("convergence violation")));
}

TEST(ClusterView, SeparatesWhatABrokerBelievesFromWhatIsCommitted) {
  Stage stage({}, 2);
  const ClusterView& view = stage.checker.view();
  int changes = 0;
  stage.checker.on_change([&] { ++changes; });
  stage.decide(2, {2}, {3});
  EXPECT_EQ(changes, 1);
  stage.fence(1);
  stage.learn({2});

  EXPECT_EQ(view.roles_believed_by(BrokerId{1}, stage.view())->leader, BrokerId{1});
  EXPECT_EQ(view.roles_believed_by(BrokerId{2}, stage.view())->elr, BrokerList{BrokerId{3}});
  EXPECT_FALSE(view.registration_believed_by(BrokerId{1}, *view.broker(BrokerId{1}))->fenced);
  EXPECT_TRUE(view.registration_believed_by(BrokerId{2}, *view.broker(BrokerId{1}))->fenced);
  stage.kill(1);
  EXPECT_FALSE(view.roles_believed_by(BrokerId{1}, stage.view()));
}

TEST(ClusterView, TheLowWatermarkWaitsForEveryLiveReplica) {
  Stage stage;
  const auto lw = [&] { return stage.checker.view().low_watermark(stage.view(), BrokerId{1})->value; };
  stage.write(5, 1, {2, 3});
  stage.delete_before(1, 4);
  stage.emit(1, FollowerLogStartReported{stage.partition, BrokerId{2}, Offset{3}});
  stage.decide(1, {1, 2});
  stage.fence(3);
  EXPECT_EQ(lw(), 0);
  stage.learn({1});
  EXPECT_EQ(lw(), 3);
}

TEST(RecordSet, AgreesWithAPlainSet) {
  using Plain = std::set<std::pair<checks::StintId, std::int64_t>>;
  const auto plain = [](const checks::RecordSet& set) {
    Plain records;
    for (const checks::Run& run : set) {
      for (Offset offset = run.begin; offset < run.end; ++offset) records.emplace(run.stint, offset.value);
    }
    return records;
  };
  sim::Random random(1, "sets");
  checks::RecordSet set;
  Plain model;
  for (int step = 0; step < 2000; ++step) {
    const auto stint = static_cast<checks::StintId>(random.below(3));
    const Offset begin{static_cast<std::int64_t>(random.below(30))};
    const checks::Run run{stint, begin, begin + 1 + static_cast<std::int64_t>(random.below(5))};
    const bool adding = random.below(2) == 0;
    std::int64_t overlap = 0;
    for (const auto& record : plain(run)) {
      overlap += static_cast<std::int64_t>(model.erase(record));
      if (adding) model.insert(record);
    }
    ASSERT_EQ(set.overlap(run), overlap);
    ASSERT_EQ((set & run).size(), overlap);
    ASSERT_EQ(set.contains(run), overlap == run.size());
    set = adding ? set + run : set - run;
    ASSERT_EQ(plain(set), model);
  }
}

}  // namespace
}  // namespace ksim
