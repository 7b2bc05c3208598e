#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <algorithm>
#include <deque>
#include <mutex>
#include <stdexcept>
#include <string>
#include <vector>

#include "sim/kernel/bytes.hpp"
#include "sim/kernel/signal.hpp"
#include "sim/kernel/timer.hpp"

namespace ksim::sim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

struct Tick {
  int number;
};
KSIM_EVENT(Tick, number)

class Kernel : public testing::Test {
 protected:
  ~Kernel() override { simulation.shut_down(); }

  void note(const std::string& what) {
    notes.push_back(what + "@" + std::to_string(to_millis(simulation.now().time_since_epoch())));
  }

  std::vector<std::string> notes;
  Simulation simulation{1};
  Host& host = simulation.add_host("a");
  Process& process = host.start();
  Process& other = simulation.add_host("b").start();
};

RC_GTEST_PROP(Timers, FireByTimeThenByArmingOrder, ()) {
  Simulation simulation(1);
  Random random(*rc::gen::arbitrary<std::uint64_t>(), "test");
  struct Armed {
    Time at;
    int timer;
  };
  std::vector<Armed> model;
  std::deque<Timer> timers;
  int budget = 300;
  const auto disturb = [&] {
    const int timer = static_cast<int>(random.below(timers.size()));
    std::erase_if(model, [&](const Armed& armed) { return armed.timer == timer; });
    if (random.one_in(5)) return timers[timer].cancel();
    const std::uint64_t scale = random.below(50);
    const Duration delay(static_cast<std::int64_t>(random.below(4) << scale));
    timers[timer].arm_after(delay);
    model.push_back({simulation.now() + delay, timer});
  };
  for (int timer = 0; timer < 30; ++timer) {
    timers.emplace_back(simulation, [&, timer] {
      const auto first = std::ranges::min_element(model, {}, &Armed::at);
      RC_ASSERT(first->timer == timer);
      RC_ASSERT(first->at == simulation.now());
      model.erase(first);
      for (int i = 0; i < 2 && budget-- > 0; ++i) disturb();
    });
  }
  for (int i = 0; i < 40; ++i) disturb();
  simulation.run_for(1ms);
  disturb();
  simulation.run();
  RC_ASSERT(model.empty());
}

TEST_F(Kernel, FibersInterleaveInVirtualTime) {
  process.spawn([&] {
    process.sleep(1h);
    note("slow");
  });
  process.spawn([&] {
    process.sleep(5ms);
    note("quick");
  });
  simulation.run();
  EXPECT_THAT(notes, ElementsAre("quick@5", "slow@3600000"));
}

TEST_F(Kernel, WaitingEndsByNotificationOrDeadline) {
  Signal signal(simulation);
  process.spawn([&] {
    note(signal.wait_until(Time(10ms)) ? "notified" : "late");
    note(signal.wait_until(Time(50ms)) ? "notified" : "late");
  });
  other.spawn([&] {
    other.sleep(20ms);
    signal.notify();
  });
  simulation.run();
  EXPECT_THAT(notes, ElementsAre("late@10", "notified@20"));
}

TEST_F(Kernel, MutexServesInArrivalOrder) {
  Mutex mutex(process);
  for (const char* name : {"x", "y", "z"}) {
    process.spawn([&, name] {
      const std::lock_guard lock(mutex);
      process.sleep(1ms);
      note(name);
    });
  }
  simulation.run();
  EXPECT_THAT(notes, ElementsAre("x@1", "y@2", "z@3"));
}

TEST_F(Kernel, KillUnwindsFibersThenObjectsAndSilencesTimers) {
  struct Witness {
    explicit Witness(std::function<void()> report) : on_destroy(std::move(report)) {}
    ~Witness() { on_destroy(); }
    std::function<void()> on_destroy;
  };
  process.make<Witness>([&] { note("object"); });
  Timer timer(process, [&] { note("timer"); });
  timer.arm_after(20ms);
  process.spawn([&] {
    const Witness local([&] { note(simulation.running_dead_process() ? "dead fiber" : "live fiber"); });
    process.sleep(20ms);
    note("woke");
  });
  simulation.run_for(10ms);
  process.kill();
  simulation.run();
  EXPECT_THAT(notes, ElementsAre("dead fiber@10", "object@10"));
  EXPECT_EQ(host.process(), nullptr);
  EXPECT_EQ(host.start().incarnation(), 2U);
}

TEST_F(Kernel, PauseDelaysEverythingAndKeepsItsOrder) {
  Timer timer(process, [&] { note("timer"); });
  timer.arm_after(7ms);
  process.spawn([&] {
    process.sleep(5ms);
    note("fiber");
  });
  simulation.run_for(1ms);
  process.pause();
  simulation.run_for(99ms);
  process.resume();
  simulation.run();
  EXPECT_THAT(notes, ElementsAre("fiber@100", "timer@100"));
}

TEST_F(Kernel, ASubscriberCanKillOrPauseAtAnEvent) {
  simulation.events().subscribe<Tick>([&](const Stamp& /*stamp*/, const Tick& tick) {
    other.spawn_now([&, number = tick.number] {
      if (number == 2) return process.kill();
      process.pause();
      other.sleep(30ms);
      process.resume();
    });
  });
  process.spawn([&] {
    process.emit(Tick{1});
    note("between");
    process.emit(Tick{2});
    note("after");
  });
  simulation.run();
  EXPECT_THAT(notes, ElementsAre("between@30"));
}

TEST_F(Kernel, FibersKeepTheirOwnExceptions) {
  for (const int delay : {1, 2}) {
    process.spawn([&, delay] {
      try {
        try {
          throw std::runtime_error(std::to_string(delay));
        } catch (const std::runtime_error&) {
          process.sleep(delay * 1ms);
          throw;
        }
      } catch (const std::runtime_error& error) {
        note(error.what());
      }
    });
  }
  simulation.run();
  EXPECT_THAT(notes, ElementsAre("1@1", "2@2"));
}

TEST_F(Kernel, AFailedAssertionComesOutOfRun) {
  process.spawn([&] { KSIM_ASSERT(process.paused()); });
  EXPECT_THROW(simulation.run(), AssertionFailure);
}

TEST_F(Kernel, SpinningIsStoppedAndNamed) {
  Timer spinner(process, [&] { spinner.arm_after(0ms); });
  spinner.arm_after(0ms);
  EXPECT_THAT([&] { simulation.run(); },
              testing::ThrowsMessage<LimitExceeded>(testing::HasSubstr("a spins")));
}

TEST_F(Kernel, AnEventNamesItsCauseAcrossASleep) {
  std::vector<Stamp> stamps;
  simulation.events().subscribe<Tick>([&](const Stamp& stamp, const Tick&) { stamps.push_back(stamp); });
  process.spawn([&] {
    process.emit(Tick{1});
    process.sleep(2ms);
    process.emit(Tick{3});
  });
  other.spawn([&] { other.emit(Tick{2}); });
  simulation.run();
  ASSERT_EQ(stamps.size(), 3U);
  EXPECT_EQ(stamps[2].cause, stamps[0].id);
  EXPECT_EQ(stamps[2].host, host.id());
}

TEST_F(Kernel, SkewMovesOnlyTheWallClock) {
  host.set_clock_skew(-3s);
  simulation.run_for(10s);
  EXPECT_EQ(process.wall_clock(), Host::wall_clock_origin + 7000);
  EXPECT_EQ(other.wall_clock(), Host::wall_clock_origin + 10000);
}

TEST(RunHash, DependsOnFieldsAndTimesButNotOnSubscribers) {
  const auto hash = [](int number, Duration delay, bool watched) {
    Simulation simulation(1);
    if (watched) simulation.events().subscribe_to_all([](const Stamp&, const AnyEvent&) {});
    simulation.run_for(delay);
    simulation.emit(Tick{number});
    return simulation.events().hash();
  };
  EXPECT_EQ(hash(1, 1ms, false), hash(1, 1ms, true));
  EXPECT_NE(hash(1, 1ms, false), hash(2, 1ms, false));
  EXPECT_NE(hash(1, 1ms, false), hash(1, 2ms, false));
}

TEST(RandomStreams, DependOnSeedAndNameOnly) {
  EXPECT_EQ(Random(1, "x").next(), Simulation(1).random("x").next());
  EXPECT_NE(Random(1, "x").next(), Random(1, "y").next());
  EXPECT_NE(Random(1, "x").next(), Random(2, "x").next());
}

TEST(SharedBytes, SlicesKeepTheirBufferAlive) {
  const std::size_t before = Bytes::live_bytes();
  Bytes slice = Bytes::copy_of("replica").slice(2, 3);
  EXPECT_EQ(slice.text(), "pli");
  EXPECT_GT(Bytes::live_bytes(), before);
  slice = {};
  EXPECT_EQ(Bytes::live_bytes(), before);
}

}  // namespace
}  // namespace ksim::sim
