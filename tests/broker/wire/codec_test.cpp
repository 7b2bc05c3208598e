#include "broker/wire/codec.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <utility>

#include "broker/protocol/messages/all.hpp"
#include "broker/wire/round_trip.hpp"
#include "tests/broker/protocol/hex.hpp"
#include "tests/broker/wire/sample.hpp"

namespace ksim::wire {
namespace {

// One message type behind plain functions, so that each test is compiled once rather than for every type.
struct Codec {
  std::string name;
  Versions versions;
  std::string (*full_frame)(ApiVersion);
  std::string (*sparse_frame)(ApiVersion, std::uint64_t seed);
  std::optional<std::string> (*recode)(std::string_view frame, ApiVersion);
};

template <class M>
Codec codec_of(std::string name) {
  return {std::move(name), M::versions,
          [](ApiVersion version) { return encode_frame(full_sample<M>(version), version, 7, "shop"); },
          [](ApiVersion version, std::uint64_t seed) {
            return encode_frame(sparse_sample<M>(version, seed), version, 7, "shop");
          },
          [](std::string_view bytes, ApiVersion version) -> std::optional<std::string> {
            const auto frame = decode_frame<M>(bytes, version);
            if (!frame) return std::nullopt;
            return encode_frame(frame->message, version, frame->correlation_id,
                                frame->client_id.value_or(""));
          }};
}

void for_each_version(const auto& test) {
#define KSIM_CODEC(M) codec_of<M>(#M),
  for (const Codec& codec : {KSIM_FOR_EACH_MESSAGE(KSIM_CODEC)}) {
    for (ApiVersion version = codec.versions.oldest; version <= codec.versions.newest; ++version) {
      SCOPED_TRACE(codec.name + " v" + std::to_string(version));
      test(codec, version);
    }
  }
}

std::string with_length(std::string frame) {
  store_big_endian(frame.data(), static_cast<int32_t>(frame.size() - 4));
  return frame;
}

TEST(Codec, WritesTheBytesThatKafkaWrites) {
  std::map<std::pair<std::string, int>, std::string> kafka;
  std::ifstream file(KSIM_SOURCE_DIR "/tests/broker/wire/kafka_frames.txt");
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    std::pair<std::string, int> key;
    if (words >> key.first >> key.second) words >> kafka[key];
  }
  for_each_version([&](const Codec& codec, ApiVersion version) {
    EXPECT_EQ(to_hex(codec.full_frame(version)), (kafka[{codec.name, version}]));
  });
}

TEST(Codec, ReadsWhatItWrote) {
  for_each_version([](const Codec& codec, ApiVersion version) {
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
      const std::string frame = codec.sparse_frame(version, seed);
      ASSERT_EQ(codec.recode(frame, version), frame) << "seed " << seed;
    }
  });
}

TEST(Codec, RefusesEveryPrefixAndAnySuffix) {
  for_each_version([](const Codec& codec, ApiVersion version) {
    const std::string frame = codec.full_frame(version);
    ASSERT_EQ(codec.recode(frame, version), frame);
    for (size_t size = 4; size < frame.size(); ++size) {
      ASSERT_EQ(codec.recode(with_length(frame.substr(0, size)), version), std::nullopt) << size << " bytes";
    }
    EXPECT_EQ(codec.recode(with_length(frame + '\0'), version), std::nullopt);
  });
}

TEST(Codec, WhatItMakesOfDamagedBytesIsAValidMessage) {
  for_each_version([](const Codec& codec, ApiVersion version) {
    if (version != codec.versions.oldest && version != codec.versions.newest) return;
    const std::string frame = codec.full_frame(version);
    for (size_t at = 0; at < frame.size(); ++at) {
      for (const char byte : {'\x00', '\x7f', '\xff'}) {
        std::string damaged = frame;
        damaged[at] = byte;
        const std::optional<std::string> recoded = codec.recode(damaged, version);
        ASSERT_TRUE(!recoded || codec.recode(*recoded, version) == recoded) << "byte " << at;
      }
    }
  });
}

TEST(Codec, SkipsUnknownTags) {
  const auto reply =
      decode<BrokerRegistrationResponse>(from_hex("000000000000000000000000002a"
                                                  "016302abcd"));
  ASSERT_TRUE(reply);
  EXPECT_EQ(reply->broker_epoch, BrokerEpoch{42});
}

TEST(Codec, TellsNullFromEmptyOnlyWhereTheVersionDoes) {
  MetadataRequest every_topic;
  MetadataRequest no_topic;
  no_topic.topics.emplace();
  EXPECT_EQ(to_hex(encode(every_topic, 1)), "ffffffff");
  EXPECT_EQ(to_hex(encode(no_topic, 1)), "00000000");
  EXPECT_EQ(to_hex(encode(every_topic, 0)), "00000000");
  EXPECT_FALSE(decode<MetadataRequest>(from_hex("ffffffff"), 0));
  EXPECT_FALSE(round_trip(every_topic).topics);
  EXPECT_TRUE(round_trip(no_topic).topics);
}

TEST(Codec, RefusesVersionsThatKafkaDropped) {
  const std::string bytes = encode(ProduceRequest{}, 3);
  EXPECT_TRUE(decode<ProduceRequest>(bytes, 3));
  EXPECT_FALSE(decode<ProduceRequest>(bytes, 2));
}

TEST(WireSize, IsTheSizeOfTheFrame) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    const auto request = sparse_sample<FetchRequest>(18, seed);
    const auto reply = sparse_sample<FetchResponse>(18, seed);
    ASSERT_EQ(wire_size(request, "audit"), encode_frame(request, 18, 0, "audit").size());
    ASSERT_EQ(wire_size(reply), encode_frame(reply, 18, 0).size());
  }
}

TEST(RoundTrip, KeepsOnlyWhatTheNewestVersionCarries) {
  ProduceRequest request;
  ProduceRequest::Topic& topic = request.topic_data.emplace_back();
  topic.name = "orders";
  topic.topic_id = {1, 2};
  topic.partition_data.push_back({5, {sim::Bytes::copy_of("ab"), sim::Bytes::copy_of("cd")}});

  const ProduceRequest::Topic received = round_trip(request).topic_data.at(0);
  EXPECT_EQ(received.name, "");
  EXPECT_EQ(received.topic_id, (Uuid{1, 2}));
  EXPECT_EQ(received.partition_data.at(0).index, 5);
  EXPECT_EQ(received.partition_data.at(0).records.at(0).text(), "abcd");
}

}  // namespace
}  // namespace ksim::wire
