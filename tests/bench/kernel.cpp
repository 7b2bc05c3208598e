#include "sim/net/network.hpp"
#include "tests/bench/workload.hpp"

namespace ksim::bench {
namespace {

using namespace std::chrono_literals;

void message(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    sim::Simulation simulation(1);
    sim::Network network(simulation, {1ms, 1ms});
    sim::Process& server = simulation.add_host("server").start();
    sim::Process& client = simulation.add_host("client").start();
    network.listen(server, [&](sim::Socket accepted) {
      server.spawn([&socket = server.make<sim::Socket>(std::move(accepted))] {
        while (socket.receive() != nullptr) socket.send(std::make_unique<sim::Message>());
      });
    });
    client.spawn([&] {
      sim::Socket socket = network.connect(client, server.host_id());
      socket.wait_open();
      for (std::int64_t trip = 0; trip < round_trips; ++trip) {
        socket.send(std::make_unique<sim::Message>());
        socket.receive();
      }
    });
    simulation.run();
    KSIM_ASSERT(network.messages_sent() == 2 * round_trips);
    benchmark::DoNotOptimize(simulation.events().hash());
  }
  report_cost(state, "message", 2 * round_trips);
}
BENCHMARK(message)->Name("ksim/message");

void timer(benchmark::State& state) {
  sim::Simulation simulation(1);
  sim::Process& process = simulation.add_host("host").start();
  for ([[maybe_unused]] auto iteration : state) {
    for (std::uint64_t sleeper = 0; sleeper < sleepers; ++sleeper) {
      process.spawn([&process, random = sleeper]() mutable {
        for (std::int64_t sleep = 0; sleep < sleeps_each; ++sleep) {
          process.sleep(std::chrono::microseconds(next_sleep_micros(random)));
        }
      });
    }
    simulation.run();
  }
  report_cost(state, "wake-up", sleepers * sleeps_each);
}
BENCHMARK(timer)->Name("ksim/timer");

void spawn(benchmark::State& state) {
  sim::Simulation simulation(1);
  sim::Process& process = simulation.add_host("host").start();
  std::int64_t finished = 0;
  for ([[maybe_unused]] auto iteration : state) {
    process.spawn([&] {
      for (std::int64_t child = 0; child < spawns; ++child) {
        process.spawn([&finished] { ++finished; });
        process.sleep(0ns);
      }
    });
    simulation.run();
  }
  KSIM_ASSERT(finished == spawns * state.iterations());
  report_cost(state, "spawn", spawns);
}
BENCHMARK(spawn)->Name("ksim/spawn");

}  // namespace
}  // namespace ksim::bench
