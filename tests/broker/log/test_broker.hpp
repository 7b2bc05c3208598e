#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "broker/log/log_manager.hpp"
#include "broker/protocol/records/batch_builder.hpp"

namespace ksim {

// A host with a disk, on which a LogManager with one partition, orders-0, can crash and start again.
class TestBroker {
 public:
  static constexpr PartitionId orders{{0x0123456789abcdef, 0xfedcba9876543210}, 0};

  explicit TestBroker(std::uint64_t seed = 1) : simulation(seed) {}
  ~TestBroker() { simulation.shut_down(); }

  void start() {
    sim::Process& process = host.start();
    manager = &process.make<LogManager>(process, disk, broker_config,
                                        [this](const sim::IoError& error) { failure = error.what(); });
    log = nullptr;
    run([&] {
      const auto shared = std::make_shared<const TopicConfig>(config);
      manager->load(
          [&](std::string_view topic, PartitionId) { return topic == "orders" ? shared : nullptr; });
      log = manager->get_or_create("orders", orders, shared).get();
    });
  }
  void kill() { host.process()->kill(); }
  void stop() {
    run([&] { manager->shutdown(BrokerEpoch{41}); });
    kill();
  }
  void lose_power(sim::Keep keep) {
    host.power_off();
    disk.power_loss(keep);
  }

  // Runs `body` in a fiber, and lets no more time pass than it needs. An IoError becomes `failure`.
  void run(const std::function<void()>& body) {
    host.process()->spawn([&] {
      try {
        body();
      } catch (const sim::IoError& error) {
        failure = error.what();
      }
      simulation.stop();
    });
    simulation.run_for(std::chrono::hours(1));
  }
  void locked(const std::function<void()>& body) {
    run([&] {
      const std::lock_guard lock(log->mutex());
      body();
    });
  }

  sim::Bytes batch(const std::vector<std::string>& values, ProducerStamp producer = {},
                   const BatchOptions& options = {}) const {
    BatchBuilder builder(options);
    for (const std::string& value : values) builder.append(host.wall_clock(), std::nullopt, value);
    return builder.build(producer);
  }
  AppendResult append(const sim::Bytes& bytes, int epoch = 0) {
    AppendResult result;
    locked([&] { result = log->append_as_leader({bytes}, LeaderEpoch{epoch}); });
    return result;
  }

  std::vector<sim::Bytes> stored_batches() const {
    std::vector<sim::Bytes> batches;
    for (Offset next = log->start_offset();;) {
      const ReadResult result = log->read(next, 1 << 20, ReadLimit::log_end, true);
      EXPECT_EQ(result.error, ErrorCode::none);
      if (result.records.empty()) return batches;
      batches.insert(batches.end(), result.records.begin(), result.records.end());
      next = BatchView(batches.back()).next_offset();
    }
  }

  sim::Simulation simulation;
  sim::Host& host = simulation.add_host("broker-1");
  sim::Disk disk{host, {.writeback = sim::forever}};
  BrokerConfig broker_config;
  TopicConfig config;
  LogManager* manager = nullptr;
  Log* log = nullptr;
  std::string failure;
};

}  // namespace ksim
