#include <simgrid/s4u.hpp>

#include "tests/bench/workload.hpp"

namespace ksim::bench {
namespace {

namespace s4u = simgrid::s4u;

/// SimGrid at its fastest. It allows one engine a process.
struct Platform {
  Platform() {
    xbt_log_control_set("root.thresh:critical");
    for (const char* setting : {"network/model:Constant", "network/latency-factor:0.001",
                                "contexts/factory:raw", "contexts/guard-size:0", "contexts/stack-size:16"}) {
      s4u::Engine::set_config(setting);
    }
    s4u::NetZone* zone = s4u::create_empty_zone("zone");
    client = zone->create_host("client", 1e9)->seal();
    server = zone->create_host("server", 1e9)->seal();
    zone->seal();
  }

  s4u::Engine engine{"bench"};
  s4u::Host* client = nullptr;
  s4u::Host* server = nullptr;
};

Platform& platform() {
  static Platform only;
  return only;
}

void exchange(const char* own, const char* other, bool begins) {
  s4u::Mailbox* inbox = s4u::Mailbox::by_name(own);
  s4u::Mailbox* outbox = s4u::Mailbox::by_name(other);
  static int payload = 0;
  for (std::int64_t trip = 0; trip < round_trips; ++trip) {
    if (!begins) inbox->get<int>();
    outbox->put_init(&payload, 0)->detach();
    if (begins) inbox->get<int>();
  }
}

void message(benchmark::State& state) {
  Platform& world = platform();
  for ([[maybe_unused]] auto iteration : state) {
    s4u::Actor::create("server", world.server, [] { exchange("server", "client", false); });
    s4u::Actor::create("client", world.client, [] { exchange("client", "server", true); });
    world.engine.run();
  }
  report_cost(state, "message", 2 * round_trips);
}
BENCHMARK(message)->Name("simgrid/message");

void timer(benchmark::State& state) {
  Platform& world = platform();
  for ([[maybe_unused]] auto iteration : state) {
    for (std::uint64_t sleeper = 0; sleeper < sleepers; ++sleeper) {
      s4u::Actor::create("sleeper", world.client, [sleeper] {
        std::uint64_t random = sleeper;
        for (std::int64_t sleep = 0; sleep < sleeps_each; ++sleep) {
          s4u::this_actor::sleep_for(static_cast<double>(next_sleep_micros(random)) * 1e-6);
        }
      });
    }
    world.engine.run();
  }
  report_cost(state, "wake-up", sleepers * sleeps_each);
}
BENCHMARK(timer)->Name("simgrid/timer");

void spawn(benchmark::State& state) {
  Platform& world = platform();
  for ([[maybe_unused]] auto iteration : state) {
    s4u::Actor::create("parent", world.client, [&world] {
      for (std::int64_t child = 0; child < spawns; ++child) {
        s4u::Actor::create("child", world.client, [] {});
        s4u::this_actor::yield();
      }
    });
    world.engine.run();
  }
  report_cost(state, "spawn", spawns);
}
BENCHMARK(spawn)->Name("simgrid/spawn");

}  // namespace
}  // namespace ksim::bench
