#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/scenarios/checks/stage.hpp"

namespace ksim {
namespace {

using testing::Contains;
using testing::HasSubstr;
using testing::IsEmpty;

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

}  // namespace
}  // namespace ksim
