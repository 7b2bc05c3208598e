#include <gmock/gmock.h>

#include <array>
#include <string>
#include <vector>

#include "broker/log/file_names.hpp"
#include "tests/broker/log/test_broker.hpp"

namespace ksim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

// One record of 100 bytes makes a batch of 170.
constexpr int batch_size = 170;

class LogTest : public testing::Test, public TestBroker {
 protected:
  sim::Bytes standard_batch() const { return batch({std::string(100, 'x')}); }
  void fill(int count, int epoch = 0) {
    while (count-- > 0) ASSERT_EQ(append(standard_batch(), epoch).error, ErrorCode::none);
  }
  void commit_all() { log->maybe_increment_high_watermark(log->end_position()); }
  AppendResult send(int sequence, int epoch = 0) {
    return append(
        batch({"a", "b"}, {ProducerId{7}, ProducerEpoch{static_cast<std::int16_t>(epoch)}, sequence}));
  }
  sim::Bytes replica_batch(int offset, int epoch) const {
    return batch({"a"}, {}, {.base_offset = Offset{offset}, .leader_epoch = LeaderEpoch{epoch}});
  }
  AppendResult replicate(const sim::ByteChain& records, int epoch) {
    AppendResult result;
    locked([&] { result = log->append_as_follower(records, LeaderEpoch{epoch}); });
    return result;
  }
  void truncate(int offset) {
    locked([&] { manager->truncate_to(*log, Offset{offset}); });
  }

  sim::File& file(int base, std::string_view suffix) {
    return *disk.find_file("orders-0/" + offset_file_name(Offset{base}, suffix));
  }
  std::string text(std::string_view path) const { return disk.find_file(path)->read_text(); }
  std::vector<std::int64_t> bases(std::string_view suffix = log_suffix) const {
    std::vector<std::int64_t> values;
    for (const Offset base : offsets_of_files(*disk.root().find_directory("orders-0"), suffix)) {
      values.push_back(base.value);
    }
    return values;
  }
  std::array<std::int64_t, 3> start_hw_end() const {
    return {log->start_offset().value, log->high_watermark().value, log->end_offset().value};
  }
};

sim::Bytes with_flipped_byte(const sim::Bytes& bytes, std::size_t position) {
  auto copy = sim::MutableBytes::copy_of(bytes.span());
  copy.data()[position] ^= 1;
  return copy.freeze();
}

sim::Bytes batch_at_times(const std::vector<Timestamp>& times) {
  BatchBuilder builder;
  for (const Timestamp time : times) builder.append(time, std::nullopt, "v");
  return builder.build();
}

TEST_F(LogTest, WritesKafkasFiles) {
  config.index_interval_bytes = batch_size;
  start();
  const Timestamp first_time = host.wall_clock();
  const sim::Bytes bytes = standard_batch();
  for (const int epoch : {0, 0, 3}) append(bytes, epoch);
  commit_all();
  log->raise_start_offset(Offset{1}, LogStartReason::delete_records);
  stop();

  EXPECT_EQ(file(0, log_suffix).size(), 3U * batch_size);
  EXPECT_THAT(file(0, index_suffix).read_text(), ElementsAre(0, 0, 0, 2, 0, 0, 1, 84));
  const sim::Bytes time_entry = file(0, time_index_suffix).read_all();
  ASSERT_EQ(time_entry.size(), 12U);
  EXPECT_EQ(load_big_endian<std::int64_t>(time_entry.data()), first_time);
  EXPECT_THAT(bases(producer_snapshot_suffix), ElementsAre(3));
  EXPECT_EQ(text("orders-0/partition.metadata"), "version: 0\ntopic_id: ASNFZ4mrze_-3LqYdlQyEA");
  EXPECT_EQ(text("orders-0/leader-epoch-checkpoint"), "0\n2\n0 1\n3 2\n");
  EXPECT_EQ(text("replication-offset-checkpoint"), "0\n1\norders 0 3\n");
  EXPECT_EQ(text("recovery-point-offset-checkpoint"), "0\n1\norders 0 3\n");
  EXPECT_EQ(text("log-start-offset-checkpoint"), "0\n1\norders 0 1\n");
  EXPECT_EQ(text(".kafka_cleanshutdown"), R"({"version":0,"brokerEpoch":41})");

  lose_power(sim::Keep::none);
  start();
  EXPECT_EQ(manager->clean_shutdown_epoch(), BrokerEpoch{41});
  EXPECT_THAT(start_hw_end(), ElementsAre(1, 3, 3));
  kill();
  start();
  EXPECT_EQ(manager->clean_shutdown_epoch(), std::nullopt);
}

TEST_F(LogTest, LeaderRejectsBadBatches) {
  config.max_message_bytes = 1000;
  config.segment_bytes = 500;
  config.message_timestamp_before_max = 1min;
  start();
  const Timestamp now = host.wall_clock();
  const sim::Bytes good = standard_batch();
  EXPECT_EQ(append(with_flipped_byte(good, 100)).error, ErrorCode::corrupt_message);
  EXPECT_EQ(append(good.slice(0, 100)).error, ErrorCode::invalid_record);
  EXPECT_EQ(append(replica_batch(5, 0)).error, ErrorCode::invalid_record);
  EXPECT_EQ(append(batch({"a"}, {}, {.control = true})).error, ErrorCode::invalid_record);
  EXPECT_EQ(append(batch({std::string(1000, 'x')})).error, ErrorCode::message_too_large);
  EXPECT_EQ(append(batch({std::string(600, 'x')})).error, ErrorCode::record_list_too_large);
  EXPECT_EQ(append(batch_at_times({now, now + 3'700'000})).error, ErrorCode::invalid_timestamp);
  EXPECT_EQ(append(batch_at_times({now, now - 61'000})).error, ErrorCode::invalid_timestamp);
  locked([&] {
    EXPECT_EQ(log->append_as_leader({good, good}, LeaderEpoch{0}).error, ErrorCode::invalid_record);
  });
  EXPECT_EQ(log->end_offset(), Offset{0});
}

TEST_F(LogTest, LeaderStampsTimeAndRecompresses) {
  config.message_timestamp_type = TimestampSetting::log_append_time;
  config.compression_type = Compression::lz4;
  start();
  fill(1);
  const sim::Bytes produced = batch({"a", "b"}, {}, {.compression = Compression::gzip});
  simulation.run_for(1s);
  const Timestamp now = host.wall_clock();
  EXPECT_EQ(append(produced, 4).log_append_time, now);

  const sim::Bytes stored = stored_batches().back();
  const BatchView view(stored);
  EXPECT_EQ(verify(view), BatchError::none);
  EXPECT_EQ(view.compression(), Compression::lz4);
  EXPECT_EQ(view.last_offset(), Offset{2});
  EXPECT_EQ(log->offset_for_timestamp(now), (TimestampedOffset{now, Offset{1}, LeaderEpoch{4}}));
}

TEST_F(LogTest, RemembersFiveBatchesOfEachProducer) {
  start();
  for (int sequence = 10; sequence < 22; sequence += 2) ASSERT_EQ(send(sequence).error, ErrorCode::none);
  const AppendResult again = send(12);
  EXPECT_TRUE(again.duplicate);
  EXPECT_EQ(again.first_offset, Offset{2});
  EXPECT_EQ(again.last_offset, Offset{3});
  EXPECT_EQ(send(10).error, ErrorCode::out_of_order_sequence_number);
  EXPECT_EQ(send(23).error, ErrorCode::out_of_order_sequence_number);
  EXPECT_EQ(send(22, 1).error, ErrorCode::out_of_order_sequence_number);
  EXPECT_EQ(send(0, 1).first_offset, Offset{12});
  EXPECT_EQ(send(22, 0).error, ErrorCode::invalid_producer_epoch);
}

TEST_F(LogTest, SequencesWrapAndProducersExpire) {
  broker_config.producer_id_expiration = 15min;
  start();
  send(2147483646);
  EXPECT_EQ(send(0).error, ErrorCode::none);
  simulation.run_for(19min);
  EXPECT_EQ(send(50).error, ErrorCode::out_of_order_sequence_number);
  simulation.run_for(2min);
  EXPECT_EQ(send(50).error, ErrorCode::none);
}

TEST_F(LogTest, ProducerStateFollowsTruncationAndRestart) {
  start();
  for (const int sequence : {0, 2, 4}) send(sequence);
  truncate(4);
  EXPECT_TRUE(send(0).duplicate);
  EXPECT_FALSE(send(4).duplicate);

  // A snapshot keeps only the last batch.
  kill();
  start();
  EXPECT_TRUE(send(4).duplicate);
  EXPECT_EQ(send(2).error, ErrorCode::out_of_order_sequence_number);

  // Without a usable snapshot, the log is replayed.
  stop();
  disk.flip_bit(file(6, producer_snapshot_suffix), 200);
  start();
  EXPECT_TRUE(send(2).duplicate);
}

TEST_F(LogTest, FollowerSharesBytesAndStopsAtANewerEpoch) {
  start();
  const sim::Bytes first = replica_batch(0, 1);
  const AppendResult result = replicate({first, replica_batch(1, 2), replica_batch(2, 3)}, 2);
  EXPECT_EQ(result.last_offset, Offset{1});
  EXPECT_EQ(log->latest_epoch(), LeaderEpoch{2});
  EXPECT_EQ(stored_batches().front().data(), first.data());

  EXPECT_EQ(replicate({replica_batch(1, 2)}, 2).error, ErrorCode::offset_out_of_range);
  EXPECT_EQ(replicate({with_flipped_byte(replica_batch(2, 2), 62)}, 2).error, ErrorCode::corrupt_message);
  EXPECT_EQ(replicate({replica_batch(3, 2), replica_batch(2, 2)}, 2).error, ErrorCode::unknown_server_error);
  EXPECT_EQ(replicate({replica_batch(2, 2).slice(0, 30)}, 2).error, ErrorCode::none);
  EXPECT_EQ(log->end_offset(), Offset{2});
}

TEST_F(LogTest, ReadsWholeBatchesOfOneSegmentUpToTheLimit) {
  config.segment_bytes = 40 * batch_size;
  start();
  fill(50);
  log->maybe_increment_high_watermark(log->position_of(Offset{45}));
  const auto count = [&](int offset, int max_bytes, ReadLimit limit, bool min_one = false) {
    return log->read(Offset{offset}, max_bytes, limit, min_one).records.size();
  };
  EXPECT_EQ(count(3, 3 * batch_size - 1, ReadLimit::log_end), 2U);
  EXPECT_EQ(count(3, 1, ReadLimit::log_end), 0U);
  EXPECT_EQ(count(3, 1, ReadLimit::log_end, true), 1U);
  EXPECT_EQ(count(38, 1 << 20, ReadLimit::high_watermark), 2U);
  EXPECT_EQ(count(42, 1 << 20, ReadLimit::high_watermark), 3U);
  EXPECT_EQ(count(42, 1 << 20, ReadLimit::log_end), 8U);

  const ReadResult hidden = log->read(Offset{47}, 1 << 20, ReadLimit::high_watermark, true);
  EXPECT_EQ(hidden.error, ErrorCode::none);
  EXPECT_EQ(hidden.bytes, 0);
  EXPECT_EQ(log->end_position().bytes_after(hidden.position), 3 * batch_size);
  EXPECT_TRUE(log->position_of(Offset{39}).on_older_segment(hidden.position));
  EXPECT_EQ(log->read(Offset{51}, 1, ReadLimit::log_end, true).error, ErrorCode::offset_out_of_range);
}

TEST_F(LogTest, HighWatermarkOnlyRisesOnALeaderAndIsClampedOnAFollower) {
  start();
  fill(5);
  EXPECT_TRUE(log->maybe_increment_high_watermark(log->position_of(Offset{3})));
  EXPECT_FALSE(log->maybe_increment_high_watermark(log->position_of(Offset{2})));
  EXPECT_FALSE(log->raise_start_offset(Offset{4}, LogStartReason::leader));
  EXPECT_TRUE(log->raise_start_offset(Offset{2}, LogStartReason::leader));
  log->update_high_watermark(Offset{9});
  EXPECT_THAT(start_hw_end(), ElementsAre(2, 5, 5));
  log->update_high_watermark(Offset{0});
  EXPECT_THAT(start_hw_end(), ElementsAre(2, 2, 5));
}

TEST_F(LogTest, AnswersWhereEachEpochEnded) {
  start();
  fill(2, 2);
  fill(3, 5);
  locked([&] { log->assign_epoch(LeaderEpoch{6}, Offset{5}); });
  const auto end_of = [&](int epoch) { return log->end_offset_for_epoch(LeaderEpoch{epoch}); };
  EXPECT_EQ(end_of(1), (EpochEnd{LeaderEpoch{1}, Offset{0}}));
  EXPECT_EQ(end_of(4), (EpochEnd{LeaderEpoch{2}, Offset{2}}));
  EXPECT_EQ(end_of(6), (EpochEnd{LeaderEpoch{6}, Offset{5}}));
  EXPECT_EQ(end_of(7), std::nullopt);
  EXPECT_EQ(end_of(-1), std::nullopt);

  truncate(5);
  EXPECT_EQ(log->latest_epoch(), LeaderEpoch{5});
  simulation.run_for(1s);
  EXPECT_EQ(text("orders-0/leader-epoch-checkpoint"), "0\n2\n2 0\n5 2\n");
}

TEST_F(LogTest, FindsOffsetsByTimestamp) {
  config.index_interval_bytes = 1;
  config.segment_bytes = 250;
  start();
  for (const Timestamp time : {100, 300, 200, 700, 500}) append(batch_at_times({time, time + 10}), 1);
  const auto offset_at = [&](Timestamp time) {
    return log->offset_for_timestamp(time).value_or(TimestampedOffset{}).offset.value;
  };
  EXPECT_THAT(bases(), ElementsAre(0, 6));
  EXPECT_THAT((std::array{offset_at(0), offset_at(105), offset_at(200), offset_at(311), offset_at(711)}),
              ElementsAre(0, 1, 2, 6, -1));
  EXPECT_THAT((std::array{offset_at(-1), offset_at(-2), offset_at(-3)}), ElementsAre(10, 0, 7));
  truncate(6);
  EXPECT_EQ(offset_at(-3), 3);
}

TEST_F(LogTest, RollsByAgeAndFullIndexAndFlushesInTheBackground) {
  config.segment = 10s;
  config.index_interval_bytes = 0;
  config.segment_index_bytes = 36;
  start();
  fill(1);
  simulation.run_for(11s);
  fill(1);
  EXPECT_EQ(log->recovery_point(), Offset{0});
  simulation.run_for(1s);
  EXPECT_EQ(log->recovery_point(), Offset{1});
  fill(5);
  EXPECT_THAT(bases(), ElementsAre(0, 1, 6));
  EXPECT_THAT(bases(producer_snapshot_suffix), ElementsAre(1, 6));
}

TEST_F(LogTest, TruncatesAcrossSegmentsAndBelowTheFirst) {
  config.segment_bytes = 3 * batch_size;
  start();
  fill(8);
  commit_all();
  simulation.run_for(1s);
  truncate(4);
  EXPECT_THAT(bases(), ElementsAre(0, 3));
  EXPECT_THAT(start_hw_end(), ElementsAre(0, 4, 4));
  EXPECT_EQ(text("recovery-point-offset-checkpoint"), "0\n1\norders 0 4\n");

  locked([&] { manager->truncate_fully_and_start_at(*log, Offset{20}); });
  EXPECT_THAT(start_hw_end(), ElementsAre(20, 20, 20));
  EXPECT_EQ(log->latest_epoch(), LeaderEpoch{});
  truncate(10);
  EXPECT_THAT(bases(), ElementsAre(10));
}

TEST_F(LogTest, RetentionTakesWholeCommittedSegments) {
  config.segment_bytes = 2 * batch_size;
  config.retention_bytes = 4 * batch_size;
  config.retention = 1h;
  start();
  int raises = 0;
  manager->on_start_raised([&](PartitionId) { ++raises; });
  fill(9);
  log->update_high_watermark(Offset{3});
  simulation.run_for(31s);
  EXPECT_THAT(bases(), ElementsAre(2, 4, 6, 8));
  commit_all();
  simulation.run_for(5min);
  EXPECT_THAT(bases(), ElementsAre(4, 6, 8));

  log->raise_start_offset(Offset{7}, LogStartReason::delete_records);
  EXPECT_EQ(log->read(Offset{6}, 1, ReadLimit::log_end, true).error, ErrorCode::offset_out_of_range);
  simulation.run_for(5min);
  EXPECT_THAT(bases(), ElementsAre(6, 8));
  simulation.run_for(1h);
  EXPECT_THAT(bases(), ElementsAre(9));
  EXPECT_THAT(start_hw_end(), ElementsAre(9, 9, 9));
  EXPECT_EQ(raises, 3);
}

TEST_F(LogTest, PowerLossTakesWhatFlushSettingsLeaveUnsynced) {
  config.flush_messages = 3;
  config.flush = 50s;
  broker_config.log_flush_scheduler_interval = 10s;
  start();
  fill(5);
  commit_all();
  simulation.run_for(45s);
  EXPECT_EQ(text("replication-offset-checkpoint"), "0\n1\norders 0 5\n");
  lose_power(sim::Keep::none);
  start();
  EXPECT_THAT(start_hw_end(), ElementsAre(0, 3, 3));

  fill(1);
  simulation.run_for(61s);
  lose_power(sim::Keep::none);
  start();
  EXPECT_EQ(log->end_offset(), Offset{4});
}

TEST_F(LogTest, RecoveryCutsAtTheFirstBadBatchAndDropsLaterSegments) {
  config.segment_bytes = 4 * batch_size;
  start();
  fill(5, 0);
  fill(5, 1);
  kill();
  disk.flip_bit(file(4, log_suffix), 8 * (batch_size + 100));
  std::int64_t discarded = 0;
  simulation.events().subscribe<LogOpened>(
      [&](const sim::Stamp&, const auto& e) { discarded = e.discarded_bytes; });
  start();
  EXPECT_THAT(bases(), ElementsAre(0, 4));
  EXPECT_EQ(log->end_offset(), Offset{5});
  EXPECT_EQ(log->latest_epoch(), LeaderEpoch{0});
  EXPECT_EQ(discarded, 5 * batch_size);
}

TEST_F(LogTest, ASegmentCutBetweenBatchesLeavesAGap) {
  config.segment_bytes = 4 * batch_size;
  start();
  fill(6);
  kill();
  disk.cut_bytes(file(0, log_suffix), batch_size);
  std::vector<std::int64_t> gaps;
  simulation.events().subscribe<LogOpened>([&](const sim::Stamp&, const LogOpened& event) {
    for (const OffsetGap& gap : event.gaps) gaps.insert(gaps.end(), {gap.begin.value, gap.end.value});
  });
  start();
  EXPECT_THAT(gaps, ElementsAre(3, 4));
  EXPECT_EQ(log->read(Offset{3}, 1, ReadLimit::log_end, true).position.offset, Offset{4});
}

TEST_F(LogTest, ACleanShutdownIsTrustedExceptForAMissingIndex) {
  config.index_interval_bytes = 0;
  start();
  fill(20);
  stop();
  const std::string index = file(0, index_suffix).read_text();
  disk.remove_file("orders-0/00000000000000000000.index");
  start();
  EXPECT_EQ(file(0, index_suffix).read_text(), index);

  stop();
  disk.flip_bit(file(0, log_suffix), 8 * 100);
  disk.flip_bit(file(0, index_suffix), 8 * 7 + 5);
  start();
  EXPECT_EQ(log->end_offset(), Offset{20});
  EXPECT_FALSE(BatchView(log->read(Offset{0}, 1, ReadLimit::log_end, true).records.at(0)).has_valid_crc());
  EXPECT_EQ(log->read(Offset{1}, 1, ReadLimit::log_end, true).error, ErrorCode::corrupt_message);
}

TEST_F(LogTest, ALogStartBeyondTheSurvivingRecordsEmptiesTheLog) {
  start();
  fill(5);
  commit_all();
  log->raise_start_offset(Offset{3}, LogStartReason::delete_records);
  simulation.run_for(31s);
  lose_power(sim::Keep::none);
  start();
  EXPECT_THAT(bases(), ElementsAre(3));
  EXPECT_THAT(start_hw_end(), ElementsAre(3, 3, 3));
}

TEST(MalformedFile, StopsTheStartUnlessKafkaCanDoWithoutIt) {
  for (const auto& [path, fatal] : {std::pair{"recovery-point-offset-checkpoint", false},
                                    {"log-start-offset-checkpoint", false},
                                    {".kafka_cleanshutdown", false},
                                    {"replication-offset-checkpoint", true},
                                    {"orders-0/leader-epoch-checkpoint", true},
                                    {"orders-0/partition.metadata", true}}) {
    TestBroker broker;
    broker.start();
    broker.append(broker.batch({"a"}));
    broker.stop();
    broker.disk.flip_bit(*broker.disk.find_file(path), 6);
    broker.start();
    EXPECT_EQ(broker.failure.starts_with("Malformed file"), fatal) << path;
    EXPECT_EQ(broker.log == nullptr, fatal) << path;
  }
}

TEST_F(LogTest, StraysAndOlderTopicsOfTheSameNameGo) {
  start();
  fill(3);
  const auto shared = std::make_shared<const TopicConfig>();
  run([&] { manager->get_or_create("stray", {{1, 1}, 0}, shared); });
  stop();
  start();
  EXPECT_EQ(disk.root().find_directory("stray-0"), nullptr);

  const std::shared_ptr<Log> old = manager->find("orders", 0);
  const PartitionId recreated{{2, 2}, 0};
  run([&] { log = manager->get_or_create("orders", recreated, shared).get(); });
  run([&] { old->append_as_leader({standard_batch()}, LeaderEpoch{0}); });
  EXPECT_THAT(manager->partitions(), ElementsAre(recreated));
  EXPECT_EQ(file(0, log_suffix).size(), 0U);
  EXPECT_EQ(text("recovery-point-offset-checkpoint"), "0\n0\n");
}

TEST_F(LogTest, BackgroundErrorsReachTheFailureHandler) {
  start();
  simulation.run_for(1s);
  disk.configure({.full = true});
  simulation.run_for(5s);
  EXPECT_THAT(failure, HasSubstr("No space left"));
}

TEST_F(LogTest, ReadsGoOnWhileAnAppendWaitsForFsync) {
  config.flush_messages = 1;
  start();
  fill(1);
  disk.configure({.stalled = true});
  host.process()->spawn([&] { log->append_as_leader({standard_batch()}, LeaderEpoch{0}); });
  simulation.run_for(1s);
  commit_all();
  EXPECT_EQ(log->read(Offset{0}, 1 << 20, ReadLimit::high_watermark, true).bytes, 2 * batch_size);
  EXPECT_EQ(log->recovery_point(), Offset{1});
}

}  // namespace
}  // namespace ksim
