// Whether a finding is permitted or a violation, and what it gives as its cause.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "scenarios/runner/run.hpp"
#include "tests/scenarios/runner/runs.hpp"

namespace ksim::runner_test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::StartsWith;

// Short timers, so that a run which cannot settle gives up soon.
std::vector<std::string> classed_findings(const std::string& yaml) {
  const Result result = run(plan_of(R"(cluster:
  disk: {capacity: 1MB, writeback: never}
  config: {leader.imbalance.check.interval.seconds: 10, unclean.leader.election.interval.ms: 10000}
)" + yaml));
  std::vector<std::string> findings;
  findings.reserve(result.findings.size());
  for (const Finding& finding : result.findings) {
    findings.push_back((finding.kind == FindingClass::permitted ? "permitted " : "violation ") +
                       finding.check + ": " + finding.cause);
  }
  return findings;
}

auto only_permitted(const std::string& cause) {
  return AllOf(Each(StartsWith("permitted")), Contains(HasSubstr(cause)));
}

TEST(Classes, KafkaDoesNotPromiseToSettleWithTooFewReplicas) {
  EXPECT_THAT(
      classed_findings(R"(
topics: {orders: {replicas: [[1, 2], [2, 1]], config: {min.insync.replicas: 2}}, solo: {replicas: [[2]]}}
producers: {shop: {topic: orders, config: {acks: 1}}}
consumers: {audit: {topics: [orders], config: {auto.offset.reset: none}}}
steps: [destroy: 2, wait: 15s, produce: {by: shop, count: 1}])"),
      AllOf(only_permitted("fewer replicas are left than min.insync.replicas"),
            only_permitted("no replica that may lead is left"), only_permitted("auto.offset.reset is none")));
}

TEST(Classes, KafkaDoesNotPromiseToSettleOnDisksThatAreTooSmall) {
  EXPECT_THAT(classed_findings(R"(
topics: {orders: {replicas: [[1, 2, 3]]}}
producers: {shop: {topic: orders, size: 10KB}}
steps: [produce: {by: shop, count: 200, burst: true}])"),
              only_permitted("its disk is too small"));
}

TEST(Classes, ACleanShutdownFileOutlivesAKillBeforeTheLogsLoad) {
  EXPECT_THAT(classed_findings(R"(
topics: {orders: {replicas: [[1, 2]], config: {min.insync.replicas: 2}}}
producers: {shop: {topic: orders}}
steps:
  - produce: {by: shop, count: 5}
  - stop: 2
  - wait: 15s
  - start: 2
  - kill: 2
  - damage: {node: 2, partition: orders-0, cut-bytes: 171}
  - isolate: 1
  - start: 2
  - wait: 20s)"),
              only_permitted("no unclean restart gave that away"));
}

TEST(Classes, AnOldLossDoesNotExcuseALaterDuplicate) {
  EXPECT_THAT(
      classed_findings(R"(
topics: {orders: {replicas: [[1]]}}
producers: {shop: {topic: orders}}
steps:
  - produce: {by: shop, count: 1}
  - power-loss: {node: 1, keep: none}
  - start: 1
  - produce: {by: shop, count: 5}
  - hold: {name: replies, api: Produce, kind: response, count: 1}
  - repeat: {times: 2, do: [produce: {by: shop, count: 1, wait: false}, wait: 1s]}
  - kill: 1
  - start: 1
  - wait: 40s)"),
      AllOf(Contains(StartsWith("permitted lost-write")), Contains(StartsWith("violation duplicate"))));
}

TEST(Classes, ADuplicateIsBlamedOnTheAttemptThatMayHaveBeenStored) {
  EXPECT_THAT(classed_findings(R"(
topics: {orders: {replicas: [[1, 2]], config: {min.insync.replicas: 2}}}
producers: {shop: {topic: orders, config: {enable.idempotence: false}}}
steps: [kill: 2, produce: {by: shop, count: 1, wait: false}, wait: 40s])"),
              only_permitted("again after REQUEST_TIMED_OUT"));
}

TEST(Ledger, RecordsThatDieInAnOpenBatchHaveFailed) {
  EXPECT_TRUE(holds(R"(
topics: {orders: {replicas: [[1, 2, 3]]}}
producers: {shop: {topic: orders, config: {linger.ms: 1000}}}
steps: [produce: {by: shop, count: 5, burst: true, wait: false}, wait: 500ms, kill: shop]
expect: {sent: 5, failed: 5})"));
}

TEST(Nodes, AStopDuringStartUpFlushesNothing) {
  EXPECT_TRUE(holds(R"(
cluster: {disk: {writeback: never}}
topics: {orders: {replicas: [[1]]}}
producers: {shop: {topic: orders}}
steps:
  - flush: 1
  - produce: {by: shop, count: 5}
  - kill: 1
  - start: 1
  - wait: 2s
  - stop: 1
  - power-loss: {node: 1, keep: none}
expect: {acked: 5, lost: 5})"));
}

}  // namespace
}  // namespace ksim::runner_test
