// What the log did differently in earlier releases.

#include <gmock/gmock.h>

#include "broker/protocol/records/record_reader.hpp"
#include "broker/releases/software.hpp"
#include "tests/broker/log/test_broker.hpp"

namespace ksim {
namespace {

class OldLog : public TestBroker {
 public:
  explicit OldLog(std::string_view release) {
    broker_config.has = switches_of({Release::parse(release), default_coordinator(Release::parse(release))});
    config.index_interval_bytes = 1;
    start();
  }

  /// Each record's value is `tag` and its offset.
  ErrorCode copy(int from, int to, const std::string& tag, Compression codec = Compression::none) {
    std::vector<std::string> values;
    for (int offset = from; offset < to; ++offset) values.push_back(tag + std::to_string(offset));
    const sim::Bytes bytes = batch(
        values, {}, {.compression = codec, .base_offset = Offset{from}, .leader_epoch = LeaderEpoch{0}});
    AppendResult result;
    locked([&] { result = log->append_as_follower({bytes}, LeaderEpoch{0}); });
    return result.error;
  }
  void copy_overlapping_batch() {
    for (int offset = 0; offset < 3; ++offset) copy(offset, offset + 1, "a");
    ASSERT_EQ(copy(1, 5, "b", Compression::gzip), ErrorCode::none);
  }
  AppendResult send(int sequence) {
    return append(batch({"a"}, {ProducerId{7}, ProducerEpoch{0}, sequence}));
  }
  void delete_everything() {
    log->maybe_increment_high_watermark(log->end_position());
    log->raise_start_offset(log->end_offset(), LogStartReason::delete_records);
  }

  std::string values() const {
    std::string text;
    for (const sim::Bytes& bytes : stored_batches()) {
      RecordReader records{BatchView(bytes)};
      for (const RecordView& record : records) text += std::string(record.value.value_or("")) + " ";
    }
    return text;
  }
};

TEST(OldFormat, AnUncompressedBatchIsCopiedAndTruncatedByTheMessage) {
  OldLog old("0.10.2");
  old.copy(0, 3, "a");
  EXPECT_EQ(old.copy(1, 6, "b"), ErrorCode::none);
  old.locked([&] { old.manager->truncate_to(*old.log, Offset{5}); });
  EXPECT_EQ(old.values(), "a0 a1 a2 b3 b4 ");
  old.kill();
  old.start();
  EXPECT_EQ(old.values(), "a0 a1 a2 b3 b4 ");

  OldLog newer("0.11");
  newer.copy(0, 3, "a");
  EXPECT_EQ(newer.copy(1, 6, "b"), ErrorCode::offset_out_of_range);
}

TEST(OldFormat, AnOverlappingCompressedBatchStopsRecoveryButNotACleanStart) {
  OldLog old("0.10.2");
  old.copy_overlapping_batch();
  old.stop();
  old.start();
  EXPECT_EQ(old.values(), "a0 a1 a2 b1 b2 b3 b4 ");
  old.kill();
  old.start();
  EXPECT_THAT(old.failure, testing::HasSubstr("Offsets go backwards"));
}

TEST(OldFormat, Before09RecoveryEmptiesSuchASegment) {
  OldLog old("0.8.2");
  old.copy_overlapping_batch();
  old.kill();
  old.start();
  EXPECT_EQ(old.failure, "");
  EXPECT_EQ(old.log->end_offset(), Offset{0});
}

TEST(OldEpochs, ThereAreNoneBefore011AndNoAnswerBelowTheFirstBefore201) {
  const auto end_of_epoch = [](std::string_view release, int epoch) {
    OldLog old(release);
    old.append(old.batch({"a"}), 3);
    return old.log->end_offset_for_epoch(LeaderEpoch{epoch});
  };
  EXPECT_EQ(end_of_epoch("0.10.2", 3), std::nullopt);
  EXPECT_EQ(end_of_epoch("2.0.0", 3), (EpochEnd{LeaderEpoch{3}, Offset{1}}));
  EXPECT_EQ(end_of_epoch("2.0.0", 2), std::nullopt);
  EXPECT_EQ(end_of_epoch("2.0.1", 2), (EpochEnd{LeaderEpoch{2}, Offset{0}}));
}

TEST(OldIdempotence, Release011RemembersOneBatch) {
  for (const auto& [release, recognised] : {std::pair("0.11", false), std::pair("1.0", true)}) {
    OldLog old(release);
    old.send(0);
    old.send(1);
    EXPECT_TRUE(old.send(1).duplicate);
    EXPECT_EQ(old.send(0).duplicate, recognised) << release;
  }
}

TEST(OldIdempotence, AProducerIsForgottenWithItsRecordsBefore24) {
  using enum ErrorCode;
  for (const auto& [release, error] : {std::pair("0.11", out_of_order_sequence_number),
                                       std::pair("2.3", unknown_producer_id), std::pair("2.4", none)}) {
    OldLog old(release);
    old.send(0);
    old.delete_everything();
    EXPECT_EQ(old.send(1).error, error) << release;
  }
}

TEST(OldIdempotence, AnUnknownProducerMustStartAtZeroBefore25) {
  EXPECT_EQ(OldLog("2.4").send(9).error, ErrorCode::unknown_producer_id);
  EXPECT_EQ(OldLog("2.5").send(9).error, ErrorCode::none);
}

TEST(OldCheckpoints, APowerLossCanUndoTheLastOneBefore30) {
  for (const auto& [release, high_watermark] : {std::pair("2.8", 0), std::pair("3.0", 1)}) {
    OldLog old(release);
    old.append(old.batch({"a"}));
    old.run([&] { old.log->flush(); });
    old.log->maybe_increment_high_watermark(old.log->end_position());
    old.simulation.run_for(std::chrono::seconds(6));
    old.lose_power(sim::Keep::none);
    old.start();
    EXPECT_EQ(old.log->high_watermark(), Offset{high_watermark}) << release;
  }
}

}  // namespace
}  // namespace ksim
