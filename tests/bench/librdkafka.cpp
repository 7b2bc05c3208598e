#include <librdkafka/rdkafka.h>
#include <librdkafka/rdkafka_mock.h>

#include <array>
#include <string>

#include "sim/kernel/assert.hpp"
#include "tests/bench/workload.hpp"

namespace ksim::bench {
namespace {

constexpr std::int64_t records = 3'000'000;

rd_kafka_t* make_producer(std::int64_t& acknowledged) {
  std::array<char, 256> error{};
  rd_kafka_conf_t* config = rd_kafka_conf_new();
  for (const auto& [key, value] : {std::pair{"test.mock.num.brokers", "3"}, std::pair{"acks", "all"},
                                   std::pair{"linger.ms", "5"}, std::pair{"log_level", "3"}}) {
    KSIM_ASSERT(rd_kafka_conf_set(config, key, value, error.data(), error.size()) == RD_KAFKA_CONF_OK);
  }
  rd_kafka_conf_set_opaque(config, &acknowledged);
  rd_kafka_conf_set_dr_msg_cb(config, [](rd_kafka_t*, const rd_kafka_message_t* message, void* count) {
    if (message->err == RD_KAFKA_RESP_ERR_NO_ERROR) ++*static_cast<std::int64_t*>(count);
  });
  return rd_kafka_new(RD_KAFKA_PRODUCER, config, error.data(), error.size());
}

// The producer and its mock cluster, on loopback. The mock does not replicate, and nobody consumes.
void batched(benchmark::State& state) {
  std::int64_t acknowledged = 0;
  rd_kafka_t* producer = make_producer(acknowledged);
  rd_kafka_mock_topic_create(rd_kafka_handle_mock_cluster(producer), "orders", 1, 3);
  rd_kafka_topic_t* topic = rd_kafka_topic_new(producer, "orders", nullptr);
  std::string value(100, '.');
  for ([[maybe_unused]] auto iteration : state) {
    for (std::int64_t sent = 0; sent < records; ++sent) {
      while (rd_kafka_produce(topic, 0, RD_KAFKA_MSG_F_COPY, value.data(), value.size(), nullptr, 0,
                              nullptr) != 0) {
        rd_kafka_poll(producer, 1);
      }
      if (sent % 1024 == 0) rd_kafka_poll(producer, 0);
    }
    rd_kafka_flush(producer, 60'000);
  }
  rd_kafka_topic_destroy(topic);
  rd_kafka_destroy(producer);
  KSIM_ASSERT(acknowledged == records * state.iterations());
  report_cost(state, "record", records);
}
BENCHMARK(batched)->Name("librdkafka/batched")->MeasureProcessCPUTime();

}  // namespace
}  // namespace ksim::bench
