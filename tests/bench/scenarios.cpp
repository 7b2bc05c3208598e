#include <string>

#include "scenarios/plan/yaml.hpp"
#include "scenarios/runner/run.hpp"
#include "tests/bench/workload.hpp"

namespace ksim::bench {
namespace {

// A whole run, with every check on: set-up, steps, settling and the final ledger.
void scenario(benchmark::State& state, const std::string& name, const std::string& variant = "") {
  const Plan plan = plan::read_plan(
      plan::load_source(KSIM_SOURCE_DIR "/tests/bench/workloads/" + name + ".yaml"), {.variant = variant});
  Result result;
  for ([[maybe_unused]] auto iteration : state) result = run(plan);
  KSIM_ASSERT(result.ok);
  report_cost(state, "message", static_cast<double>(result.messages));
  report_cost(state, "record", static_cast<double>(result.ledger.acked));
  report_cost(state, "second", static_cast<double>(result.virtual_ms) / 1000);
}
BENCHMARK_CAPTURE(scenario, chatty, "chatty")->Name("ksim/chatty");
BENCHMARK_CAPTURE(scenario, zookeeper, "chatty", "zookeeper")->Name("ksim/chatty-zookeeper");
BENCHMARK_CAPTURE(scenario, voters, "chatty", "three-voters")->Name("ksim/chatty-three-voters");
BENCHMARK_CAPTURE(scenario, batched, "batched")->Name("ksim/batched");
BENCHMARK_CAPTURE(scenario, idle, "idle")->Name("ksim/idle");
BENCHMARK_CAPTURE(scenario, large, "large")->Name("ksim/large");

}  // namespace
}  // namespace ksim::bench
