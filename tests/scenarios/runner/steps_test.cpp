#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "broker/events/log_events.hpp"
#include "broker/protocol/records/record_reader.hpp"
#include "scenarios/runner/run.hpp"
#include "tests/scenarios/runner/runs.hpp"

namespace ksim::runner_test {
namespace {

// "key=value" and then " name:value" for each header, of every record that a leader stores.
std::vector<std::string> records_stored_by(const std::string& yaml) {
  std::vector<std::string> records;
  const auto note = [&](const sim::Stamp& /*stamp*/, const BatchAppended& appended) {
    if (!appended.as_leader || appended.partition.topic == Uuid{0, 1}) return;
    RecordReader reader{BatchView(as_chars(appended.batch))};
    for (const RecordView& record : reader) {
      std::string text = fmt::format("{}={}", record.key.value_or("null"), record.value.value_or("null"));
      for (const RecordHeader& header : record.headers())
        text += fmt::format(" {}:{}", header.key, *header.value);
      records.push_back(text);
    }
  };
  const Result result = run(plan_of(yaml), {.observe = [&](sim::Simulation& simulation) {
                              simulation.events().subscribe<BatchAppended>(note);
                            }});
  EXPECT_THAT(result.failures, testing::IsEmpty());
  return records;
}

TEST(Produce, NumbersGeneratedRecordsAcrossRestarts) {
  EXPECT_THAT(records_stored_by(R"(
topics: {orders: {replicas: [[1]]}}
producers:
  shop: {topic: orders, size: 8, keys: 2}
  tiny: {topic: orders, size: 3}
steps:
  - produce: {by: shop, count: 2}
  - kill: shop
  - start: shop
  - produce: {by: shop}
  - produce: {by: shop, key: k, values: [a, null]}
  - produce: {by: tiny, headers: {h: v}}
)"),
              testing::ElementsAre("key-0=shop-0..", "key-1=shop-1..", "key-0=shop-2..", "k=a", "k=null",
                                   "null=tin h:v"));
}

TEST(Produce, SteadyLoadIsEvenAndSharesTheNumbering) {
  const std::vector<std::string> records = records_stored_by(R"(
topics: {orders: {replicas: [[1]]}}
producers:
  shop: {topic: orders, size: 9, keys: 11, rate: 30/s}
steps:
  - wait: 2020ms
  - check: {partition: orders-0, leo: 60}
  - produce: {by: shop}
  - at: 4s
expect: {sent: 121, acked: 121}
)");
  ASSERT_EQ(records.size(), 121);
  EXPECT_EQ(records[10], "key-10=shop-10..");
  EXPECT_EQ(records[11], "key-0=shop-11..");
  EXPECT_EQ(records[120], "key-10=shop-120.");
}

TEST(Produce, BurstsChoosesAndGoesOn) {
  EXPECT_TRUE(holds(R"(
topics:
  orders: {replicas: [[1, 2]]}
  other: {replicas: [[1], [2]]}
producers: {shop: {topic: orders}}
steps:
  - produce: {by: shop, count: 1000, burst: true}
  - check: {partition: orders-0, hw: 1000}
  - at: 3s
  - produce: {by: shop, topic: other, partition: 1, count: 3, wait: false}
  - check: {partition: other-1, leo: 0}
expect:
  acked: 1003
  errors: {}
  state: [{partition: other-0, leo: 0}, {partition: other-1, leo: 3, lso: 3}]
)"));
}

TEST(Produce, EndsWhenItsProducerDies) {
  EXPECT_TRUE(holds(orders + R"(
  - when: {event: after_append, skip: 2, do: [kill: shop]}
  - produce: {by: shop, count: 10}
expect: {sent: 3, acked: 2, unknown: 1}
)"));
}

TEST(Nodes, StopPauseAndReturn) {
  EXPECT_TRUE(holds(orders + R"(
  - produce: {by: shop, count: 3}
  - {stop: leader(orders-0), as: old}
  - check: {broker: old, running: false, fenced: true}
  - check: {partition: orders-0, leader: 2, ar: [1, 2, 3], isr: [3, 2], osr: [1]}
  - start: brokers
  - until: {broker: brokers, running: true, fenced: false}
  - pause: 3
  - until: {broker: 3, running: true, fenced: true, within: 11s}
  - check: {broker: 3, view: 3, fenced: false}
  - resume: 3
  - until: {broker: 3, fenced: false, within: 5s}
  - stop: controller
  - start: controller-1
  - kill: controllers
  - pause: [1, audit]
expect: {acked: 3, state: [{partition: orders-0, isr: [1, 2, 3]}]}
)"));
}

TEST(Nodes, ClientsCloseAndRestart) {
  EXPECT_TRUE(holds(orders + R"(
  - produce: {by: shop, count: 4}
  - until: {consumer: audit, read: 4, assigned: [orders-0]}
  - produce: {by: shop, count: 2, burst: true, wait: false}
  - stop: clients
  - check: {partition: orders-0, hw: 6}
  - check: {consumer: audit, assigned: []}
  - start: audit
  - until: {consumer: audit, read: 6, reread: 4..6, skipped: 0, vanished: 0}
  - power-loss: shop
expect: {acked: 6}
)"));
}

TEST(Nodes, AWipedBrokerReturnsAndADestroyedOneDoesNot) {
  const Result result = run(plan_of(R"(
cluster: {brokers: [{id: 1, rack: a}, {id: 2, rack: b}, {id: 3, rack: c}]}
)" + orders + R"(
  - produce: {by: shop, count: 3}
  - wipe: 2
  - destroy: rack(c)
expect:
  state:
    - {partition: orders-0, isr: [1, 2], replicas: {2: {leo: 3}}}
    - {broker: 3, running: false, fenced: true}
)"));
  EXPECT_THAT(result.failures, testing::IsEmpty());
}

TEST(Nodes, SkewMovesTheClockThatStampsRecords) {
  EXPECT_TRUE(holds(orders + R"(
  - skew: {node: shop, by: 2h}
  - produce: {by: shop}
  - skew: {node: shop, by: 0s}
  - produce: {by: shop}
expect: {acked: 1, errors: {INVALID_TIMESTAMP: 1}}
)"));
}

TEST(Disks, AStalledDiskHoldsAFollowerBack) {
  EXPECT_TRUE(holds(orders + R"(
  - produce: {by: shop}
  - disk: {node: 3, stalled: true}
  - produce: {by: shop, wait: false}
  - wait: 5s
  - check: {partition: orders-0, hw: 1, replicas: {2: {leo: 2}, 3: {leo: 1}}}
  - disk: {node: 3, stalled: false}
  - until: {partition: orders-0, hw: 2, within: 1s}
)"));
}

TEST(Disks, ABrokerHaltsOnAFullOrFailingDiskAndSettlingRepairsIt) {
  EXPECT_TRUE(holds(orders + R"(
  - disk: {node: 2, full: true}
  - produce: {by: shop}
  - check: {broker: 2, running: false}
  - disk: {node: 3, failing: true}
  - until: {broker: 3, running: false, within: 10s}
  - wait: 1m
  - check: {broker: [2, 3], running: false}
expect: {acked: 1, state: [{partition: orders-0, isr: [1, 2, 3]}]}
)"));
}

TEST(Disks, DamageIsFoundByRecovery) {
  EXPECT_TRUE(holds(orders + R"(
  - produce: {by: shop, count: 5}
  - stop: 3
  - damage: {node: 3, partition: orders-0, flip-byte: -2, bit: 3}
  - damage: {node: 3, file: clean-shutdown, remove: true}
  - damage: {node: 3, file: replication-offset-checkpoint, remove: true}
  - cut: {a: 1, b: 3}
  - start: 3
  - until: {partition: orders-0, replicas: {3: {leo: 4, hw: 0}}, within: 30s}
expect: {acked: 5}
)"));
}

TEST(Network, AnIsolatedLeaderKeepsItsBeliefs) {
  EXPECT_TRUE(holds(orders + R"(
  - produce: {by: shop, count: 2}
  - isolate: 1
  - until: {partition: orders-0, view: 3, leader: 2}
  - produce: {by: shop, count: 2}
  - check: {partition: orders-0, view: 1, leader: 1, leader_epoch: 0, isr: [1, 2, 3], leo: 2}
  - heal: {a: 1, b: controller}
  - until: {partition: orders-0, view: 1, leader: 2, leo: 2}
  - heal: 1
  - until: {partition: orders-0, view: 1, leo: 4}
)"));
}

TEST(Network, AOneWayCutLetsRequestsIn) {
  EXPECT_TRUE(holds(orders + R"(
  - produce: {by: shop}
  - cut: {a: 1, b: shop, one-way: true}
  - produce: {by: shop, wait: false}
  - until: {partition: orders-0, hw: 2, within: 1s}
settle: false
expect: {acked: 1, unknown: 1}
)"));
}

TEST(Network, LatencyAndResets) {
  EXPECT_TRUE(holds(orders + R"(
  - produce: {by: shop}
  - link: {a: shop, b: 1, latency: 2s}
  - produce: {by: shop, wait: false}
  - wait: 1900ms
  - check: {partition: orders-0, leo: 1}
  - until: {partition: orders-0, hw: 2, within: 200ms}
  - reset: {a: shop, b: 1}
expect: {acked: 2, duplicated: 1}
)",
                    {.set = {"enable.idempotence=false"}}));
}

TEST(Network, AHoldCatchesOnlyWhatMatches) {
  EXPECT_TRUE(holds(R"(
topics: {orders: {replicas: [[1], [2]]}}
producers: {shop: {topic: orders}}
steps:
  - hold: {name: second, api: Produce, partition: orders-1, skip: 1, count: 1}
  - produce: {by: shop, partition: 0, count: 3}
  - produce: {by: shop, partition: 1, count: 3, wait: false}
  - until: {held: second}
  - wait: 5s
  - check: {partition: orders-1, leo: 1}
  - release: second
  - until: {partition: orders-1, leo: 3, within: 1s}
)"));
}

TEST(Settling, WaitsForWhatNobodyElseWaitsFor) {
  EXPECT_TRUE(holds(orders + R"(
  - produce: {by: shop}
  - hold: {name: late, api: Produce}
  - produce: {by: shop, count: 2}
expect: {acked: 3, state: [{consumer: audit, read: 3}]}
)",
                    {.set = {"acks=0"}}));
}

TEST(AdminSteps, ChangeTopicsAndLeaders) {
  EXPECT_TRUE(holds(orders + R"(
  - create-topic: {name: extra, partitions: 2, replication-factor: 2}
  - check: {partition: extra-1, leader: any}
  - produce: {by: shop, count: 5}
  - delete-records: {partition: orders-0, before: 3}
  - check: {partition: orders-0, log_start: 3, lw: 3}
  - stop: 1
  - start: 1
  - until: {partition: orders-0, leader: 2, isr: [1, 2, 3]}
  - elect: {partition: orders-0, type: preferred}
  - check: {partition: orders-0, leader: 1}
  - elect: {partition: orders-0}
  - delete-topic: extra
  - never: {partition: extra-0, leader_epoch: any}
)"));
}

TEST(AdminSteps, ElectUncleanly) {
  EXPECT_TRUE(holds(R"(
topics: {orders: {replicas: [[1, 2]]}}
producers: {shop: {topic: orders}}
steps:
  - stop: 2
  - produce: {by: shop, count: 2}
  - stop: 1
  - start: 2
  - until: {broker: 2, fenced: false}
  - check: {partition: orders-0, leader: none, elr: [1]}
  - elect: {partition: orders-0, type: unclean}
  - check: {partition: orders-0, leader: 2}
expect: {lost: 2}
)"));
}

TEST(Triggers, KillBetweenAppendAndReply) {
  EXPECT_TRUE(holds(orders + R"(
  - produce: {by: shop, count: 2}
  - when: {event: after_append, partition: orders-0, do: [kill: self], as: victim}
  - when: {event: after_append, do: [check: {broker: 1, running: false}]}
  - produce: {by: shop, wait: false}
  - until: {broker: 1, running: false}
  - wait: 1s
  - check: {partition: orders-0, replicas: {1: {leo: 3}, 2: {leo: 2}, 3: {leo: 2}}}
  - start: victim
expect: {acked: 3, duplicated: 0}
)"));
}

TEST(Triggers, PauseInMidStrideAndWait) {
  EXPECT_TRUE(holds(orders + R"(
  - when:
      event: BatchAppended
      node: 2
      count: 2
      do:
        - pause: self
        - wait: 2s
        - check: {partition: orders-0, hw: 0..1, leo: 1..2}
        - resume: self
  - produce: {by: shop, count: 3}
  - at: 6s
  - check: {partition: orders-0, hw: 3}
)"));
}

TEST(Triggers, SeeAStateThatLastsNoTime) {
  // On a lone replica the HW follows the append within the same task.
  EXPECT_TRUE(holds(R"(
topics: {orders: {replicas: [[1]]}}
producers: {shop: {topic: orders}}
steps:
  - when: {partition: orders-0, leo: 2, hw: 1, do: [power-loss: {node: 1, keep: none}]}
  - produce: {by: shop, count: 2, wait: false}
  - until: {partition: orders-0, leo: 1, hw: 0}
  - until: {broker: 1, running: false}
expect: {lost: 1}
)"));
}

TEST(Conditions, SeeAMetadataBatchAsAWhole) {
  EXPECT_TRUE(holds(R"(
topics: {orders: {replicas: [[1, 2], [1, 2]]}}
steps:
  - always: {partition: orders-0, leader: any}
  - when:
      partition: orders-0
      leader: 2
      do:
        - check: {partition: orders-1, leader: 2}
        - check: {broker: 1, fenced: true}
  - kill: 1
  - wait: 15s
)"));
}

TEST(Structure, RepeatsAndRunsSideBySide) {
  const Result result = run(plan_of(orders + R"(
  - parallel:
      - [wait: 3s, say: slow]
      - repeat: {times: 4, do: [wait: 500ms, produce: {by: shop, wait: false}]}
settle: false
expect: {acked: 4}
)"));
  EXPECT_THAT(result.failures, testing::IsEmpty());
  EXPECT_EQ(result.virtual_ms, 3000);
}

struct BadSteps {
  std::string steps;
  std::string failure;  // a regular expression
};

TEST(Failures, NameTheLineAndWhatDiffers) {
  const std::vector<BadSteps> cases{
      {"check: {partition: orders-0, leader: none, isr: [1], replicas: {2: {leo: 1..}}}",
       R"(^test.yaml:8: `check: .*` failed at 0s: leader is 1, wanted none; isr is \[1, 2, 3\], wanted \[1\]; )"
       "on broker 2, leo is 0, wanted 1..$"},
      {"check: {partition: orders-0, ar: [3, 2, 1]}", R"(ar is \[1, 2, 3\], wanted \[3, 2, 1\])"},
      {"until: {consumer: audit, read: 1, within: 2s}", "failed at 2s: after 2s, read is 0, wanted 1$"},
      {"always: {partition: orders-0, leo: 0}\n  - produce: {by: shop}", ":8: .*leo is 1, wanted 0$"},
      {"never: {broker: 2, running: false}\n  - wait: 1s\n  - kill: 2", ":8: .*at 1s: it came true"},
      {"never: {broker: 2, running: true}", "it is already true"},
      {"kill: 1\n  - check: {partition: orders-0, view: 1, leader: 1}", "broker 1 is down"},
      {"kill: 1\n  - kill: 1", ":9: .*broker 1 is down"},
      {"start: brokers", "broker 1 is not down"},
      {"resume: 2", "broker 2 is not paused"},
      {"destroy: 1\n  - start: 1", "broker 1 has been destroyed"},
      {"pause: shop\n  - produce: {by: shop}", "shop is paused"},
      {"stop: 3\n  - stop: 2\n  - stop: 1\n  - kill: leader(orders-0)", "orders-0 has no leader"},
      {"wait: 2s\n  - at: 1s", "1s has already passed"},
      {"damage: {node: 1, partition: orders-0, cut-bytes: 1}", "broker 1 is not down"},
      {"kill: 1\n  - damage: {node: 1, partition: orders-0, cut-bytes: 9}", "has 0 bytes, wanted at least 9"},
      {"delete-records: {partition: orders-0, before: 9}", "OFFSET_OUT_OF_RANGE"},
      {"hold: {name: h, api: Produce}\n  - wait: 1s", ":8: .*no message has matched"},
      {"drop: {api: Fetch, from: shop}\n  - wait: 1s", "no message has matched"},
      {"when: {event: after_truncation, do: [kill: self]}", "it has not fired"},
      {"when: {event: after_append, do: [start: 1]}\n  - produce: {by: shop}", "`start: 1`.*is not down"},
      {"wait: 1s\nexpect: {acked: 1..}", "^acked is 0, wanted 1..$"},
      {"wait: 1s\nexpect: {state: [{broker: 1, fenced: true}]}", "fenced is false, wanted true"},
      {"wait: 1s\nexpect: {violations: [lost-write]}", "lost-write was not violated"},
  };
  for (const BadSteps& bad : cases) {
    const Result result = run(plan_of(orders + "\n  - " + bad.steps + "\n"));
    EXPECT_FALSE(result.ok) << bad.steps;
    EXPECT_THAT(result.failures, testing::ElementsAre(testing::ContainsRegex(bad.failure))) << bad.steps;
  }
}

}  // namespace
}  // namespace ksim::runner_test
