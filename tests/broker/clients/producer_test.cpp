#include "broker/clients/producer.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "broker/clients/producer/partitioner.hpp"
#include "tests/broker/clients/scripted_cluster.hpp"

namespace ksim {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::Ge;
using testing::Le;
using testing::SizeIs;

auto between(std::int64_t low, std::int64_t high) { return AllOf(Ge(low), Le(high)); }

struct ProducerRig : ScriptedCluster {
  using ScriptedCluster::ScriptedCluster;

  /// Runs the body once the producer has its id, its metadata and a connection to partition 0's leader.
  void run_warm(const std::function<void()>& body) {
    run_cold([&] {
      producer->wait(producer->send_tracked(orders, {.value = "warm", .partition = 0}));
      client.sleep_until(sim::Time(1s));
      body();
    });
  }
  void run_cold(const std::function<void()>& body) {
    producer = &client.make<Producer>(client, network, config, std::vector{host(2)});
    orders = producer->topic("orders");
    run(body);
  }
  SendResult send(std::string_view value) {
    return producer->wait(producer->send_tracked(orders, {.value = value}));
  }
  std::vector<int> batch_sizes(int partition = 0) const {
    std::vector<int> sizes;
    for (const sim::Bytes& batch : partitions[partition].batches)
      sizes.push_back(BatchView(batch).record_count());
    return sizes;
  }
  void lose_next_reply() {
    scripts[ApiKey::produce] = [this, lost = false](BrokerId broker, const sim::Message& request,
                                                    Responder& responder) mutable {
      if (std::exchange(lost, true)) return false;
      store(broker, body_of<ProduceRequest>(request));
      responder.close_connection();
      return true;
    };
  }

  ProducerConfig config;
  Producer* producer = nullptr;
  Producer::Topic orders;
  const std::string hundred_bytes = std::string(100, 'x');
};

struct ProducerTest : testing::Test, ProducerRig {};

// The values are those of Kafka 4.4.0's Utils.murmur2 and BuiltInPartitioner.partitionForKey.
TEST(Partitioning, HashesAsJavaDoes) {
  const std::map<std::string, std::int32_t> hashes = {
      {"", 275646681},           {"a", -1563381124},    {"ab", 316155434},
      {"abc", 479470107},        {"abcd", -1323649548}, {"key-17", 956945460},
      {"key-12345", -952703915}, {"éÿ€", -1405397808},  {"a longer key of several words", 1838901734}};
  for (const auto& [key, hash] : hashes) EXPECT_EQ(static_cast<std::int32_t>(murmur2(key)), hash) << key;
  std::vector<int> counts(6);
  for (const std::string& number : numbers(1000)) ++counts[partition_for_key("key-" + number, 6)];
  EXPECT_THAT(counts, ElementsAre(170, 169, 179, 154, 167, 161));
}

TEST(Partitioning, FavoursShortQueues) {
  sim::Random random(1, "test");
  const std::vector<PartitionLoad> loads = {{0, 0}, {1, 3}, {2, 1}};
  std::vector<int> counts(3);
  for (int draw = 0; draw < 8000; ++draw) ++counts[draw_partition(loads, random)];
  EXPECT_THAT(counts, ElementsAre(between(3800, 4200), between(850, 1150), between(2800, 3200)));
}

TEST_F(ProducerTest, FindsTheLeaderFromAnyBrokerAndSendsTheUsersBytes) {
  const std::vector<RecordHeader> headers = {{"trace", "7"}};
  run_cold([&] {
    const SendResult result = producer->wait(producer->send_tracked(orders, {"key", "value", -1, headers}));
    EXPECT_EQ(result.outcome, SendOutcome::acked);
    EXPECT_EQ(result.offset, Offset(0));
  });
  EXPECT_EQ(arrivals(ApiKey::api_versions).at(0)->broker, BrokerId(2));
  const BatchView batch(partitions[0].batches.at(0));
  EXPECT_EQ(batch.producer_id(), ProducerId(42));
  RecordReader reader(batch);
  RecordView record;
  ASSERT_TRUE(reader.next(record));
  EXPECT_EQ(record.key, "key");
  EXPECT_EQ(record.value, "value");
  EXPECT_EQ(record.headers(), headers);
}

TEST_F(ProducerTest, LingersUnlessTheBatchFillsOrIsFlushed) {
  config.linger = 100ms;
  run_warm([&] {
    send("lingers");
    EXPECT_EQ(millis(), 1102);
    const Delivery first = producer->send_tracked(orders, {.value = hundred_bytes});
    for (int count = 1; count < 150; ++count) producer->send(orders, {.value = hundred_bytes});
    producer->wait(first);
    EXPECT_EQ(millis(), 1104);
    EXPECT_EQ(producer->unfinished(), 2);
    producer->flush();
    EXPECT_EQ(millis(), 1106);
  });
  EXPECT_THAT(batch_sizes(), ElementsAre(1, 1, 148, 2));
}

TEST_F(ProducerTest, PlacesRecordsByKeyOrAsTold) {
  partitions.resize(6);
  run_cold([&] {
    EXPECT_EQ(producer->wait(producer->send_tracked(orders, {"key-0", "v"})).partition, 1);
    EXPECT_EQ(producer->wait(producer->send_tracked(orders, {"key-0", "v", 5})).partition, 5);
  });
}

TEST_F(ProducerTest, RoundRobinSkipsPartitionsWithoutALeader) {
  partitions.resize(3);
  elect(1, -1);
  config.partitioner_class = Partitioner::round_robin;
  run_cold([&] {
    for (const std::string& value : numbers(4)) producer->send(orders, {"same key", value});
    producer->flush();
  });
  EXPECT_THAT(partitions[0].values(), ElementsAre("0", "2"));
  EXPECT_THAT(partitions[2].values(), ElementsAre("1", "3"));
}

TEST_F(ProducerTest, SticksToAPartitionForABatchSizeOfBytes) {
  partitions.resize(4);
  config.batch_size = 1700;  // Ten batches of 170 bytes.
  std::vector<int> chosen(200);
  run_cold([&] { std::ranges::generate(chosen, [&] { return send(hundred_bytes).partition; }); });
  for (std::size_t index = 0; index < chosen.size(); ++index)
    EXPECT_EQ(chosen[index], chosen[index / 10 * 10]);
  EXPECT_THAT(std::set(chosen.begin(), chosen.end()), SizeIs(4));
}

TEST_F(ProducerTest, KeepsRequestsWithinTheirMaximumSize) {
  partitions.resize(5);
  config.max_request_size = 400;
  run_warm([&] {
    for (int index = 0; index < 5; ++index)
      producer->send(orders, {.value = hundred_bytes, .partition = index});
    producer->flush();
    const SendResult large = send(std::string(400, 'x'));
    EXPECT_EQ(large.outcome, SendOutcome::failed);
    EXPECT_EQ(large.error, ErrorCode::message_too_large);
  });
  std::vector<std::size_t> batches;
  for (const auto& request : requests<ProduceRequest>())
    batches.push_back(request.topic_data[0].partition_data.size());
  EXPECT_THAT(batches, ElementsAre(1, 2, 2, 1));
}

TEST(ProducerCompression, WritesEachCodec) {
  for (const Compression codec :
       {Compression::gzip, Compression::snappy, Compression::lz4, Compression::zstd}) {
    ProducerRig rig;
    rig.config.compression_type = codec;
    rig.run_cold([&] {
      for (int count = 0; count < 100; ++count) rig.producer->send(rig.orders, {.value = rig.hundred_bytes});
      rig.producer->close();
    });
    ASSERT_THAT(rig.partitions[0].batches, SizeIs(1));
    EXPECT_EQ(BatchView(rig.partitions[0].batches[0]).compression(), codec);
    EXPECT_LT(rig.partitions[0].batches[0].size(), 2000U);
    EXPECT_THAT(rig.partitions[0].values(), AllOf(SizeIs(100), Each(rig.hundred_bytes)));
  }
}

TEST_F(ProducerTest, SplitsABatchThatTheBrokerFindsTooLarge) {
  max_batch_bytes = 300;
  run_cold([&] {
    std::vector<Delivery> deliveries;
    for (const std::string& value : numbers(100))
      deliveries.push_back(producer->send_tracked(orders, {.value = value}));
    for (int index = 0; index < 100; ++index)
      EXPECT_EQ(producer->wait(deliveries[index]).offset, Offset(index));
    EXPECT_EQ(send(std::string(300, 'x')).error, ErrorCode::message_too_large);
    EXPECT_EQ(send("after the gap").offset, Offset(100));
  });
  EXPECT_EQ(BatchView(partitions[0].batches.back()).producer_epoch(), ProducerEpoch(1));
}

TEST_F(ProducerTest, RetriesWithGrowingBackoff) {
  refuse_produce(ErrorCode::not_enough_replicas, 6);
  run_cold([&] { EXPECT_EQ(send("v").outcome, SendOutcome::acked); });
  const auto attempts = arrivals(ApiKey::produce);
  std::vector<std::int64_t> pauses;
  for (std::size_t index = 1; index < attempts.size(); ++index) {
    pauses.push_back(sim::to_millis(attempts[index]->at - attempts[index - 1]->at - 2ms));
  }
  EXPECT_THAT(pauses, ElementsAre(between(80, 120), between(160, 240), between(320, 480), between(640, 960),
                                  between(800, 1000), between(800, 1000)));
}

TEST_F(ProducerTest, CallsARecordFailedOnlyIfNoAttemptCanHaveStoredIt) {
  config.enable_idempotence = false;
  config.retries = 1;
  run_warm([&] {
    refuse_produce(ErrorCode::not_enough_replicas, 2);
    EXPECT_EQ(send("refused").outcome, SendOutcome::failed);
    refuse_produce(ErrorCode::not_enough_replicas_after_append, 1);
    const Delivery delivery = producer->send_tracked(orders, {.value = "in doubt"});
    client.sleep(50ms);
    refuse_produce(ErrorCode::not_enough_replicas, 1);
    EXPECT_EQ(producer->wait(delivery).outcome, SendOutcome::unknown);
    EXPECT_EQ(producer->wait(delivery).error, ErrorCode::not_enough_replicas);
  });
}

TEST(ProducerIdempotence, DecidesWhetherALostReplyDuplicates) {
  for (const bool idempotent : {false, true}) {
    ProducerRig rig;
    rig.config.enable_idempotence = idempotent;
    rig.lose_next_reply();
    rig.run_cold([&] { EXPECT_EQ(rig.send("v").offset, Offset(idempotent ? 0 : 1)); });
    EXPECT_THAT(rig.partitions[0].values(), SizeIs(idempotent ? 1 : 2));
  }
}

TEST(ProducerIdempotence, DecidesWhetherARetryReorders) {
  for (const bool idempotent : {false, true}) {
    ProducerRig rig;
    rig.config.enable_idempotence = idempotent;
    rig.config.linger = 0s;
    rig.run_warm([&] {
      rig.refuse_produce(ErrorCode::not_enough_replicas, 1);
      for (const std::string& value : numbers(3)) {
        rig.producer->send(rig.orders, {.value = value});
        rig.client.sleep(100us);
      }
      rig.producer->flush();
    });
    EXPECT_THAT(rig.partitions[0].values(),
                idempotent ? ElementsAre("warm", "0", "1", "2") : ElementsAre("warm", "1", "2", "0"));
  }
}

TEST_F(ProducerTest, BumpsItsEpochWhenTheLogHasLostAcknowledgedRecords) {
  const auto& identities = record<ProducerIdentityChanged>();
  run_warm([&] {
    send("lost");
    partitions[0].batches.pop_back();
    EXPECT_EQ(send("next").offset, Offset(1));
  });
  ASSERT_THAT(identities, SizeIs(2));
  EXPECT_EQ(BatchView(partitions[0].batches[1]).producer_epoch(), ProducerEpoch(1));
  EXPECT_EQ(BatchView(partitions[0].batches[1]).base_sequence(), 0);
}

TEST_F(ProducerTest, GivesUpAtTheDeliveryTimeoutAndThenRecovers) {
  run_warm([&] {
    network.cut(host(1), client.host_id());
    const SendResult result = send("stored, unbeknown");
    EXPECT_EQ(millis(), 121'000);
    EXPECT_EQ(result.outcome, SendOutcome::unknown);
    EXPECT_EQ(result.error, ErrorCode::request_timed_out);
    EXPECT_EQ(send("never sent").outcome, SendOutcome::failed);
    network.heal_all();
    EXPECT_EQ(send("next").outcome, SendOutcome::acked);
  });
  EXPECT_THAT(partitions[0].values(), ElementsAre("warm", "stored, unbeknown", "next"));
  EXPECT_EQ(BatchView(partitions[0].batches[2]).producer_epoch(), ProducerEpoch(1));
}

TEST(ProducerTimeout, IsUsuallyBeatenByAReplyThatIsAMomentLate) {
  int answered = 0;
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    ProducerRig rig(seed);
    rig.config.enable_idempotence = false;
    rig.config.retries = 0;
    rig.run_warm([&] {
      rig.network.cut(rig.host(1), rig.client.host_id());
      const Delivery delivery = rig.producer->send_tracked(rig.orders, {.value = "late"});
      rig.client.sleep(30s + 10ms);
      rig.network.heal_all();
      answered += rig.producer->wait(delivery).outcome == SendOutcome::acked ? 1 : 0;
    });
  }
  EXPECT_THAT(answered, between(11, 19));
}

TEST_F(ProducerTest, Before25AGapFailsTheSendAndTakesANewId) {
  config.has.producer_epoch_bump = false;
  const auto& identities = record<ProducerIdentityChanged>();
  run_warm([&] {
    send("lost");
    partitions[0].batches.pop_back();
    EXPECT_EQ(send("refused").error, ErrorCode::out_of_order_sequence_number);
    EXPECT_EQ(send("next").offset, Offset(1));
  });
  ASSERT_THAT(identities, SizeIs(2));
  EXPECT_THAT(arrivals(ApiKey::init_producer_id), SizeIs(2));
  EXPECT_EQ(BatchView(partitions[0].batches[1]).producer_epoch(), ProducerEpoch(0));
  EXPECT_EQ(BatchView(partitions[0].batches[1]).base_sequence(), 0);
}

TEST_F(ProducerTest, Before25TheSequencesOfARefusedBatchAreUsedAgain) {
  config.has.producer_epoch_bump = false;
  run_warm([&] {
    refuse_produce(ErrorCode::invalid_record, 1);
    EXPECT_EQ(send("refused").outcome, SendOutcome::failed);
    EXPECT_EQ(send("next").outcome, SendOutcome::acked);
  });
  EXPECT_THAT(arrivals(ApiKey::init_producer_id), SizeIs(1));
  EXPECT_EQ(BatchView(partitions[0].batches[1]).base_sequence(), 1);
}

TEST_F(ProducerTest, Before21ABatchExpiresOnlyByWaitingInItsQueue) {
  config.has.delivery_timeout = config.has.growing_retry_backoff = false;
  config.enable_idempotence = false;
  config.retry_backoff = 10s;
  run_warm([&] {
    refuse_produce(ErrorCode::not_enough_replicas, 20);
    EXPECT_EQ(send("retried for 200 s").outcome, SendOutcome::acked);
    EXPECT_THAT(millis(), between(201'000, 201'100));
    kill(1);
    client.sleep_until(sim::Time(300s));
    EXPECT_EQ(send("never sent").error, ErrorCode::request_timed_out);
    EXPECT_EQ(millis(), 330'005);
  });
}

TEST_F(ProducerTest, Before09NothingTimesOut) {
  config.has.delivery_timeout = config.has.producer_timeouts = false;
  run_warm([&] {
    network.cut(host(1), client.host_id());
    const Delivery delivery = producer->send_tracked(orders, {.value = "patient"});
    client.sleep(9min);
    network.heal_all();
    EXPECT_EQ(producer->wait(delivery).outcome, SendOutcome::acked);
  });
  EXPECT_THAT(arrivals(ApiKey::produce), SizeIs(2));
}

TEST_F(ProducerTest, Before24RecordsWithoutAKeyTakeTurns) {
  partitions.resize(3);
  config.has.sticky_partitioner = config.has.uniform_sticky_partitioner = false;
  run_cold([&] {
    for (const std::string& value : numbers(9)) producer->send(orders, {.value = value});
    producer->flush();
  });
  for (const Partition& partition : partitions) EXPECT_THAT(partition.values(), SizeIs(3));
}

TEST_F(ProducerTest, Before33EachBatchGoesToAnotherPartition) {
  partitions.resize(3);
  config.has.uniform_sticky_partitioner = false;
  std::vector<int> chosen(30);
  run_cold([&] {
    std::ranges::generate(chosen, [&] {
      const Delivery first = producer->send_tracked(orders, {.value = "first"});
      const int partition = send("second").partition;
      EXPECT_EQ(producer->wait(first).partition, partition);
      return partition;
    });
  });
  EXPECT_EQ(std::ranges::adjacent_find(chosen), chosen.end());
}

TEST_F(ProducerTest, Before37ARefusedBatchWaitsForMetadataAndItsBackoff) {
  config.has.leader_hints = config.has.growing_retry_backoff = false;
  run_warm([&] {
    elect(0, 3);
    EXPECT_EQ(send("v").outcome, SendOutcome::acked);
    EXPECT_THAT(millis(), between(1100, 1120));
  });
}

TEST_F(ProducerTest, FollowsALeaderHintWithoutBackingOff) {
  run_warm([&] {
    elect(0, 3);
    scripts[ApiKey::metadata] = [](BrokerId, const sim::Message&, Responder&) { return true; };
    network.cut(client.host_id(), host(2));
    EXPECT_EQ(send("v").outcome, SendOutcome::acked);
    EXPECT_LT(millis(), 1020);
  });
}

TEST_F(ProducerTest, IgnoresMetadataFromAnOlderLeaderEpoch) {
  const MetadataResponse stale = metadata({.topics = {{{{}, "orders"}}}})->body;
  elect(0, 3);
  config.metadata_max_age = 1s;
  run_warm([&] {
    scripts[ApiKey::metadata] = [&](BrokerId, const sim::Message&, Responder& responder) {
      responder.reply(make_packet(stale));
      return true;
    };
    client.sleep(5s);
    send("v");
  });
  EXPECT_GE(arrivals(ApiKey::metadata).size(), 5U);
  for (const Arrival* arrival : arrivals(ApiKey::produce)) EXPECT_EQ(arrival->broker, BrokerId(3));
}

TEST_F(ProducerTest, FollowsATopicThatIsCreatedAgain) {
  elect(0, 1);
  const auto& finished = record<BatchFinished>();
  run_warm([&] {
    topic_id = {8, 8};
    partitions = {{.leader = BrokerId(3)}};
    EXPECT_EQ(send("v").offset, Offset(0));
  });
  EXPECT_EQ(finished.back().partition.topic, topic_id);
}

TEST_F(ProducerTest, BlocksForMetadataAtMostMaxBlock) {
  const auto& refused = record<SendRefused>();
  run_cold([&] {
    producer->send(producer->topic("missing"), {.value = "v"});
    EXPECT_EQ(millis(), 60'000);
  });
  ASSERT_THAT(refused, SizeIs(1));
  EXPECT_EQ(refused[0].error, ErrorCode::request_timed_out);
  EXPECT_THAT(arrivals(ApiKey::metadata).size(), between(60, 80));
}

TEST_F(ProducerTest, BlocksWhileTheBufferIsFull) {
  config.batch_size = 200;
  config.buffer_memory = 500;
  config.max_block = 2s;
  run_warm([&] {
    network.cut(client.host_id(), host(1));
    for (int count = 0; count < 2; ++count) producer->send(orders, {.value = hundred_bytes});
    EXPECT_EQ(millis(), 1000);
    EXPECT_EQ(send(hundred_bytes).outcome, SendOutcome::failed);
    EXPECT_EQ(millis(), 3000);
    network.heal_all();
    EXPECT_EQ(send(hundred_bytes).offset, Offset(3));
  });
}

TEST_F(ProducerTest, WithoutAcksAWriteIsAnAcknowledgement) {
  config.acks = 0;
  config.enable_idempotence = false;
  run_warm([&] {
    network.cut(client.host_id(), host(1));
    const SendResult result = send("into the void");
    EXPECT_EQ(result.outcome, SendOutcome::acked);
    EXPECT_FALSE(result.offset.valid());
  });
  EXPECT_THAT(partitions[0].values(), ElementsAre("warm"));
}

TEST_F(ProducerTest, AsksForAnIdUntilItGetsOne) {
  scripts[ApiKey::init_producer_id] = [&](BrokerId, const sim::Message&, Responder& responder) {
    if (millis() > 250) return false;
    responder.reply(
        make_packet(InitProducerIdResponse{.error_code = ErrorCode::coordinator_load_in_progress}));
    return true;
  };
  run_cold([&] { EXPECT_EQ(send("v").outcome, SendOutcome::acked); });
  EXPECT_THAT(arrivals(ApiKey::init_producer_id), SizeIs(4));
}

TEST_F(ProducerTest, ClosesIdleConnectionsAndForgetsIdleTopics) {
  config.connections_max_idle = 4min;
  run_warm([&] {
    client.sleep(30min);
    EXPECT_TRUE(requests<MetadataRequest>().back().topics->empty());
    EXPECT_EQ(send("v").offset, Offset(1));
  });
  // Each close asks for metadata: at 4 minutes over the other connection, at 8, 12, ... 28 over a new one.
  EXPECT_THAT(arrivals(ApiKey::api_versions), SizeIs(2 + 6));
}

TEST(ProducerBootstrap, ReturnsToItsAddressWhenEveryKnownBrokerIsGone) {
  for (const MetadataRecovery strategy : {MetadataRecovery::rebootstrap, MetadataRecovery::none}) {
    ProducerRig rig;
    rig.config.metadata_recovery_strategy = strategy;
    rig.config.metadata_max_age = 1s;
    rig.run_warm([&] {
      rig.kill(2);
      rig.client.sleep(5s);
      rig.kill(1);
      rig.kill(3);
      rig.start(2);
      rig.elect(0, 2);
      EXPECT_EQ(rig.send("v").outcome == SendOutcome::acked, strategy == MetadataRecovery::rebootstrap);
    });
  }
}

class CountingSource final : public RecordSource {
 public:
  CountingSource(sim::Time start, sim::Duration interval) : start_(start), interval_(interval) {}

  sim::Time due(std::int64_t ahead) const override { return start_ + interval_ * (taken_ + ahead); }
  const ProducerRecord& take() override {
    value_ = std::to_string(taken_++);
    record_.value = value_;
    return record_;
  }
  int taken() const { return taken_; }

 private:
  sim::Time start_;
  sim::Duration interval_;
  int taken_ = 0;
  std::string value_;
  ProducerRecord record_;
};

void send_steadily(ProducerRig& rig, CountingSource& source, sim::Time until) {
  sim::Timer stop(rig.client, [&] { rig.producer->stop_source(); });
  stop.arm_at(until);
  rig.producer->send_from(rig.orders, source);
  rig.producer->flush();
}

TEST(SteadyLoad, WritesTheSameLogsAsALoopOfSends) {
  for (const sim::Duration interval :
       {sim::Duration(7'001), sim::Duration(97'001), sim::Duration(1'900'001)}) {
    std::vector<std::vector<sim::Bytes>> logs[2];
    for (const bool lazy : {false, true}) {
      ProducerRig rig;
      rig.partitions.resize(3);
      rig.config.batch_size = 600;
      rig.run_warm([&] {
        CountingSource source(rig.client.now(), interval);
        const sim::Time end = source.due(1999);
        if (lazy) return send_steadily(rig, source, end);
        while (source.due(0) <= end) {
          rig.client.sleep_until(source.due(0));
          rig.producer->send(rig.orders, source.take());
        }
        rig.producer->flush();
      });
      for (const auto& partition : rig.partitions) logs[lazy ? 1 : 0].push_back(partition.batches);
    }
    EXPECT_TRUE(logs[0] == logs[1]) << interval.count();
  }
}

TEST_F(ProducerTest, MakesUpSteadySendsThatAFullBufferDelayed) {
  config.batch_size = 200;
  config.buffer_memory = 1000;
  CountingSource source(sim::Time(0s), 1ms);
  sim::Timer cut(simulation, [&] { network.cut(client.host_id(), host(1)); });
  sim::Timer heal(simulation, [&] { network.heal_all(); });
  cut.arm_after(100ms);
  heal.arm_after(600ms);
  run_cold([&] { send_steadily(*this, source, sim::Time(1999ms)); });
  EXPECT_EQ(partitions[0].values(), numbers(2000));
}

TEST(ProducerIdempotence, StoresEveryRecordOnceAndInOrderThroughRandomFaults) {
  for (std::uint64_t seed = 1; seed <= 30; ++seed) {
    ProducerRig rig(seed);
    rig.config.batch_size = 150;
    rig.config.max_in_flight_requests_per_connection = static_cast<std::int32_t>(1 + seed % 5);
    sim::Random random(seed, "faults");
    sim::Timer faults(rig.simulation, [&] {
      const auto broker = static_cast<int>(random.between(1, 3));
      switch (random.below(4)) {
        case 0: rig.elect(0, broker); break;
        case 1: rig.network.reset(rig.client.host_id(), rig.host(broker)); break;
        case 2: rig.lose_next_reply(); break;
        default: rig.refuse_produce(ErrorCode::not_enough_replicas, broker);
      }
      if (rig.millis() < 3000) faults.arm_after(random.between(1ms, 300ms));
    });
    faults.arm_after(0s);
    CountingSource source(sim::Time(0s), 5ms);
    rig.run_cold([&] { send_steadily(rig, source, sim::Time(3s)); });
    EXPECT_EQ(rig.partitions[0].values(), numbers(source.taken())) << "seed " << seed;
    EXPECT_GT(source.taken(), 500) << "seed " << seed;
  }
}

}  // namespace
}  // namespace ksim
