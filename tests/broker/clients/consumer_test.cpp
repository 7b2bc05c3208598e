#include "broker/clients/consumer.hpp"

#include <gmock/gmock.h>

#include "broker/rpc/fetch_session_client.hpp"
#include "tests/broker/clients/scripted_cluster.hpp"

namespace ksim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;
using testing::UnorderedElementsAre;

struct ConsumerTest : testing::Test, ScriptedCluster {
  ConsumerTest() { config.auto_offset_reset = OffsetReset::earliest; }

  void run_consumer(const std::function<void()>& body) {
    consumer = &client.make<Consumer>(client, network, config, std::vector{host(2)},
                                      std::vector<std::string>{"orders"});
    run(body);
  }
  std::vector<std::string> poll_once(sim::Duration timeout = 3s) const {
    std::vector<std::string> values;
    for (const ConsumedBatch& batch : consumer->poll(timeout)) {
      RecordReader records{BatchView(batch.bytes)};
      for (const RecordView& record : records) {
        if (record.offset >= batch.first && record.offset < batch.end) values.emplace_back(*record.value);
      }
    }
    return values;
  }
  /// Until there has been nothing for a while.
  std::vector<std::string> poll_all() const {
    std::vector<std::string> all;
    for (auto values = poll_once(); !values.empty(); values = poll_once()) {
      all.insert(all.end(), values.begin(), values.end());
    }
    return all;
  }
  void replace_second_batch_under_a_new_leader() {
    partitions[0].batches.pop_back();
    elect(0, 3);
    append(0, {"x", "y", "z"});
  }

  ConsumerConfig config;
  Consumer* consumer = nullptr;
  const std::vector<PositionReset>& resets = record<PositionReset>();
};

TEST_F(ConsumerTest, ReadsEveryPartitionFromItsLeader) {
  partitions.resize(3);
  elect(1, 3);
  for (int index = 0; index < 3; ++index) append(index, {std::to_string(index)});
  run_consumer([&] {
    EXPECT_EQ(consumer->position("orders", 1), std::nullopt);
    EXPECT_THAT(poll_all(), UnorderedElementsAre("0", "1", "2"));
    EXPECT_EQ(consumer->position("orders", 1), Offset(1));
  });
}

TEST_F(ConsumerTest, StartsAtTheEndByDefault) {
  config = {};
  append(0, {"old"});
  run_consumer([&] {
    EXPECT_THAT(poll_all(), IsEmpty());
    append(0, {"new"});
    EXPECT_THAT(poll_all(), ElementsAre("new"));
  });
}

TEST_F(ConsumerTest, GivesPartsOfBatches) {
  config.max_poll_records = 3;
  append(0, numbers(5));
  append(0, {"5", "6"});
  partitions[0].start = Offset(1);
  run_consumer([&] {
    EXPECT_THAT(poll_once(), ElementsAre("1", "2", "3"));
    EXPECT_EQ(consumer->position("orders", 0), Offset(4));
    EXPECT_THAT(poll_once(), ElementsAre("4", "5", "6"));
  });
  EXPECT_THAT(arrivals(ApiKey::fetch), SizeIs(1));
}

TEST_F(ConsumerTest, NamesOnlyChangedPartitionsInLaterFetches) {
  partitions.resize(50);
  run_consumer([&] {
    poll_once(1200ms);
    append(7, {"v"});
    poll_once();
    poll_once(700ms);
    consumer->close();
  });
  std::vector<std::size_t> named;
  std::vector<std::int32_t> epochs;
  for (const FetchRequest& request : requests<FetchRequest>()) {
    named.push_back(request.topics.empty() ? 0 : request.topics[0].partitions.size());
    epochs.push_back(request.session_epoch);
  }
  EXPECT_THAT(named, ElementsAre(50, 0, 0, 1, 0, 0));
  EXPECT_THAT(epochs, ElementsAre(0, 1, 2, 3, 4, -1));
}

TEST_F(ConsumerTest, FetchesOnlyWhilePolled) {
  run_consumer([&] {
    poll_once(100ms);
    client.sleep(10s);
  });
  EXPECT_THAT(arrivals(ApiKey::fetch), SizeIs(1));
}

TEST_F(ConsumerTest, WakeupEndsAPoll) {
  sim::Timer timer(client, [&] { consumer->wakeup(); });
  timer.arm_after(7s);
  run_consumer([&] { EXPECT_THAT(consumer->poll(), IsEmpty()); });
  EXPECT_EQ(millis(), 7000);
}

TEST_F(ConsumerTest, CarriesOnAfterARestartAndAfterAFailover) {
  append(0, {"a"});
  run_consumer([&] {
    EXPECT_THAT(poll_all(), ElementsAre("a"));
    kill(1);
    start(1);
    append(0, {"b"});
    EXPECT_THAT(poll_all(), ElementsAre("b"));
    kill(1);
    elect(0, 3);
    append(0, {"c"});
    EXPECT_THAT(poll_all(), ElementsAre("c"));
  });
  EXPECT_THAT(resets, SizeIs(1));
  EXPECT_THAT(arrivals(ApiKey::offset_for_leader_epoch), SizeIs(1));
}

TEST_F(ConsumerTest, WaitsQuietlyWhileThereIsNoLeader) {
  run_consumer([&] {
    poll_once(1s);
    elect(0, -1);
    poll_once(1min);
    EXPECT_LT(arrivals(ApiKey::fetch).size(), 200U);
    elect(0, 2);
    append(0, {"v"});
    EXPECT_THAT(poll_once(), ElementsAre("v"));
  });
}

TEST_F(ConsumerTest, RewindsToWhereTheLogDiverged) {
  append(0, {"a"});
  append(0, {"b", "c"});
  run_consumer([&] {
    EXPECT_THAT(poll_all(), ElementsAre("a", "b", "c"));
    replace_second_batch_under_a_new_leader();
    EXPECT_THAT(poll_all(), ElementsAre("x", "y", "z"));
  });
  ASSERT_THAT(resets, SizeIs(2));
  EXPECT_EQ(resets[1].reason, PositionReason::truncation_detected);
  EXPECT_EQ(resets[1].from, Offset(3));
  EXPECT_EQ(resets[1].to, Offset(1));
}

TEST_F(ConsumerTest, ResetsWhenItsRecordsHaveBeenDeleted) {
  append(0, {"a"});
  run_consumer([&] {
    poll_all();
    append(0, {"deleted", "kept"});
    partitions[0].start = Offset(2);
    EXPECT_THAT(poll_all(), ElementsAre("kept"));
  });
  ASSERT_THAT(resets, SizeIs(2));
  EXPECT_EQ(resets[1].reason, PositionReason::out_of_range);
}

TEST_F(ConsumerTest, IsStuckWithoutAResetPolicy) {
  config.auto_offset_reset = OffsetReset::none;
  append(0, {"a"});
  run_consumer([&] {
    EXPECT_THAT(poll_all(), IsEmpty());
    ASSERT_THAT(consumer->failures(), SizeIs(1));
    EXPECT_EQ(consumer->failures()[0].reason, StuckReason::no_offset);
  });
}

TEST_F(ConsumerTest, StopsAtABatchWithABadChecksum) {
  for (const char* value : {"good", "damaged", "unreachable"}) append(0, {value});
  sim::MutableBytes damaged = sim::MutableBytes::copy_of(partitions[0].batches[1].span());
  damaged.span()[damaged.size() - 2] ^= 1;
  partitions[0].batches[1] = damaged.freeze();
  run_consumer([&] {
    EXPECT_THAT(poll_all(), ElementsAre("good"));
    ASSERT_THAT(consumer->failures(), SizeIs(1));
    EXPECT_EQ(consumer->failures()[0].reason, StuckReason::corrupt_record);
    EXPECT_EQ(consumer->failures()[0].position, Offset(1));
  });
}

// Whatever is lost on the way, the broker's copy of the session equals what the fetcher wants.
TEST(FetchSessionClient, KeepsTheBrokersCopyExact) {
  const Uuid topic{1, 1};
  sim::Random random(1, "test");
  FetchSessionClient session;
  std::map<std::int32_t, Offset> wanted;
  std::map<std::int32_t, Offset> at_broker;
  int incremental = 0;
  for (int round = 0; round < 2000; ++round) {
    for (auto changes = random.below(4); changes > 0; --changes) {
      const auto index = static_cast<std::int32_t>(random.below(6));
      if (random.one_in(3)) {
        wanted.erase(index);
        session.remove({topic, index});
      } else {
        wanted[index] = Offset(random.between(0, 2));
        session.set(topic, {.partition = index, .fetch_offset = wanted[index]});
      }
    }
    FetchRequest request;
    session.build(request);
    if (random.one_in(10)) {
      session.fail();
      continue;
    }
    if (request.session_epoch == 0) at_broker.clear();
    incremental += request.session_epoch > 0 ? 1 : 0;
    FetchResponse response{.session_id = 9, .responses = {{.topic_id = topic}}};
    for (const auto& forgotten : request.forgotten_topics_data) {
      for (const std::int32_t index : forgotten.partitions) ASSERT_EQ(at_broker.erase(index), 1U);
    }
    for (const auto& entry : request.topics) {
      for (const FetchRequest::Partition& asked : entry.partitions) {
        ASSERT_NE(std::exchange(at_broker[asked.partition], asked.fetch_offset), asked.fetch_offset);
        response.responses[0].partitions.push_back({asked.partition});
      }
    }
    ASSERT_EQ(at_broker, wanted);
    ASSERT_TRUE(session.accept(response));
  }
  EXPECT_GT(incremental, 1500);
}

}  // namespace
}  // namespace ksim
