#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "broker/events/client_events.hpp"
#include "broker/events/controller_events.hpp"
#include "broker/events/log_events.hpp"
#include "broker/events/replication_events.hpp"
#include "reports/json_report.hpp"
#include "reports/junit_report.hpp"
#include "reports/run_events.hpp"
#include "reports/text/printable.hpp"
#include "reports/text/wording.hpp"
#include "reports/text_report.hpp"
#include "reports/trace_writer.hpp"
#include "sim/kernel/host.hpp"

namespace ksim {
namespace {

using namespace std::chrono_literals;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr Uuid orders{7, 7};
constexpr BrokerId one{1};
constexpr BrokerId two{2};
constexpr std::string_view hostile = "a\x1b[2J\r\"<&]]>\xff\xc2\x9b";

// A topic on brokers 1 and 2, whose events the test emits.
class Reports : public ::testing::Test {
 protected:
  void begin(int partitions = 1) {
    timeline.attach(simulation);
    emit(TopicCreated{orders, "orders", partitions});
    for (int index = 0; index < partitions; ++index) commit(index, one, {one, two}, ChangeReason::created);
    simulation.run_for(5s);
    emit(RunStarted{});
  }

  void emit(const auto& event) { simulation.emit(broker, event); }

  void commit(int index, BrokerId leader, const BrokerList& isr, ChangeReason reason) {
    emit(PartitionCommitted{.partition = {orders, index},
                            .leader = leader,
                            .leader_epoch = LeaderEpoch{1},
                            .isr = as_span(isr),
                            .reason = reason,
                            .broker = one});
  }

  void acknowledge(std::int64_t offset, BrokerId by) {
    simulation.emit(
        shop, BatchFinished{0, {orders, 0}, 1, SendOutcome::acked, ErrorCode::none, Offset{offset}, by});
  }

  std::vector<std::string> story(size_t limit = 40) const {
    std::vector<std::string> lines;
    for (const TimelineEntry& entry : timeline.entries(limit)) lines.push_back(entry.text);
    return lines;
  }

  sim::Simulation simulation{1};
  sim::HostId broker = simulation.add_host("broker-1").id();
  sim::HostId shop = simulation.add_host("shop").id();
  Timeline timeline;
};

Result lossy_result() {
  Result result{
      .scenario = "demo", .kafka = "4.4", .ok = true, .hash = 0xabc, .virtual_ms = 371'250, .messages = 9120};
  result.ledger = {.sent = 20, .acked = 20, .lost = 10};
  result.findings.push_back({"lost-write", FindingClass::permitted, "orders-0", OffsetRange{10, 19}, 9210,
                             "an unclean election", 10});
  PartitionResult partition{.name = "orders-0",
                            .leader = 2,
                            .leader_epoch = 2,
                            .ar = {1, 2},
                            .isr = {2},
                            .osr = {1},
                            .hw = 10,
                            .leo = 10};
  partition.replicas[1] = {0, 20, 20, {{{0, 19}, 0}}};
  partition.replicas[2] = {0, 10, 10, {{{0, 9}, 0}}};
  partition.lost.push_back({{10, 19}, 0, FindingClass::permitted});
  result.partitions.push_back(partition);
  result.brokers = {{1, {false, true, 4}}, {2, {true, false, 9}}};
  result.consumers["audit"] = {.read = 20, .vanished = 10};
  return result;
}

TEST_F(Reports, TimelineGivesReasonsAndPutsCausesFirst) {
  begin();
  for (int offset = 0; offset < 10; ++offset) acknowledge(offset, one);
  emit(IsrShrinkProposed{{orders, 0}, two, Offset{5}, Offset{10}, 31s, 30s});
  simulation.run_for(9s);
  commit(0, two, {two}, ChangeReason::broker_fenced);
  emit(BrokerCommitted{.broker = one, .change = BrokerChange::session_expired});
  acknowledge(10, two);
  emit(TruncationDecided{{orders, 0}, two, LeaderEpoch{1}, Offset{5}, TruncationReason::diverged});
  emit(LogTruncated{{orders, 0}, Offset{10}, Offset{0}, Offset{5}, Offset{5}});

  EXPECT_THAT(
      story(),
      ElementsAre(
          "orders-0: broker 1 is the leader; ISR [1, 2]",
          "broker 1 acknowledges 10 records from shop (orders-0, offsets 0-9)",
          "orders-0: broker 1 asks to evict broker 2, which last caught up 31 s ago; the limit is 30 s",
          "the controller fences broker 1: no heartbeat within the session timeout",
          "orders-0: broker 2 leads in epoch 1, as broker 1 is fenced; ISR [2]",
          "broker 2 acknowledges 1 record from shop (orders-0, offset 10)",
          "orders-0: broker 1 discards offsets 5-9, which leader 2 does not share"));
  EXPECT_EQ(timeline.entries(40).back().at, 9s);
}

TEST_F(Reports, TimelineFoldsPartitionsButNotOnePartitionsHistory) {
  begin(2000);
  for (int index = 0; index < 2000; ++index) commit(index, two, {two}, ChangeReason::broker_fenced);
  commit(0, two, {one, two}, ChangeReason::leader_proposal);
  commit(0, two, {two}, ChangeReason::leader_proposal);
  commit(0, two, {one, two}, ChangeReason::leader_proposal);
  EXPECT_THAT(story(),
              ElementsAre(HasSubstr("2,000 partitions"), HasSubstr("(and 1,999 more like it)"),
                          HasSubstr("rejoins"), HasSubstr("broker 1 leaves the ISR"), HasSubstr("rejoins")));
}

TEST_F(Reports, ALongTimelineKeepsItsEndsAndItsTroubleAndCountsTheRest) {
  begin();
  for (int i = 0; i < 10'000; ++i) {
    emit(StepBegan{.verb = "kill", .description = "step " + std::to_string(i)});
    if (i == 5000) commit(0, BrokerId{}, {}, ChangeReason::broker_fenced);
  }
  EXPECT_THAT(story(8), ElementsAre(HasSubstr("is the leader"), "step 0", "step 1",
                                    "... 4,999 lines left out", HasSubstr("offline"),
                                    "... 4,996 lines left out", "step 9997", "step 9998", "step 9999"));
  EXPECT_LT(story(SIZE_MAX).size(), 5000U);
}

TEST_F(Reports, TextShowsTheLogsSideBySide) {
  const std::string text = text_report(lossy_result(), timeline);
  EXPECT_THAT(text, HasSubstr(R"(
  orders-0: broker 2 leads in epoch 2; ISR [2]
    offsets    broker 1 (down)   broker 2 (leader)
    0-9        epoch 0           epoch 0
    10-19      epoch 0           -                   <- LOST: what epoch 0 acknowledged here
    HW / LEO   20 / 20           10 / 10
)"));
  EXPECT_THAT(text, HasSubstr("audit read 20 records, of which 10 later vanished"));
  EXPECT_THAT(
      text,
      HasSubstr(
          "permitted  lost-write in orders-0, offsets 10-19 (10 records), at 9.210s: an unclean election"));
  EXPECT_THAT(text, HasSubstr("they allow the loss of 10 acknowledged records"));
  EXPECT_THAT(text, Not(HasSubstr("\x1b")));
  EXPECT_THAT(text_report(lossy_result(), timeline, {.colour = true}), HasSubstr("\x1b[1;32mPASS"));
}

TEST_F(Reports, TextStaysShortAndShowsViolationsFirst) {
  Result result = lossy_result();
  for (int i = 0; i < 1000; ++i) {
    result.partitions.push_back({.name = "idle-" + std::to_string(i), .leader = 1, .ar = {1}, .isr = {1}});
    result.partitions.front().replicas[2].log.push_back({{20 + i, 20 + i}, 3 + i});
    result.findings.push_back(result.findings.front());
  }
  result.findings.push_back({.check = "log-matching", .cause = "the logs differ"});
  const std::string text = text_report(result, timeline);
  EXPECT_LT(std::ranges::count(text, '\n'), 55);
  EXPECT_THAT(text, HasSubstr("Findings\n  VIOLATION  log-matching"));
  EXPECT_THAT(text, HasSubstr("998 more partitions"));
}

TEST_F(Reports, UsersTextStaysText) {
  begin();
  emit(Narrated{hostile});
  Result result = lossy_result();
  result.scenario = result.about = result.partitions.front().name = hostile;
  result.ok = false;
  result.failures.emplace_back(hostile);
  std::vector<TestCase> tests{{.scenario = std::string(hostile)}};
  tests.front().add(result, std::string(hostile));

  for (const std::string& output : {text_report(result, timeline), text_report(tests.front()),
                                    junit_report(tests), json_report(result), json_report(tests)}) {
    EXPECT_TRUE(std::ranges::all_of(output, [](char c) { return c == '\n' || (c >= ' ' && c <= '~'); }))
        << output;
  }
  EXPECT_THAT(junit_report(tests), HasSubstr(R"(classname="a\x1b[2J\x0d&quot;&lt;&amp;]]&gt;\xff\xc2\x9b")"));
  EXPECT_EQ(nlohmann::json::parse(json_report(result))["scenario"], "a\x1b[2J\r\"<&]]>\uFFFD\xc2\x9b");
  EXPECT_EQ(printable("naïve 日本\nnext"), "naïve 日本 next");
  EXPECT_EQ(printable("\xc0\x9b\xe2\x82"), R"(\xc0\x9b\xe2\x82)");
}

TEST(JsonReport, HasTheDocumentedShape) {
  EXPECT_EQ(nlohmann::json::parse(json_report(lossy_result())), nlohmann::json::parse(R"({
    "format": 1, "scenario": "demo", "variant": null, "kafka": "4.4", "seed": 1, "ok": true,
    "coordinator": "kraft", "switches": {}, "own_software": {},
    "hash": "0000000000000abc", "virtual_ms": 371250, "events": 0, "messages": 9120,
    "ledger": {"sent": 20, "acked": 20, "failed": 0, "unknown": 0, "errors": {},
               "lost": 10, "unavailable": 0, "duplicated": 0, "reordered": 0},
    "findings": [{"check": "lost-write", "class": "permitted", "partition": "orders-0", "offsets": [10, 19],
                  "records": 10, "at_ms": 9210, "cause": "an unclean election"}],
    "partitions": {"orders-0": {
      "leader": 2, "leader_epoch": 2, "ar": [1, 2], "isr": [2], "osr": [1], "elr": [], "adding": [], "removing": [],
      "log_start": null, "lw": null, "lso": null, "hw": 10, "leo": 10,
      "replicas": {
        "1": {"log_start": 0, "hw": 20, "leo": 20, "log": [{"offsets": [0, 19], "leader_epoch": 0}]},
        "2": {"log_start": 0, "hw": 10, "leo": 10, "log": [{"offsets": [0, 9], "leader_epoch": 0}]}},
      "lost": [{"offsets": [10, 19], "leader_epoch": 0, "class": "permitted"}]}},
    "brokers": {"1": {"running": false, "fenced": true, "epoch": 4},
                "2": {"running": true, "fenced": false, "epoch": 9}},
    "quorum": null, "controllers": {},
    "consumers": {"audit": {"read": 20, "reread": 0, "skipped": 0, "vanished": 10, "assigned": []}},
    "groups": {}, "ignored_settings": [], "failures": []})"));
}

TEST(JunitReport, CountsEverySeedAndKeepsTheFirstFailures) {
  std::vector<TestCase> tests{{.scenario = "a", .wall_seconds = 0.5}, {.scenario = "a", .variant = "safe"}};
  tests[0].add(lossy_result(), "");
  for (std::uint64_t seed = 1; seed <= 100; ++seed) tests[1].add({seed, {"lost is 1"}, "ksim run a"});
  const std::string xml = junit_report(tests);
  EXPECT_THAT(xml, HasSubstr(R"(<testsuite name="ksim" tests="2" failures="1" errors="0" time="0.500">)"));
  EXPECT_THAT(xml, HasSubstr(R"(<testcase classname="a" name="a" time="0.500"/>)"));
  EXPECT_THAT(
      xml, HasSubstr("<failure message=\"100 of 100 seeds failed\">seed 1: lost is 1\nreplay: ksim run a\n"));
  EXPECT_THAT(xml, Not(HasSubstr("seed 6:")));
  EXPECT_EQ(text_summary(tests), "1 passed, 1 failed\n");
}

TEST_F(Reports, TraceHasOneObjectAnEventWithNamesForIds) {
  std::ostringstream out;
  TraceWriter trace(out);
  trace.attach(simulation);
  begin();
  acknowledge(4, one);
  emit(Narrated{hostile});
  emit(ProducerIdentityChanged{ProducerId{77}, ProducerEpoch{0}});

  std::vector<nlohmann::json> events;
  std::istringstream lines(out.str());
  for (std::string line; std::getline(lines, line);) events.push_back(nlohmann::json::parse(line));
  ASSERT_EQ(events.size(), 6U);
  EXPECT_EQ(events[5]["id"], 6);
  EXPECT_EQ(events[1]["isr"], nlohmann::json::array({1, 2}));
  EXPECT_EQ(events[3], nlohmann::json::parse(R"({
    "id": 4, "at_ns": 5000000000, "cause": 3, "host": "shop", "event": "BatchFinished", "serial": 0,
    "partition": "orders-0", "records": 1, "outcome": "acked", "error": "NONE", "base_offset": 4,
    "broker": 1})"));
}

TEST(Wording, ReadsAsPeopleWrite) {
  EXPECT_EQ(wording::number(-123'456), "-123,456");
  EXPECT_EQ(wording::moment(371'250ms), "6m11.250s");
  EXPECT_EQ(wording::moment(26h + 5s), "26h00m05s");
  EXPECT_EQ(wording::nodes({"broker 10", "broker 2", "broker 1"}), "brokers 1, 2 and 10");
  EXPECT_EQ(wording::duration(30'001ms), "30.1 s");
}

}  // namespace
}  // namespace ksim
