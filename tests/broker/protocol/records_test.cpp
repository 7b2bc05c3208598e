#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <limits>
#include <string>
#include <vector>

#include "broker/protocol/api_keys.hpp"
#include "broker/protocol/errors.hpp"
#include "broker/protocol/records/batch_builder.hpp"
#include "sim/kernel/random.hpp"
#include "tests/broker/protocol/hex.hpp"

namespace ksim {
namespace {

using ::testing::ElementsAre;

constexpr Timestamp midnight = 1'767'225'600'000;
constexpr std::array all_codecs{Compression::none, Compression::gzip, Compression::snappy, Compression::lz4,
                                Compression::zstd};

// What Apache Kafka 4.4.0's MemoryRecordsBuilder makes of the records in sample(), with each codec.
constexpr std::array<std::string_view, 5> kafka_batches{
    "00000000000000280000005b000000030269f5184a0000000000020000019b76daa8000000019b76daa9f400000000000000"
    "09000200000064000000032a000000066b65790a76616c75650402680231026e010e00e807020100001600cf0f0408676f6e"
    "650100",
    "00000000000000280000006f0000000302c4fd02200001000000020000019b76daa8000000019b76daa9f400000000000000"
    "09000200000064000000031f8b08000000000000ffd362606060cb4eade42a4bcc294d6561ca603264ca63e46378c1cec4c8"
    "c020c6709e9f85233d3f2f95910100654aa9532a000000",
    "0000000000000028000000710000000302f85bce330002000000020000019b76daa8000000019b76daa9f400000000000000"
    "090002000000640000000382534e415050590000000001000000010000002c2aa42a000000066b65790a76616c7565040268"
    "0231026e010e00e807020100001600cf0f0408676f6e650100",
    "00000000000000280000006a0000000302e4cb62ec0003000000020000019b76daa8000000019b76daa9f400000000000000"
    "090002000000640000000304224d186040822a0000802a000000066b65790a76616c75650402680231026e010e00e8070201"
    "00001600cf0f0408676f6e65010000000000",
    "00000000000000280000006700000003022cb366000004000000020000019b76daa8000000019b76daa9f400000000000000"
    "090002000000640000000328b52ffd00585001002a000000066b65790a76616c75650402680231026e010e00e80702010000"
    "1600cf0f0408676f6e650100010000",
};

sim::MutableBytes sample() {
  BatchBuilder builder({.base_offset = Offset{40}, .leader_epoch = LeaderEpoch{3}});
  const std::array<RecordHeader, 2> headers{{{"h", "1"}, {"n", std::nullopt}}};
  builder.append(midnight, "key", "value", headers);
  builder.append(midnight + 500, std::nullopt, "");
  builder.append(midnight - 1000, "gone", std::nullopt);
  return builder.build_mutable({ProducerId{9}, ProducerEpoch{2}, 100});
}

std::vector<std::string> describe_records(BatchView batch) {
  std::vector<std::string> lines;
  RecordReader records(batch);
  for (const RecordView& record : records) {
    std::string line = fmt::format("{} at {}: {}={}", record.offset.value, record.timestamp - midnight,
                                   record.key.value_or("null"), record.value.value_or("null"));
    for (const RecordHeader& header : record.headers())
      line += fmt::format(" {}:{}", header.key, header.value.value_or("null"));
    lines.push_back(line);
  }
  EXPECT_EQ(records.error(), BatchError::none);
  return lines;
}

TEST(BatchBuilder, WritesTheBytesThatKafkaWrites) { EXPECT_EQ(to_hex(as_chars(sample())), kafka_batches[0]); }

TEST(BatchView, ReadsKafkasBatchesInEveryCodec) {
  for (const Compression codec : all_codecs) {
    const std::string bytes = from_hex(kafka_batches[static_cast<size_t>(codec)]);
    const BatchView batch(bytes);
    EXPECT_EQ(batch.compression(), codec);
    EXPECT_TRUE(batch.has_valid_crc());
    EXPECT_EQ(batch.next_offset(), Offset{43});
    EXPECT_EQ(batch.leader_epoch(), LeaderEpoch{3});
    EXPECT_EQ(batch.producer_id(), ProducerId{9});
    EXPECT_EQ(batch.last_sequence(), 102);
    EXPECT_EQ(batch.max_timestamp(), midnight + 500);
    EXPECT_THAT(describe_records(batch),
                ElementsAre("40 at 0: key=value h:1 n:null", "41 at 500: null=", "42 at -1000: gone=null"));
  }
}

TEST(BatchBuilder, RandomRecordsSurviveEveryCodec) {
  sim::Random random(1, "records");
  BatchBuilder builder;
  for (size_t round = 0; round < 40; ++round) {
    builder.reset({.compression = all_codecs[round % all_codecs.size()]});
    std::vector<std::string> expected;
    for (std::uint64_t left = 1 + random.below(150); left > 0; --left) {
      const std::string value(random.below(3000), static_cast<char>('a' + left % 26));
      const auto delta = static_cast<Timestamp>(random.below(1'000'000)) - 500'000;
      builder.append(midnight + delta, "k", value);
      expected.push_back(fmt::format("{} at {}: k={}", expected.size(), delta, value));
    }
    const sim::Bytes bytes = builder.build();
    ASSERT_EQ(verify(BatchView(bytes)), BatchError::none);
    ASSERT_EQ(describe_records(BatchView(bytes)), expected);
  }
}

TEST(BatchBuilder, FillsABatchAsKafkasProducerDoes) {
  const std::string value(100, '.');
  BatchBuilder builder({.size_limit = 16384});
  while (builder.try_append(midnight, std::nullopt, value)) {
  }
  // 61 for the header, 109 for each of the first 64 records, and 110 for each later one.
  EXPECT_EQ(builder.record_count(), 148);
  EXPECT_EQ(builder.estimated_size(), 16277U);
  EXPECT_EQ(builder.build().size(), 16277U);
  EXPECT_FALSE(builder.is_full());
  EXPECT_TRUE(builder.has_room_for(midnight, std::nullopt, "short"));
  EXPECT_EQ(BatchBuilder::size_upper_bound(std::nullopt, value), 186U);

  builder.reset({.size_limit = 10});
  EXPECT_TRUE(builder.try_append(midnight, std::nullopt, value));
  EXPECT_TRUE(builder.is_full());
}

TEST(MutableBatch, StampsKeepTheChecksumRight) {
  sim::MutableBytes bytes = sample();
  MutableBatch batch(bytes);
  batch.set_base_offset(Offset{7});
  batch.set_leader_epoch(LeaderEpoch{5});
  EXPECT_TRUE(batch.view().has_valid_crc());
  batch.set_log_append_time(midnight + 9);
  EXPECT_TRUE(batch.view().has_valid_crc());
  EXPECT_THAT(describe_records(batch.view()),
              ElementsAre("7 at 9: key=value h:1 n:null", "8 at 9: null=", "9 at 9: gone=null"));

  const sim::Bytes retry =
      with_producer(batch.view(), {ProducerId{9}, ProducerEpoch{3}, std::numeric_limits<int32_t>::max()});
  EXPECT_TRUE(BatchView(retry).has_valid_crc());
  EXPECT_EQ(BatchView(retry).producer_epoch(), ProducerEpoch{3});
  EXPECT_EQ(BatchView(retry).last_sequence(), 1);
  EXPECT_EQ(batch.view().producer_epoch(), ProducerEpoch{2});
}

TEST(Batches, StopAtTheFirstBrokenFrameAndSayWhere) {
  const std::string whole = from_hex(kafka_batches[0]);
  std::string old_format = whole;
  old_format[batch_layout::magic] = 1;
  const std::array<std::pair<std::string, BatchError>, 4> tails{
      {{"", BatchError::none},
       {whole.substr(0, whole.size() - 1), BatchError::truncated},
       {std::string(100, '\0'), BatchError::bad_length},
       {old_format, BatchError::unsupported_magic}}};
  for (const auto& [tail, error] : tails) {
    const std::string bytes = fmt::format("{0}{0}{1}", whole, tail);
    Batches batches(bytes);
    int records = 0;
    for (const BatchView batch : batches) records += batch.record_count();
    EXPECT_EQ(records, 6);
    EXPECT_EQ(batches.position(), 2 * whole.size());
    EXPECT_EQ(batches.error(), error);
  }
}

TEST(Batches, ShareTheSlicesOfAChain) {
  const sim::ByteChain chain{sample().freeze(), sample().freeze()};
  std::vector<const void*> starts;
  EXPECT_EQ(
      for_each_batch(chain, [&](BatchView batch,
                                const sim::Bytes& owner) { starts.push_back(batch.slice_of(owner).data()); }),
      BatchError::none);
  EXPECT_THAT(starts, ElementsAre(chain[0].data(), chain[1].data()));
}

// The records are read whatever the checksum says, so that sanitizers see the parsers at work.
TEST(RecordReader, SurvivesEveryBitFlipAndTheChecksumCatchesIt) {
  for (const std::string_view hex : kafka_batches) {
    const std::string whole = from_hex(hex);
    for (size_t bit = 0; bit < 8 * whole.size(); ++bit) {
      std::string damaged = whole;
      damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << (bit % 8)));
      const std::optional<BatchView> batch = BatchView::parse(damaged);
      if (!batch) continue;
      for (const RecordView& record : RecordReader(*batch))
        ASSERT_EQ(std::ssize(record.headers()), record.header_count);
      ASSERT_TRUE(bit / 8 < batch_layout::crc || verify(*batch) == BatchError::bad_crc) << "bit " << bit;
    }
  }
}

TEST(RecordReader, NamesDamageBehindAValidChecksum) {
  const auto verify_with = [](size_t position, std::uint8_t byte) {
    sim::MutableBytes bytes = sample();
    bytes.data()[position] = byte;
    MutableBatch batch(bytes);
    batch.update_crc();
    return verify(batch.view());
  };
  EXPECT_EQ(verify_with(batch_layout::record_count + 3, 2), BatchError::wrong_record_count);
  EXPECT_EQ(verify_with(batch_layout::record_count + 3, 4), BatchError::wrong_record_count);
  EXPECT_EQ(verify_with(batch_layout::record_count, 0x80), BatchError::wrong_record_count);
  EXPECT_EQ(verify_with(batch_layout::records, 0x28), BatchError::bad_record);
  EXPECT_EQ(verify_with(batch_layout::attributes + 1, 1), BatchError::bad_compression);
  EXPECT_EQ(verify_with(batch_layout::attributes + 1, 7), BatchError::unknown_compression);
}

TEST(Compression, RefusesOutputBeyondTheLimitAndInputCutShort) {
  const std::string plain(200'000, 'x');
  for (const Compression codec :
       {Compression::gzip, Compression::snappy, Compression::lz4, Compression::zstd}) {
    SCOPED_TRACE(compression_name(codec));
    const std::string packed = compress(codec, plain);
    std::string out;
    EXPECT_EQ(decompress(codec, packed, out, plain.size()), BatchError::none);
    EXPECT_EQ(out, plain);
    EXPECT_EQ(decompress(codec, packed, out, plain.size() - 1), BatchError::too_large);
    EXPECT_EQ(decompress(codec, packed.substr(0, packed.size() - 1), out), BatchError::bad_compression);
  }
}

TEST(Compression, ReadsSnappyWithoutFraming) {
  std::string out;
  EXPECT_EQ(decompress(Compression::snappy, from_hex("0308616263"), out), BatchError::none);
  EXPECT_EQ(out, "abc");
}

TEST(Names, FollowKafka) {
  EXPECT_EQ(error_name(ErrorCode::not_enough_replicas_after_append), "NOT_ENOUGH_REPLICAS_AFTER_APPEND");
  EXPECT_EQ(error_by_name("INELIGIBLE_REPLICA"), ErrorCode::ineligible_replica);
  EXPECT_TRUE(is_retriable(ErrorCode::not_enough_replicas));
  EXPECT_FALSE(invalidates_metadata(ErrorCode::not_enough_replicas));
  EXPECT_TRUE(invalidates_metadata(ErrorCode::fenced_leader_epoch));
  EXPECT_FALSE(is_retriable(ErrorCode::offset_out_of_range));
  EXPECT_EQ(api_by_name("AlterPartition"), ApiKey::alter_partition);
  EXPECT_EQ(api_by_name("alter_partition"), std::nullopt);
}

}  // namespace
}  // namespace ksim
