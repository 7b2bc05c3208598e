#include <fmt/format.h>
#include <gmock/gmock.h>

#include <array>
#include <string>
#include <utility>
#include <vector>

#include "sim/kernel/random.hpp"
#include "tests/scenarios/runner/runs.hpp"

namespace ksim::runner_test {
namespace {

const std::string three_voters = "cluster: {controllers: 3}\n" + orders;

TEST(Quorum, AStoppingLeaderHandsOverAtOnceAndAKilledOneAfterTheFetchTimeout) {
  EXPECT_TRUE(holds(three_voters + R"(
  - check: {controller: standby, state: follower, leader: controller}
  - {stop: controller, as: first}
  - until: {quorum: kraft, leader: any, within: 500ms}
  - check: {controller: first, running: false}
  - start: first
  - until: {controller: controllers, state: [leader, follower], leader: controller, within: 3s}
  - wait: 1s
  - kill: controller
  - wait: 1400ms
  - check: {quorum: kraft, leader: none}
  - until: {quorum: kraft, leader: any, epoch: 3.., within: 6s}
  - always: {broker: brokers, fenced: false}
  - wait: 15s
)"));
}

TEST(Quorum, ARequestThatADeposedLeaderHeldReachesItsSuccessor) {
  EXPECT_TRUE(holds(three_voters + R"(
  - {cut: {a: controller, b: controllers}, as: old}
  - create-topic: {name: late, replicas: [[2]]}
  - check: {controller: old, state: [unattached, prospective]}
  - until: {partition: late-0, view: 2, leader: 2, within: 1s}
  - heal: all
  - until: {controller: old, state: follower, leader: controller, within: 5s}
)"));
}

TEST(Quorum, AVoterThatFellBehindTheLogStartGetsASnapshotAndCanLead) {
  EXPECT_TRUE(holds(R"(
cluster:
  controllers: 3
  config: {metadata.log.max.snapshot.interval.ms: 10000, metadata.max.retention.ms: 1000,
           controller.quorum.fetch.snapshot.max.bytes: 200}
)" + orders + R"(
  - {kill: standby, as: behind}
  - create-topic: {name: late, replicas: [[2, 3]]}
  - wait: 70s
  - start: behind
  - hold: {name: download, api: FetchSnapshot, from: behind, skip: 2}
  - until: {held: download, within: 5s}
  - release: download
  - wait: 2s
  - {kill: standby, as: other}
  - start: other
  - kill: 2
  - stop: controller
  - until: {partition: late-0, leader: 3, within: 20s}
)"));
}

TEST(Quorum, BeforeKip1166ABrokerHearsOfACommitOnlyWithTheNextWrite) {
  const std::string scenario = three_voters + R"(
  - when: {event: MetadataCommitted, do: [wait: 15ms, check: {partition: orders-0, view: 3, leader: $heard}]}
  - kill: 1
  - wait: 12s
params: {heard: 2}
)";
  EXPECT_TRUE(holds(scenario));
  EXPECT_TRUE(holds(scenario, {.set = {"prompt-metadata-commits=false", "heard=1"}}));
}

TEST(Quorum, IsInTheResult) {
  const Result result = api::run_with_report(plan_of(three_voters + "\n  - destroy: controller\n")).result;
  ASSERT_TRUE(result.ok && result.quorum);
  const QuorumResult quorum = result.quorum.value_or(QuorumResult());
  EXPECT_EQ(result.controllers.at(quorum.leader).state, "leader");
  EXPECT_EQ(result.controllers.at(quorum.leader).epoch, quorum.epoch);
  EXPECT_EQ(
      std::ranges::count(result.controllers, false, [](const auto& each) { return each.second.running; }), 1);
}

/// A scenario of random faults among the voters. A slow fsync makes many of them strike during a write.
class QuorumStorm {
 public:
  explicit QuorumStorm(std::uint64_t seed) : random_(seed, "storm"), voters_(random_.one_in(2) ? 3 : 5) {
    constexpr std::array releases{"4.4", "4.4", "4.0", "3.9", "3.6", "3.2"};
    const char* release = releases[random_.below(releases.size())];
    const std::int64_t fsync_ms = random_.one_in(2) ? 2 : 60;
    yaml_ = fmt::format(R"(seed: {}
kafka: "{}"
cluster:
  coordinator: kraft
  controllers: {}
  disk: {{fsync: {}ms}}
  config: {{metadata.log.max.record.bytes.between.snapshots: 2000, metadata.max.retention.bytes: 1}}
topics:
  orders: {{replicas: [[1, 2, 3], [2, 3, 1]]}}
steps:
)",
                        seed, release, voters_, fsync_ms);
    states_.resize(static_cast<std::size_t>(voters_), State::running);
    for (int round = 0; round < 25; ++round) add_round();
    // Only a quorum that has recovered can create a topic.
    for (std::size_t voter = 0; voter < states_.size(); ++voter) revive(voter);
    yaml_ += R"(  - heal: all
  - wait: 40s
  - create-topic: {name: afterwards, replicas: [[1, 2, 3]]}
expect:
  state: [{quorum: kraft, leader: any}, {partition: afterwards-0, isr: [1, 2, 3]}]
)";
  }

  const std::string& yaml() const { return yaml_; }

 private:
  enum class State { running, paused, down };

  void add(const std::string& step) { yaml_ += fmt::format("  - {}\n", step); }
  static std::string name(std::size_t voter) { return fmt::format("controller-{}", voter + 1); }

  void revive(std::size_t voter) {
    const State state = std::exchange(states_[voter], State::running);
    if (state != State::running) add((state == State::down ? "start: " : "resume: ") + name(voter));
  }

  void strike(std::size_t voter) {
    constexpr std::array faults{"pause: ", "kill: ", "power-loss: ", "power-loss: ", "stop: "};
    const std::size_t fault = random_.below(faults.size());
    add(faults[fault] + name(voter));
    states_[voter] = fault == 0 ? State::paused : State::down;
    if (random_.one_in(3)) {
      add("wait: 1ms");
      revive(voter);
    }
  }

  void add_round() {
    const std::size_t voter = random_.below(states_.size());
    const std::size_t other = (voter + 1 + random_.below(states_.size() - 1)) % states_.size();
    switch (random_.below(10)) {
      case 0: add(fmt::format("cut: {{a: {}, b: {}, one-way: true}}", name(voter), name(other))); break;
      case 1: add("cut: {a: controller, b: controllers}"); break;
      case 2:
        add(fmt::format("cut: {{a: [controller, {}], b: controllers, one-way: true}}", name(voter)));
        break;
      case 3:
      case 4: add("heal: all"); break;
      case 5:
        for (std::size_t each = 0; each < states_.size(); ++each) revive(each);
        break;
      default: states_[voter] == State::running ? strike(voter) : revive(voter);
    }
    const std::int64_t longest_ms = random_.one_in(2) ? 300 : 4000;
    add(fmt::format("wait: {}ms", random_.between(1, longest_ms)));
  }

  sim::Random random_;
  int voters_;
  std::vector<State> states_;
  std::string yaml_;
};

TEST(Quorum, StaysSafeThroughRandomFaultsAndThenRecovers) {
  for (std::uint64_t seed = 1; seed <= 8; ++seed) {
    const QuorumStorm storm(seed);
    ASSERT_TRUE(holds(storm.yaml())) << storm.yaml();
  }
}

TEST(Quorum, RestartsAfterRetentionLoseNoMetadata) {
  const api::ReportedRun run = api::run_with_report(plan_of(R"(cluster:
  config: {metadata.log.max.record.bytes.between.snapshots: 1000, metadata.max.retention.ms: 20000}
topics: {orders: {replicas: [[1, 2, 3]]}}
steps: [stop: controller-1, start: controller-1, wait: 3m, stop: controller-1, start: controller-1, wait: 10s]
)"));
  EXPECT_THAT(run.result.findings, testing::IsEmpty()) << run.report;
}

TEST(Quorum, ALeaderThatIsWipedLastOfAllStillRejoins) {
  EXPECT_TRUE(holds(three_voters + "\n  - wipe: controller"));
}

TEST(Quorum, Before341ANodeOutlivesItsRaftThread) {
  EXPECT_TRUE(holds(R"(kafka: "3.3"
settle: false
topics: {orders: {replicas: [[1, 2, 3]]}}
steps: [wait: 5s, wipe: controller-1, start: controller-1, stop: controller-1, start: controller-1, wait: 5s]
expect: {state: [{broker: brokers, running: $running}]}
params: {running: true}
)"));
}

TEST(Quorum, ALateRegistrationFencesAHealthyBrokerBefore39) {
  const std::string yaml = "params: {fenced: true}\nsettle: false\n" + orders + R"(
  - stop: 3
  - hold: {name: first, api: BrokerRegistration, from: 3, count: 1}
  - start: 3
  - until: {partition: orders-0, isr: [1, 2, 3]}
  - release: first
  - wait: 20s
  - check: {broker: 3, fenced: $fenced}
)";
  EXPECT_TRUE(holds(yaml, {.set = {"kafka=3.8"}}));
  EXPECT_TRUE(holds(yaml, {.set = {"kafka=3.9", "fenced=false"}}));
}

}  // namespace
}  // namespace ksim::runner_test
