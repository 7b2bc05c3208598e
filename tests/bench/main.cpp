#include <benchmark/benchmark.h>
#include <fmt/format.h>

#include <array>
#include <map>
#include <string>
#include <vector>

namespace {

/// How many times cheaper ksim is than a peer, and how many times it should be. A cost is named
/// "benchmark:unit".
struct Comparison {
  const char* work;
  const char* ours;
  const char* theirs;
  double target;
};

constexpr std::array comparisons{
    Comparison{"message, against SimGrid", "ksim/message:message", "simgrid/message:message", 20},
    Comparison{"timer wake-up, against SimGrid", "ksim/timer:wake-up", "simgrid/timer:wake-up", 10},
    Comparison{"spawn, against SimGrid", "ksim/spawn:spawn", "simgrid/spawn:spawn", 20},
    Comparison{"chatty message, against a SimGrid message", "ksim/chatty:message", "simgrid/message:message",
               3},
    Comparison{"the same with three voters", "ksim/chatty-three-voters:message", "simgrid/message:message",
               3},
    Comparison{"the same on 3.9 with ZooKeeper", "ksim/chatty-zookeeper:message", "simgrid/message:message",
               3},
    Comparison{"chatty record, against a SimGrid message", "ksim/chatty:record", "simgrid/message:message",
               1.0 / 3},
    Comparison{"batched record, against librdkafka", "ksim/batched:record", "librdkafka/batched:record", 3},
    Comparison{"idle second, against real time", "ksim/idle:second", "clock:second", 20'000},
    Comparison{"large second, against real time", "ksim/large:second", "clock:second", 10},
};

class RatioReporter : public benchmark::ConsoleReporter {
 public:
  RatioReporter() : ConsoleReporter(OO_None) {}

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type == Run::RT_Aggregate && run.aggregate_name != "median") continue;
      ConsoleReporter::ReportRuns({run});
      for (const auto& [unit, cost] : run.counters) costs_[run.run_name.function_name + ":" + unit] = cost;
    }
  }

  void print_ratios() {
    fmt::print("\n{:<44}{:>12}{:>16}{:>10}{:>10}\n", "CPU time per", "ksim, ns", "peer, ns", "ratio",
               "target");
    for (const auto& [work, ours, theirs, target] : comparisons) {
      if (!costs_.contains(ours) || !costs_.contains(theirs)) continue;
      const double ratio = costs_[theirs] / costs_[ours];
      fmt::print("{:<44}{:>12.1f}{:>16.1f}{:>10.2f}{:>10.2f}  {}\n", work, costs_[ours] * 1e9,
                 costs_[theirs] * 1e9, ratio, target, ratio >= target ? "met" : "missed");
    }
  }

 private:
  std::map<std::string, double> costs_{{"clock:second", 1.0}};
};

}  // namespace

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::SetDefaultTimeUnit(benchmark::kMillisecond);
  RatioReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter);
  reporter.print_ratios();
}
