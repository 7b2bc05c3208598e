// The switches of replication that have no incident in the catalogue, each flipped on a running cluster.

#include <gtest/gtest.h>

#include <string>

#include "tests/scenarios/runner/runs.hpp"

namespace ksim::runner_test {
namespace {

TEST(ReplicationEras, AMovedHwWakesFollowersOnlyIn24And25) {
  const std::string yaml = "params: {hw: 0}\n" + orders + R"(
  - wait: 1s
  - produce: {by: shop, count: 1}
  - wait: 20ms
  - check: {partition: orders-0, hw: 1, replicas: {2: {hw: $hw}, 3: {hw: $hw}}}
)";
  EXPECT_TRUE(holds(yaml, {.set = {"kafka=2.3", "acks=all"}}));
  EXPECT_TRUE(holds(yaml, {.set = {"kafka=2.4", "acks=all", "hw=1"}}));
  EXPECT_TRUE(holds(yaml, {.set = {"kafka=2.6", "acks=all"}}));
  EXPECT_TRUE(holds(yaml, {.set = {"lazy-follower-hw=false", "fetch-sessions=false", "hw=1"}}));
}

TEST(ReplicationEras, AFollowerTookTheHwFromADivergingReply) {
  const std::string yaml = R"(params: {hw: 0}
cluster: {config: {replica.high.watermark.checkpoint.interval.ms: 3600000}}
topics: {orders: {replicas: [[1, 2]]}}
producers: {shop: {topic: orders, config: {acks: 1}}}
settle: false
steps:
  - produce: {by: shop, count: 5}
  - wait: 2s
  - cut: {a: 1, b: 2}
  - produce: {by: shop, count: 2}
  - kill: 1
  - until: {partition: orders-0, leader: 2}
  - wait: 2s
  - heal: all
  - start: 1
  - until: {partition: orders-0, isr: [1, 2]}
  - wait: 2s
expect: {lost: 2, state: [{partition: orders-0, replicas: {1: {leo: 5, hw: $hw}}}]}
)";
  EXPECT_TRUE(holds(yaml));
  EXPECT_TRUE(holds(yaml, {.set = {"truncates-before-hw=false", "hw=5"}}));
}

TEST(ReplicationEras, AMinimumAboveTheReplicasRefusedEveryWrite) {
  const std::string yaml = R"(params: {acked: 1}
topics: {orders: {replicas: [[1, 2]], config: {min.insync.replicas: 3}}}
producers: {shop: {topic: orders, config: {acks: all, retries: 0, enable.idempotence: false}}}
steps: [produce: {by: shop, count: 1}]
expect: {acked: $acked}
)";
  EXPECT_TRUE(holds(yaml, {.set = {"kafka=3.7"}}));
  EXPECT_TRUE(holds(yaml, {.set = {"kafka=3.6", "acked=0"}}));
}

TEST(ReplicationEras, FollowersKeptTheirOwnLogStart) {
  const std::string yaml = "params: {start: 3}\nsettle: false\n" + orders + R"(
  - produce: {by: shop, count: 5}
  - delete-records: {partition: orders-0, before: 3, wait: false}
  - wait: 2s
  - check: {partition: orders-0, log_start: 3, replicas: {2: {log_start: $start}}}
)";
  EXPECT_TRUE(holds(yaml));
  EXPECT_TRUE(holds(yaml, {.set = {"log-start-replicated=false", "start=0"}}));
}

// Broker 2 has records 0 to 9 of each partition, and comes back to a leader that has only five of orders-0.
const std::string longer_follower = R"(kafka: "0.10.2"
settle: false
topics:
  orders: {replicas: [[1, 2]]}
  other: {replicas: [[1, 2]]}
producers: {shop: {topic: orders, config: {acks: all, retries: 100}}}
steps:
  - produce: {by: shop, count: 10}
  - wait: 1s
  - stop: 2
  - stop: 1
  - damage: {node: 1, partition: orders-0, cut-bytes: 850}
  - start: 1
  - until: {partition: orders-0, view: 1, leader: 1})";

TEST(ReplicationEras, AFollowerThatWasOutOfRangeEmptiedItsLog) {
  const std::string yaml = "params: {leo: 10}\n" + longer_follower + R"(
  - hold: {name: end, api: ListOffsets, from: 2}
  - start: 2
  - until: {held: end}
  - produce: {by: shop, count: 10}
  - hold: {name: fetch, api: Fetch, from: 2}
  - release: end
  - until: {held: fetch}
expect: {lost: 5, state: [{partition: orders-0, replicas: {2: {leo: $leo}}}]}
)";
  EXPECT_TRUE(holds(yaml));
  EXPECT_TRUE(holds(yaml, {.set = {"out-of-range-keeps-log=false", "leo=0"}}));
}

TEST(ReplicationEras, AFailedAppendStoppedTheFetchersOtherPartitions) {
  const std::string yaml = "params: {leo: 1}\n" + longer_follower + R"(
  - produce: {by: shop, count: 10, burst: true}
  - start: 2
  - wait: 5s
  - produce: {by: shop, topic: other, count: 1, wait: false}
  - wait: 2s
expect:
  lost: 5
  violations: [log-matching]
  state: [{partition: orders-0, replicas: {2: {leo: 10}}}, {partition: other-0, replicas: {2: {leo: $leo}}}]
)";
  EXPECT_TRUE(holds(yaml, {.set = {"record-batches=true", "fetcher-survives-failure=true"}}));
  EXPECT_TRUE(holds(yaml, {.set = {"record-batches=true", "leo=0"}}));
}

TEST(ReplicationEras, AFollowerAppendedALateReplyOfAnEarlierEpoch) {
  const std::string yaml = R"(params: {leo: 5}
cluster: {config: {auto.leader.rebalance.enable: false}}
topics:
  orders: {replicas: [[1, 2, 3]]}
  other: {replicas: [[1, 3]]}
producers: {shop: {topic: orders, config: {acks: 1}}}
steps:
  - produce: {by: shop, count: 5}
  - wait: 1s
  - hold: {name: late, api: Fetch, kind: response, from: 1, to: 3, count: 1}
  - produce: {by: shop, count: 1}
  - stop: 2
  - wait: 1s
  - hold: {name: next, api: Fetch, from: 3, to: 1}
  - release: late
  - until: {held: next}
  - check: {partition: orders-0, leader_epoch: 1, replicas: {3: {leo: $leo}}}
)";
  EXPECT_TRUE(holds(yaml, {.set = {"kafka=3.5", "replies-checked-by-epoch=true"}}));
  EXPECT_TRUE(holds(yaml, {.set = {"kafka=3.5", "leo=6"}}));
}

TEST(ReplicationEras, AFetcherWithNoBackoffLetsTimePass) {
  const std::string yaml =
      orders + "\n  - produce: {by: shop, count: 5}\n  - wait: 1s\n  - stop: 1\n  - wait: 1s";
  EXPECT_TRUE(holds(yaml, {.set = {"kafka=0.8.2"}}));
  EXPECT_TRUE(holds(yaml, {.set = {"replica.fetch.backoff.ms=0"}}));
}

TEST(ReplicationEras, AFollowerThatMayNotTruncateHandsOverItsLeadershipsFrom011) {
  const std::string yaml = R"(params: {leader: 1}
settle: false
cluster: {config: {unclean.leader.election.enable: false}}
topics:
  orders: {replicas: [[1, 2]]}
  other: {replicas: [[2, 1]]}
producers: {shop: {topic: orders, config: {acks: all}}}
steps:
  - produce: {by: shop, count: 10}
  - wait: 1s
  - stop: 2
  - wipe: 1
  - wait: 10s
  - start: 1
  - until: {partition: orders-0, view: 1, leader: 1}
  - hold: {name: end, api: ListOffsets, from: 2}
  - start: 2
  - until: {held: end}
  - until: {partition: other-0, isr: [1, 2]}
  - elect: {partition: other-0}
  - release: end
  - until: {broker: 2, running: false, within: 1s}
expect: {lost: 10, state: [{partition: other-0, leader: $leader}]}
)";
  EXPECT_TRUE(holds(yaml, {.set = {"kafka=0.10.2", "leader=2"}}));
  EXPECT_TRUE(holds(yaml, {.set = {"kafka=0.10.2", "out-of-range-exits-cleanly=true"}}));
}

}  // namespace
}  // namespace ksim::runner_test
