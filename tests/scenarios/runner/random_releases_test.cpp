// Random faults on every line of releases. Old ones may lose records or diverge, but ksim must not break.

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <set>
#include <string>

#include "broker/releases/software.hpp"
#include "scenarios/runner/run.hpp"
#include "tests/scenarios/runner/runs.hpp"

namespace ksim::runner_test {
namespace {

class RandomFaults {
 public:
  RandomFaults(std::uint64_t seed, bool lossy) : seed_(seed), random_(seed, "faults"), lossy_(lossy) {}

  std::string scenario(Release release) {
    const bool unclean = lossy_ && random_.one_in(2);
    const std::string_view codec = random_.one_in(2) ? "gzip" : "none";
    std::string yaml = fmt::format(R"(kafka: "{}"
seed: {}
topics:
  orders: {{replicas: [[1, 2, 3]], config: {{unclean.leader.election.enable: {}}}}}
producers:
  shop: {{topic: orders, rate: 3/s, config: {{acks: all, retries: 100, linger.ms: 700, compression.type: {}}}}}
consumers:
  audit: {{topics: [orders], config: {{auto.offset.reset: earliest}}}}
steps:
)",
                                   release.name(), seed_, unclean, codec);
    for (int step = 0; step < 8; ++step) {
      yaml += fmt::format("  - wait: {}\n", pick(std::array{"5ms", "600ms", "3s", "11s"}));
      yaml += fmt::format("  - {}\n", fault_or_repair());
    }
    return yaml;
  }

 private:
  const char* pick(const auto& choices) { return choices[random_.below(choices.size())]; }

  std::string fault_or_repair() {
    const std::uint64_t broker = 1 + random_.below(3);
    std::string& repair = repairs_[broker - 1];
    if (!repair.empty()) return std::exchange(repair, "");
    switch (random_.below(5)) {
      case 0: repair = fmt::format("resume: {}", broker); return fmt::format("pause: {}", broker);
      case 1: repair = fmt::format("heal: {}", broker); return fmt::format("isolate: {}", broker);
      case 2:
        repair = fmt::format("heal: {}", broker);
        return fmt::format("cut: {{a: {}, b: {}}}", broker, broker % 3 + 1);
      default:
        repair = fmt::format("start: {}", broker);
        return fmt::format("{}: {}", lossy_ ? pick(std::array{"kill", "power-loss", "wipe"}) : "kill",
                           broker);
    }
  }

  std::uint64_t seed_;
  sim::Random random_;
  bool lossy_;
  std::array<std::string, 3> repairs_;
};

std::set<std::string> violated_checks(const std::string& yaml, const plan::Overrides& overrides = {}) {
  std::set<std::string> checks;
  for (const Finding& finding : run(plan_of(yaml, overrides), {.round_trip_messages = true}).findings) {
    if (finding.kind == FindingClass::violation) checks.insert(finding.check);
  }
  return checks;
}

// No release had a bug of these kinds that ksim models.
auto is_sound() {
  return testing::Each(testing::Not(testing::AnyOf("hw-bound", "hw-monotonic", "leader-per-epoch")));
}

TEST(RandomReleases, EveryLineSurvivesLostDisks) {
  std::uint64_t seed = 0;
  for (const Release release : Release::all()) {
    if (release != release.first_patch()) continue;
    const std::string yaml = RandomFaults(++seed, true).scenario(release);
    EXPECT_THAT(violated_checks(yaml), is_sound()) << yaml;
  }
}

TEST(RandomReleases, CrashesAndCutsBreakNoPromiseOnceFetchesAreFenced) {
  std::uint64_t seed = 100;
  for (const char* release : {"2.1", "2.4", "2.7", "2.8", "3.2", "3.4", "3.6", "3.9"}) {
    const std::string yaml = RandomFaults(++seed, false).scenario(Release::parse(release));
    EXPECT_THAT(violated_checks(yaml), testing::IsEmpty()) << yaml;
  }
}

TEST(RandomReleases, TodaysClusterSurvivesAnyMixOfSwitches) {
  for (std::uint64_t seed = 200; seed < 210; ++seed) {
    sim::Random random(seed, "switches");
    plan::Overrides flips;
    for (const SwitchRow& row : switch_table()) {
      if (row.only != CoordinatorMode::zookeeper && random.one_in(4))
        flips.set.push_back(fmt::format("{}=false", row.name));
    }
    const std::string yaml = RandomFaults(seed, true).scenario(Release());
    EXPECT_THAT(violated_checks(yaml, flips), is_sound()) << yaml << testing::PrintToString(flips.set);
  }
}

}  // namespace
}  // namespace ksim::runner_test
