// Appends, flushes, truncates and crashes at random, and compares the log with a list of batches.

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "tests/broker/log/test_broker.hpp"

namespace ksim {
namespace {

using namespace std::chrono_literals;

// Proof that the rare paths ran.
struct Coverage {
  int lost_batches = 0;
  int torn_recoveries = 0;
  int interrupted_steps = 0;
};

class CrashTrial : public TestBroker {
 public:
  CrashTrial(std::uint64_t seed, Coverage& coverage) : TestBroker(seed), coverage_(coverage) {
    config.segment_bytes = static_cast<std::int32_t>(random_.between(8'000, 60'000));
    config.index_interval_bytes = static_cast<std::int32_t>(random_.between(0, 5'000));
    if (random_.one_in(3)) config.flush_messages = random_.between(1, 20);
    if (random_.one_in(2)) disk.configure({.writeback = 3s});
    broker_config.log_initial_task_delay = 1s;
    broker_config.log_flush_offset_checkpoint_interval = 2s;
    simulation.events().subscribe<LogOpened>([this](const sim::Stamp&, const LogOpened& event) {
      if (event.discarded_bytes > 0) ++coverage_.torn_recoveries;
    });
    start();
  }

  void step() {
    const std::uint64_t choice = random_.below(100);
    if (choice < 60) return append_batch();
    if (choice < 68) return flush();
    if (choice < 74) return truncate();
    if (choice < 82) return simulation.run_for(random_.between(0ms, random_.one_in(2) ? 5ms : 3000ms));
    if (choice < 85) return begin_epoch();
    if (choice < 88) {
      kill();
    } else if (choice < 91) {
      stop();
      mark_all_synced();
    } else {
      if (choice < 95) begin_and_abandon_a_step();
      crash();
    }
    restart();
  }

 private:
  struct Expected {
    sim::Bytes bytes;
    bool must_survive_power_loss = false;
    bool may_be_missing = false;
  };

  sim::Bytes next_batch() {
    std::vector<std::string> values(1 + random_.below(4));
    for (std::string& value : values)
      value = std::to_string(random_.next()) + std::string(random_.below(1500), '.');
    return batch(values);
  }

  Expected& expect(const sim::Bytes& produced) {
    auto bytes = sim::MutableBytes::copy_of(produced.span());
    MutableBatch(bytes).set_base_offset(log->end_offset());
    MutableBatch(bytes).set_leader_epoch(LeaderEpoch{epoch_});
    return model_[log->end_offset()] = {bytes.freeze()};
  }

  void append_batch() {
    const sim::Bytes produced = next_batch();
    const sim::Bytes stamped = expect(produced).bytes;
    const bool as_leader = random_.one_in(2);
    locked([&] {
      const LeaderEpoch epoch{epoch_};
      const auto result =
          as_leader ? log->append_as_leader({produced}, epoch) : log->append_as_follower({stamped}, epoch);
      ASSERT_EQ(result.last_offset, BatchView(stamped).last_offset());
    });
    if (config.flush_messages == 1) mark_all_synced();
  }

  void begin_epoch() { ++epoch_; }

  void flush() {
    locked([&] { log->flush(); });
    mark_all_synced();
  }

  // The start of some batch.
  Offset some_offset() {
    if (model_.empty()) return log->end_offset();
    const std::uint64_t back = 1 + random_.below(std::min<std::size_t>(model_.size(), 12));
    return std::prev(model_.end(), static_cast<std::ptrdiff_t>(back))->first;
  }

  void truncate() {
    const Offset offset = some_offset();
    locked([&] { manager->truncate_to(*log, offset); });
    model_.erase(model_.lower_bound(offset), model_.end());
    compare();
  }

  // Leaves a fiber somewhere inside a call, most likely in an fsync.
  void begin_and_abandon_a_step() {
    const std::uint64_t choice = random_.below(3);
    const Offset offset = some_offset();
    const sim::Bytes produced = next_batch();
    ++epoch_;
    if (choice == 0) expect(produced);
    if (choice == 1) {
      for (auto cut = model_.lower_bound(offset); cut != model_.end(); ++cut)
        cut->second.may_be_missing = true;
    }
    truncation_abandoned_ = choice == 1;
    finished_ = false;
    host.process()->spawn([=, this] {
      if (choice == 2) {
        manager->shutdown(BrokerEpoch{1});
      } else {
        const std::lock_guard lock(log->mutex());
        if (choice == 0) log->append_as_leader({produced}, LeaderEpoch{epoch_});
        if (choice == 1) manager->truncate_to(*log, offset);
      }
      finished_ = true;
    });
    simulation.run_for(random_.between(0ms, choice == 2 ? 25ms : 8ms));
    if (!finished_) ++coverage_.interrupted_steps;
  }

  void crash() {
    lose_power(random_.one_in(4) ? sim::Keep::none : sim::Keep::random);
    for (auto& [offset, expected] : model_) expected.may_be_missing |= !expected.must_survive_power_loss;
  }

  void restart() {
    start();
    ASSERT_EQ(failure, "");
    // A crash inside a truncation leaves the recovery-point checkpoint ahead of the log, and Kafka
    // promises nothing until it has written the next one.
    if (std::exchange(truncation_abandoned_, false))
      simulation.run_for(broker_config.log_initial_task_delay + 10ms);
    compare();
  }

  void mark_all_synced() {
    for (auto& [offset, expected] : model_) expected.must_survive_power_loss = true;
  }

  // Whatever is served was written exactly so, and nothing is missing without an excuse.
  void compare() {
    std::map<Offset, Expected> found;
    for (const sim::Bytes& bytes : stored_batches()) {
      const BatchView view(bytes);
      const auto expected = model_.find(view.base_offset());
      if (expected != model_.end() && expected->second.bytes == bytes) {
        found[view.base_offset()] = {bytes, expected->second.must_survive_power_loss};
        model_.erase(expected);
      } else {
        ASSERT_NE(std::ranges::find(once_lost_, bytes), once_lost_.end())
            << "at " << view.base_offset().value;
        found[view.base_offset()] = {bytes};
      }

      const ReadResult by_index = log->read(view.last_offset(), 1, ReadLimit::log_end, true);
      ASSERT_TRUE(by_index.records.size() == 1 && by_index.records[0] == bytes);
      const auto epoch_end = log->end_offset_for_epoch(view.leader_epoch());
      ASSERT_TRUE(epoch_end && epoch_end->epoch == view.leader_epoch() &&
                  epoch_end->end_offset >= view.next_offset());
    }
    for (const auto& [offset, missing] : model_) {
      ASSERT_TRUE(missing.may_be_missing) << "lost offset " << offset.value;
      once_lost_.push_back(missing.bytes);
      ++coverage_.lost_batches;
    }
    model_ = std::move(found);
  }

  Coverage& coverage_;
  sim::Random random_ = simulation.random("trial");
  std::map<Offset, Expected> model_;
  // Recovery does not sync its deletions, so a second power loss can bring these back.
  std::vector<sim::Bytes> once_lost_;
  int epoch_ = 0;
  bool finished_ = false;
  bool truncation_abandoned_ = false;
};

TEST(LogRecovery, NeverLosesASyncedBatchAndNeverServesACorruptOne) {
  Coverage coverage;
  for (std::uint64_t seed = 1; seed <= 100; ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    CrashTrial trial(seed, coverage);
    for (int step = 0; step < 150; ++step) ASSERT_NO_FATAL_FAILURE(trial.step()) << "step " << step;
  }
  EXPECT_GT(coverage.lost_batches, 100);
  EXPECT_GT(coverage.torn_recoveries, 20);
  EXPECT_GT(coverage.interrupted_steps, 20);
}

}  // namespace
}  // namespace ksim
