#include "scenarios/cli/command_line.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <sstream>

#include "scenarios/catalog/catalog.hpp"
#include "scenarios/cli/outputs.hpp"
#include "scenarios/cli/signals.hpp"

namespace ksim::cli {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::HasSubstr;
using testing::Not;

constexpr std::string_view small_scenario = R"(topics: {t: {replicas: [[1]]}}
producers: {p: {topic: t}}
steps:
  - produce: {by: p, count: 2}
expect: {acked: 2}
)";

class CommandLine : public testing::Test {
 protected:
  void SetUp() override {
    std::string pattern = testing::TempDir() + "ksim-XXXXXX";
    ASSERT_NE(::mkdtemp(pattern.data()), nullptr);
    home = pattern;
  }

  void TearDown() override { fs::remove_all(home); }

  int ksim(const std::vector<std::string>& words) {
    std::ostringstream out_stream, err_stream;
    const ExitStatus status = run_command_line(words, {out_stream, err_stream});
    out = out_stream.str();
    err = err_stream.str();
    return static_cast<int>(status);
  }

  std::string path(const char* name) const { return (home / name).string(); }

  std::string save(const char* name, std::string_view text) const {
    fs::create_directories((home / name).parent_path());
    std::ofstream(path(name)) << text;
    return path(name);
  }

  std::string contents(const char* name) const { return plan::load_source(path(name)).text; }
  ptrdiff_t files_at_home() const { return std::distance(fs::directory_iterator(home), {}); }

  fs::path home;
  std::string out, err;
};

TEST_F(CommandLine, RunPrintsPlainTextOrOneJsonDocument) {
  EXPECT_EQ(ksim({"run", "unclean-election"}), 0);
  EXPECT_THAT(out, testing::AllOf(HasSubstr("orders-0"), Not(HasSubstr("\x1b"))));
  EXPECT_EQ(
      ksim({"run", "--set", "linger.ms=1", "unclean-election", "--variant", "safe", "--seed", "7", "--json"}),
      0);
  const json result = json::parse(out);
  EXPECT_EQ(result["seed"], 7);
  EXPECT_EQ(result["ledger"]["lost"], 0);
  EXPECT_EQ(ksim({"run", "unclean-election", "--set", "unclean.leader.election.enable=false"}), 1);
}

TEST_F(CommandLine, BadUsageExitsWithTwoAndSaysWhy) {
  const std::vector<std::pair<std::vector<std::string>, const char*>> cases{
      {{}, "give a command"},
      {{"rnu"}, "did you mean 'run'?"},
      {{"explore"}, "not supported yet"},
      {{"run"}, "SCENARIO"},
      {{"run", "replicat"}, "did you mean 'replicate'?"},
      {{"run", "replicate", "--html", "x"}, "not supported yet"},
      {{"run", "replicate", "--sede", "1"}, "did you mean '--seed'?"},
      {{"run", "replicate", "--seeds", "1..2"}, "'ksim test'"},
      {{"run", "replicate", "--seed", "-1"}, "seed"},
      {{"test", "replicate", "--seeds", "5..1"}, "holds no seed"},
      {{"test", home.string()}, "holds no .yaml"},
      {{"run", "replicate", "--trace", path("absent/trace")}, "cannot write"},
  };
  for (const auto& [words, cause] : cases) {
    EXPECT_EQ(ksim(words), 2) << cause;
    EXPECT_THAT(err, HasSubstr(cause));
    EXPECT_EQ(out, "");
  }
}

TEST_F(CommandLine, OutputsAppearWholeAndLeaveTheHashAlone) {
  const std::string scenario = save("s.yaml", small_scenario);
  ASSERT_EQ(ksim({"run", scenario, "--json"}), 0);
  const std::string plain = out;
  ASSERT_EQ(ksim({"run", scenario, "--json", "--trace", path("trace"), "--export-logs", path("logs")}), 0);
  EXPECT_EQ(out, plain);
  EXPECT_EQ(std::ranges::count(contents("trace"), '\n'), json::parse(plain)["events"]);
  EXPECT_THAT(contents("logs/broker-1/t-0/00000000000000000000.log"), HasSubstr("p-1"));
  EXPECT_EQ(files_at_home(), 3);
}

TEST_F(CommandLine, NothingOfTheUsersIsOverwritten) {
  const std::string scenario = save("scenario", small_scenario);
  fs::create_symlink(scenario, path("link"));
  save("logs/mine", "keep");
  EXPECT_EQ(ksim({"run", scenario, "--trace", path("link")}), 2);
  EXPECT_EQ(ksim({"test", scenario, "--junit", scenario}), 2);
  EXPECT_EQ(ksim({"run", scenario, "--export-logs", path("logs")}), 2);
  EXPECT_THAT(err, HasSubstr("not empty"));
  EXPECT_EQ(contents("scenario"), small_scenario);
  EXPECT_EQ(files_at_home(), 3);
}

TEST_F(CommandLine, TestRunsEveryVariantOnEverySeed) {
  save("suite/a.yaml", small_scenario);
  save("suite/deeper/b.yml", std::string(small_scenario) + "variants: {wrong: {expect: {acked: 3}}}\n");
  save("suite/notes.txt", "not a scenario");
  EXPECT_EQ(ksim({"test", path("suite"), "--seeds", "3..4", "--junit", path("junit.xml"), "--set",
                  "ssl.key.password=hunter2"}),
            1);
  EXPECT_THAT(out, HasSubstr("b.yml --variant wrong --seed 3"));
  EXPECT_THAT(contents("junit.xml"), testing::AllOf(HasSubstr("tests=\"3\""), HasSubstr("failures=\"1\"")));
  EXPECT_THAT(out + contents("junit.xml"), Not(HasSubstr("hunter2")));

  save("suite/bad.yaml", "topics: {}\nstep: []\n");
  EXPECT_EQ(ksim({"test", path("suite")}), 2);
  EXPECT_THAT(err, HasSubstr("bad.yaml:2: unknown key 'step'"));
  EXPECT_EQ(out, "");
}

TEST_F(CommandLine, EveryListedScenarioIsNarratedAndCanBeCopied) {
  ASSERT_EQ(ksim({"list", "--json"}), 0);
  const json listed = json::parse(out);
  ASSERT_EQ(listed.size(), catalog::names().size());
  for (const json& entry : listed) {
    const std::string name = entry["name"];
    ASSERT_EQ(ksim({"show", name}), 0) << err;
    EXPECT_THAT(out, HasSubstr("- say: "));
    EXPECT_TRUE(plan::read_plan({"copy.yaml", out}) == plan::read_plan(catalog::load(name)));
  }
  ASSERT_EQ(ksim({"show", "zombie-leader", "--variant", "acks-all"}), 0);
  EXPECT_THAT(out, HasSubstr("acks: all"));
}

TEST_F(CommandLine, SettingsListsDefaultsAsKafkaPrintsThem) {
  ASSERT_EQ(ksim({"settings", "--json"}), 0);
  const json all = json::parse(out);
  EXPECT_EQ(std::count(all.begin(), all.end(),
                       json{{"name", "linger.ms"}, {"scope", "producer"}, {"default", "5"}}),
            1);
}

TEST_F(CommandLine, ACrashPrintsTheReplayAndLeavesNoFile) {
  const auto crash = [&] {
    std::signal(SIGABRT, SIG_DFL);
    install_signal_handlers();
    set_replay_command("ksim run x --seed 9");
    const OutputFile file(path("trace"), {});
    std::abort();
  };
  EXPECT_EXIT(crash(), testing::ExitedWithCode(3), "Replay it with: ksim run x --seed 9");
  EXPECT_EQ(files_at_home(), 0);
}

TEST_F(CommandLine, AnInterruptWaitsUntilUnfinishedOutputsAreGone) {
  const auto interrupt = [&] {
    install_signal_handlers();
    {
      const OutputFile file(path("other"), {});
      std::raise(SIGTERM);
      ksim({"run", "replicate", "--trace", path("trace"), "--export-logs", path("logs")});
    }
    die_if_interrupted();
  };
  EXPECT_EXIT(interrupt(), testing::KilledBySignal(SIGTERM), "");
  EXPECT_EQ(files_at_home(), 0);
}

TEST_F(CommandLine, ReleasesAndTheirSettings) {
  ASSERT_EQ(ksim({"releases"}), 0);
  EXPECT_THAT(out, testing::ContainsRegex("0.11.0.0 +leader-epochs +KIP-101 +safety"));
  ASSERT_EQ(ksim({"releases", "3.9", "--coordinator", "zookeeper", "--json"}), 0);
  EXPECT_EQ(json::parse(out)["switches"]["isr-broker-epochs"], false);
  EXPECT_EQ(json::parse(out)["switches"]["strict-min-isr"], true);
  ASSERT_EQ(ksim({"settings", "--kafka", "0.8.2"}), 0);
  EXPECT_THAT(out,
              testing::AllOf(HasSubstr("replica.lag.max.messages"), Not(HasSubstr("enable.idempotence"))));
  EXPECT_EQ(ksim({"releases", "2.9"}), 2);
  EXPECT_EQ(ksim({"releases", "4.0", "--coordinator", "zookeeper"}), 2);
}

TEST_F(CommandLine, AResultSaysWhatRan) {
  ASSERT_EQ(
      ksim({"run", "replicate", "--set", "kafka=3.9", "--set", "pre-vote=true", "--set", "2:kafka=3.7"}), 0);
  EXPECT_THAT(out, testing::StartsWith("replicate (Kafka 3.9 with KRaft, seed 1)\nSwitches: pre-vote on\n"
                                       "broker-2 starts with Kafka 3.7\n"));
}

}  // namespace
}  // namespace ksim::cli
