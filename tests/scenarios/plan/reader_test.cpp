#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "scenarios/plan/units.hpp"
#include "scenarios/plan/yaml.hpp"

namespace ksim::plan {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// Five lines, so what a test appends begins on line 6.
constexpr std::string_view preamble = R"(topics:
  orders: {replicas: [[1, 2]]}
producers: {shop: {topic: orders}, till: {topic: orders}}
consumers: {audit: {topics: [orders]}}
steps:
)";

std::string with_steps(std::string_view rest) { return fmt::format("{}{}\n", preamble, rest); }

Plan parsed(std::string text, const Overrides& overrides = {}) {
  return read_plan({"s.yaml", std::move(text)}, overrides);
}

std::string refusal(std::string text, const Overrides& overrides = {}) {
  try {
    parsed(std::move(text), overrides);
  } catch (const PlanError& error) {
    return error.what();
  }
  return "accepted";
}

template <class Kind>
Kind first_step(std::string_view step) {
  return std::get<Kind>(parsed(with_steps(step)).steps.at(0).action);
}

struct BadInput {
  const char* text;
  int line;
  const char* cause;
};

void expect_refused(const std::string& text, const BadInput& bad) {
  const std::string message = refusal(text);
  EXPECT_THAT(message, testing::StartsWith(fmt::format("s.yaml:{}: ", bad.line))) << text;
  EXPECT_THAT(message, HasSubstr(bad.cause)) << text;
}

TEST(Reader, ReadsStepsWithTheirLines) {
  const Plan plan =
      parsed(with_steps(R"(  - produce: {by: shop, key: null, values: [a, null, "null"], headers: {h: x}}
  - kill: leader(orders-0)
    as: old
  - until: {partition: orders-0, leader: none, hw: ">4", isr: any, within: 2m30s}
  - start: old)"));
  EXPECT_EQ(plan.name, "s");
  ASSERT_EQ(plan.steps.size(), 4U);
  const auto& produce = std::get<Produce>(plan.steps[0].action);
  EXPECT_EQ(produce.key, std::optional<NullableText>(std::in_place));
  EXPECT_THAT(produce.values, ElementsAre("a", std::nullopt, "null"));
  EXPECT_EQ(produce.records(), 3);
  EXPECT_EQ(plan.steps[1], Step(Kill{{"leader(orders-0)"}}, "old"));
  EXPECT_EQ(to_string(plan.steps[2]), "until: {partition: orders-0, leader: none, hw: 5.., within: 150s}");
  EXPECT_EQ(plan.steps[2].line.number, 9);
}

TEST(Reader, QuantitiesAreExact) {
  EXPECT_EQ(parse_duration("1h2m3.5s"), 3723500ms);
  EXPECT_EQ(parse_duration("0.5 ms"), 500us);
  EXPECT_EQ(parse_signed_duration("-2s"), -2s);
  EXPECT_EQ(parse_bytes("1.5KiB"), 1536);
  EXPECT_EQ(parse_bandwidth("10Gbit"), 10'000'000'000);
  EXPECT_EQ(parse_rate("0.5/s"), (Rate{1, 2s}));
  EXPECT_EQ(parse_range("<3"), Range(0, 2));
  EXPECT_EQ(parse_range("3..7"), Range(3, 7));
  for (const char* bad : {"", "5", "1.5ns", "1..5s", "-1s", "1e3s", "366d", "99999999999999999999s"}) {
    EXPECT_THROW(parse_duration(bad), PlanError) << bad;
  }
  for (const char* bad : {"", "..", "7..3", "<0", "1.5", ">", "-1"})
    EXPECT_THROW(parse_range(bad), PlanError) << bad;
}

TEST(Reader, BadStepsAreRefusedWithLineAndCause) {
  for (const BadInput& bad : std::initializer_list<BadInput>{
           // What yaml-cpp would misread in silence
           {"  - produce: {by: shop, count: 1, count: 2}", 6, "duplicate key 'count'"},
           {"  - wait: 1s\nexpect:\n  lost: >1", 8, "needs quotes"},
           {"  - wait: 1s\nexpect:\n  lost: >=1", 8, "needs quotes"},
           {"  - produce: {by: shop, count: 1,000}", 6, "comma"},
           {"  - produce: {by: shop, values: [1,000]}", 6, "comma"},
           {"  - say: record #5", 6, "'#'"},
           {"  - wait: 1s\n---\nseed: 2", 8, "second document"},
           {"  - say: \"open\n  - kill: 1", 6, "quote"},
           {"  - say: 'open\n  - kill: 1\n  - say: closed'", 6, "quote"},
           {"  - kill: &a [*a]", 6, "alias is inside"},
           {"  - wait:\n\n\n  - kill: 1", 6, "nothing is given"},
           {"  - kill: 1\n  -\n  - kill: 2", 7, "a step is"},
           // Slips of the hand and the word processor
           {"  - produce: {by: shop, count: 1\n  - kill: 1", 6, "bracket"},
           {"  - produce: {by: shop, count:1}", 6, "space"},
           {"  - kill:1", 6, "space"},
           {"\t- kill: 1", 6, "tab"},
           {"  - Kill: 1", 6, "did you mean 'kill'?"},
           {"  - say: \u201chello\u201d", 6, "curly quotes"},
           {"  - wait:\u00a01s", 6, "non-breaking space"},
           {"  - kill: 1\n```", 7, "code fence"},
           {"  - say: caf\xe9", 6, "UTF-8"},
           {"  - until: {partition: orders-0}\n    within: 1s", 7, "inside 'until"},
           {"  - until: {partition: orders-0, withn: 1s}", 6, "did you mean 'within'?"},
           // References and ranges
           {"  - kill: 4", 6, "unknown broker 4"},
           {"  - kill: shpo", 6, "did you mean 'shop'?"},
           {"  - kill: controller-2", 6, "controller-1"},
           {"  - kill: self", 6, "'when'"},
           {"  - start: old\n  - kill: {node: 1, as: old}", 6, "unknown node 'old'"},
           {"  - flush: shop", 6, "not a broker or a controller"},
           {"  - check: {partition: orders-1}", 6, "the last is orders-0"},
           {"  - check: {partition: order-0}", 6, "did you mean 'orders'?"},
           {"  - check: {hw: 1}", 6, "needs a subject"},
           {"  - release: slow", 6, "unknown hold"},
           {"  - drop: {api: Fecth}", 6, "did you mean 'Fetch'?"},
           {"  - produce: {by: audit}", 6, "unknown producer"},
           {"  - produce: {by: shop, count: 0}", 6, "from 1 to 10000000"},
           {"  - damage: {node: 1, partition: orders-0}", 6, "exactly one"},
           {"  - wait: 10", 6, "duration"},
           {"  - wait: $pause", 6, "unknown parameter"},
           {"  - repeat:\n      times: 2\n      do:\n        - wait: 1s\n        - kill: 9", 10,
            "unknown broker 9"},
           {"  - repeat: {times: 9999, do: {repeat: {times: 9999, do: {wait: 1s}}}}", 6, "limit"},
           {"  - wait: 1s\nexpect: {violations: [lost-writes]}", 7, "did you mean 'lost-write'?"},
           {"  - wait: 1s\nvariants:\n  safe: {sets: {}}", 8, "did you mean 'set'?"},
           {"  - chaos: {for: 1m}", 6, "not supported yet"},
           // Operations
           {"  - reassign: {partition: orders-0}", 6, "either 'replicas' or 'cancel"},
           {"  - reassign: {partition: orders-0, replicas: [1, 9]}", 6, "unknown broker 9"},
           {"  - reassign: {partition: orders-0, replicas: [1], throttle: 1MB}", 6, "10MB/s"},
           {"  - alter-config: {topic: orders}", 6, "'config' or 'remove'"},
           {"  - alter-config:\n      config:\n        log.retention.hours: 1", 8, "not dynamic in Kafka"},
           {"  - alter-config: {broker: 1, config: {num.replica.fetchers: 2}}", 6, "in ksim it changes only"},
           {"  - alter-config: {topic: orders, config: {preallocate: true}}", 6, "not modelled"},
           {"  - alter-config: {topic: orders, remove: retension.ms}", 6, "did you mean 'retention.ms'?"},
           {"  - add-partitions: {topic: order, partitions: 2}", 6, "did you mean 'orders'?"},
           {"  - rolling-restart: shop", 6, "not a broker or a controller"},
           {"  - rolling-restart: {node: brokers, kafka: '2.4'}", 6, "KRaft needs Kafka 2.8"},
           {"  - until: {group: billing}", 6, "not supported yet"},
       }) {
    expect_refused(with_steps(bad.text), bad);
  }
}

TEST(Reader, BadSectionsAreRefusedWithLineAndCause) {
  for (const BadInput& bad : std::initializer_list<BadInput>{
           {"  seed: 1\ntopics: {}", 2, "same column"},
           {"$ cat s.yaml\ntopics: {}", 1, "prompt"},
           {"\xff\xfet", 1, "UTF-16"},
           {"seed: 1", 1, "'topics' is missing"},
           {"topics:\n  t:\n    partitions: 1\n    replication-factor: 4", 4, "above the number of brokers"},
           {"topics:\n  t: {replicas: [1, 2]}", 2, "[[1, 2, 3]]"},
           {"topics:\n  t: {replicas: [[1, 1]]}", 2, "twice"},
           {"topics:\n  t: {replicas: [[1, 2], [3]]}", 2, "same number"},
           {"topics:\n  t: {partitions: 1000000}", 2, "10000"},
           {"topics:\n  ../t: {}", 2, "not a name"},
           {"topics:\n  a.b: {}\n  a_b: {}", 3, "collides"},
           {"topics:\n  t: {config: {cleanup.policy: compact,delete}}", 2, "comma"},
           {"topics:\n  t: {min.insync.replicas: 2}", 2, "under 'config'"},
           {"topics: {}\nproducers:\n  brokers: {}", 3, "another name"},
           {"topics: {}\nproducers:\n  p:\n    config:\n      enable.idempotence: true\n      acks: 1", 6,
            "acks: all"},
           {"topics: {}\nproducers:\n  p: {config: {bootstrap.servers: 7}}", 3, "unknown broker 7"},
           {"topics: {t: {}}\nconsumers:\n  c: {topics: t, config: {group.id: g}}", 3, "not supported yet"},
           {"topics: {}\nkafka: 2.9", 2, "not one of Kafka's releases"},
           {"topics: {}\ncluster: {controllers: 2}", 2, "1, 3 or 5"},
           {"topics: {}\ncluster: {coordinator: zookeeper}", 2, "removed in Kafka 4.0.0"},
       }) {
    expect_refused(fmt::format("{}\nsteps: []\n", bad.text), bad);
  }
}

TEST(Reader, AbsurdSizesAreRefused) {
  std::string aliases = "params:\n  a0: &a0 [x, x, x, x, x, x, x, x]\n";
  std::string parameters = "params:\n  a0: xxxxxxxx\n";
  for (int level = 1; level < 20; ++level) {
    aliases += fmt::format("  a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}]\n", level, level - 1);
    parameters += fmt::format("  a{0}: $a{1}$a{1}$a{1}$a{1}\n", level, level - 1);
  }
  EXPECT_THAT(refusal(aliases), HasSubstr("more than 500000 values"));
  EXPECT_THAT(refusal(parameters), HasSubstr("more than 16 MiB of text"));
  EXPECT_THAT(refusal("steps: " + std::string(100, '[') + std::string(100, ']')),
              HasSubstr("nested more than 64"));
  EXPECT_THAT(refusal("steps: " + std::string(100'000, '[')), HasSubstr("nested more than 64"));
  std::string long_list = "steps: [";
  for (int item = 0; item < 500'000; ++item) long_list += "a,";
  EXPECT_THAT(refusal(long_list + "a]"), HasSubstr("more than 500000 values"));
  EXPECT_THAT(refusal(std::string(5 << 20, '#')), HasSubstr("limit of 4 MiB"));
}

TEST(Reader, HowAFileWasSavedDoesNotMatter) {
  const std::string text = with_steps("  - say: caf\u00e9  # a comment\n  - produce: {by: shop, count: 10}");
  std::string windows = "\xEF\xBB\xBF";
  for (const char letter : text) windows += letter == '\n' ? " \t\r\n" : std::string(1, letter);
  EXPECT_EQ(parsed(windows), parsed(text));
  EXPECT_EQ(parsed("---\n" + text + "...\n"), parsed(text));
  EXPECT_EQ(parsed(text + "---\n"), parsed(text));
  EXPECT_EQ(parsed(text.substr(0, text.size() - 1)), parsed(text));
}

TEST(Reader, LeadingZerosAreDecimalAndMergesMerge) {
  EXPECT_EQ(first_step<Produce>("  - produce: {by: shop, count: 010}").count, 10);
  const Plan plan =
      parsed(with_steps("  - produce: &base {by: shop, count: 3}\n  - produce: {<<: *base, by: till}"));
  EXPECT_EQ(to_string(plan.steps.at(1)), "produce: {by: till, count: 3}");
}

TEST(Reader, ParametersAreUsedAnywhereAndOtherDollarsStayText) {
  const std::string text = with_steps(R"(  - kill: $victims
  - check: {partition: $topic-0, hw: $n..}
  - say: ${n}x costs $5 or $other, not $$n
params: {topic: orders, n: 4, victims: [1, 2]})");
  const Plan plan = parsed(text, {"", {"n=7"}});
  EXPECT_EQ(to_string(plan.steps.at(0)), "kill: [1, 2]");
  EXPECT_EQ(to_string(plan.steps.at(1)), "check: {partition: orders-0, hw: 7..}");
  EXPECT_EQ(std::get<Say>(plan.steps.at(2).action).text, "7x costs $5 or $other, not $n");
}

TEST(Overrides, ApplyToEverythingThatHasTheKeyUnlessNamed) {
  const Plan plan = parsed(
      with_steps("  - create-topic: later"),
      {"", {"acks=1", "till:acks=0", "min.insync.replicas=2", "shop:rate=5/s", "fsync=9ms", "2:rack=east"}});
  EXPECT_EQ(plan.producers[0].config.at("acks"), "1");
  EXPECT_EQ(plan.producers[1].config.at("acks"), "0");
  EXPECT_EQ(plan.producers[0].rate, Rate{5});
  EXPECT_EQ(plan.producers[1].rate, std::nullopt);
  EXPECT_EQ(plan.cluster.config, (Settings{{"min.insync.replicas", "2"}}));
  EXPECT_EQ(plan.topics[0].config, plan.cluster.config);
  EXPECT_EQ(std::get<CreateTopic>(plan.steps[0].action).topic.config, plan.cluster.config);
  EXPECT_EQ(plan.cluster.disk.fsync, 9ms);
  EXPECT_EQ(plan.cluster.brokers.at(1).rack, "east");
}

TEST(Overrides, CountsReshapeAnAssignmentAndKeepItsLeader) {
  const Plan plan =
      parsed(with_steps("  - kill: 1"), {"", {"replication-factor=4", "partitions=2", "brokers=4"}});
  EXPECT_THAT(plan.topics[0].replicas, ElementsAre(BrokerIds{1, 2, 3, 4}, BrokerIds{2, 3, 4, 1}));
}

TEST(Overrides, AVariantComesFirstAndReplacesTheExpectation) {
  const std::string text = with_steps(R"(  - kill: 1
expect: {acked: 1, lost: 1}
variants:
  safe: {set: {acks: 0, "till:linger.ms": 9}, expect: {acked: 2}}
  plain:)");
  EXPECT_THAT(variant_names({"s.yaml", text}), ElementsAre("safe", "plain"));
  const Plan plan = parsed(text, {"safe", {"shop:acks=1"}});
  EXPECT_EQ(plan.expect, Expectation{.acked = 2});
  EXPECT_EQ(plan.producers[0].config, (Settings{{"acks", "1"}}));
  EXPECT_EQ(plan.producers[1].config, (Settings{{"acks", "0"}, {"linger.ms", "9"}}));
  EXPECT_EQ(parsed(text, {"plain", {}}).expect.lost, Range(1));
  EXPECT_THAT(refusal(text, {"save", {}}), HasSubstr("did you mean 'safe'?"));
}

TEST(Overrides, MistakesAreBlamedOnTheArgument) {
  const auto message = [](const char* argument) {
    return refusal(with_steps("  - kill: 1"), {"", {argument}});
  };
  EXPECT_THAT(message("acks=2"), testing::StartsWith("--set acks: acks must be one of"));
  EXPECT_THAT(message("rate=fast"), testing::StartsWith("--set rate: "));
  EXPECT_THAT(message("akcs=1"), HasSubstr("did you mean 'acks'?"));
  EXPECT_THAT(message("shpo:acks=1"), HasSubstr("did you mean 'shop'?"));
  EXPECT_THAT(message("audit:acks=1"), HasSubstr("'audit' has no key or setting 'acks'"));
  EXPECT_THAT(message("replication-factor=4"), HasSubstr("above the number of brokers"));
  EXPECT_THAT(message("acks"), HasSubstr("KEY=VALUE"));
}

TEST(Secrets, ValuesOfIgnoredSettingsAreNeverShown) {
  const auto with_config = [](const char* config) {
    return fmt::format("cluster:\n  config: {}\ntopics: {{}}\nsteps: []\n", config);
  };
  const Plan plan = parsed(with_config("{ssl.key.password: $hunter2}"));
  EXPECT_THAT(ignored_settings(plan), ElementsAre("ssl.key.password"));
  EXPECT_THAT(write_plan(plan), Not(HasSubstr("hunter2")));
  for (const char* slip :
       {"{ssl.key.password: a,hunter2}", "ssl.key.password=hunter2", "{ssl.key.pasword: hunter2}"}) {
    EXPECT_THAT(refusal(with_config(slip)), testing::AllOf(HasSubstr("s.yaml:2"), Not(HasSubstr("hunter2"))));
  }
}

TEST(Validation, AppliesToPlansBuiltInCpp) {
  const auto message = [](const Step& step) -> std::string {
    Plan plan;
    plan.steps = {Wait{1s}, step};
    try {
      validate(plan);
    } catch (const PlanError& error) {
      return error.what();
    }
    return "accepted";
  };
  EXPECT_EQ(message(Kill{{3}}), "accepted");
  EXPECT_EQ(message(Kill{{4}}), "steps/1/kill/node: unknown broker 4; the brokers are 1, 2, 3");
  EXPECT_THAT(message(Kill{}), HasSubstr("must not be empty"));
  EXPECT_THAT(message(Wait{-1s}), HasSubstr("not a duration"));
}

// Makes valid plans that use every kind of step, and text that YAML could mistake for something else.
class PlanMaker {
 public:
  explicit PlanMaker(uint64_t seed) : random_(seed) {}

  Plan make() {
    Plan plan{.name = "n" + text(), .about = text(), .seed = random_() >> 1};
    plan.cluster.brokers[1].rack = flip() ? "east" : "";
    plan.cluster.network = {{time(), 1h}, 1000 * count()};
    plan.cluster.disk = {flip() ? sim::forever : time(), time(), maybe(count())};
    plan.topics = {{.name = "t", .replicas = {{2, 1}}},
                   {.name = "u", .partitions = 2, .config = {{"flush.ms", "5"}}}};
    plan.producers = {
        {"p", "t", {{"bootstrap.servers", "1,2"}}, 2048, maybe(count()), maybe(Rate{count(), 3s})}};
    plan.consumers = {{"c", {"t", "u"}, {}}};
    plan.steps = {Hold{"h", messages(), maybe(count())}, Step(Kill{nodes()}, "victim")};
    for (int left = 30; left > 0; --left) plan.steps.push_back(step(2));
    plan.settle = flip();
    plan.expect = {
        .acked = maybe(range()), .lost = range(), .state = {condition()}, .violations = {"reorder"}};
    if (flip()) plan.expect.errors = {{{"REQUEST_TIMED_OUT", range()}}};
    return plan;
  }

 private:
  bool flip() { return random_() % 2 == 0; }
  int64_t count() { return 2 + static_cast<int64_t>(random_() % 5000); }
  sim::Duration time() { return count() * pick<sim::Duration>({0ns, 1ns, 1us, 100ms}); }
  Range range() { return pick<Range>({{}, count(), {count(), Range::unbounded}, {1, count()}}); }
  Nodes nodes() { return pick<Nodes>({{1}, {"brokers"}, {2, "leader(t-0)"}}); }
  NullableText nullable() { return maybe(text()); }

  template <class T>
  T pick(const std::vector<T>& choices) {
    return choices[random_() % choices.size()];
  }

  template <class T>
  std::optional<T> maybe(const T& value) {
    return flip() ? std::optional<T>(value) : std::nullopt;
  }

  std::string text() {
    std::string made;
    for (auto pieces = random_() % 4; pieces > 0; --pieces) {
      made += pick<std::string>({"a",      " ",
                                 "null",   "~",
                                 "#",      ": ",
                                 ",",      "\"",
                                 "'",      "\\",
                                 "\n",     "\t",
                                 "$x",     "-",
                                 "[",      "}",
                                 ">1",     "*",
                                 "&",      "010",
                                 "\u201c", "\u201d",
                                 "\u00a0", "<<",
                                 "---",    std::string(1, '\0')});
    }
    return made;
  }

  MessageMatcher messages() {
    return {maybe(ApiKey::fetch),
            MessageMatcher::Kind::response,
            nodes(),
            {},
            maybe(PartitionName("u-1")),
            count()};
  }

  Condition condition() {
    using Leader = std::variant<Range, Node>;
    return pick<Condition>(
        {PartitionCondition{.partition = "t-0",
                            .view = maybe(Node(1)),
                            .leader = pick<Leader>({no_leader, Range(), Range(2), Node(2), Node("victim")}),
                            .isr = maybe(BrokerIds{}),
                            .hw = maybe(range()),
                            .replicas = {{2, {.leo = maybe(range())}}}},
         BrokerCondition{.broker = nodes(), .fenced = maybe(flip())},
         ConsumerCondition{.consumer = "c", .read = range(), .assigned = {{"t-0"}}}, HeldCondition{"h"}});
  }

  Step step(int depth) {
    if (depth > 0 && random_() % 6 == 0) {
      const Steps inner{step(depth - 1), step(depth - 1)};
      return pick<Step>({Repeat{3, inner}, Parallel{{inner, {inner[0]}}}, When{condition(), inner, 2},
                         When{EventMatcher{"after_append", nodes(), "t-0", count()}, inner}});
    }
    return pick<Step>({Produce{"p",
                               maybe(count()),
                               maybe<std::string>("u"),
                               maybe(0),
                               maybe(nullable()),
                               {nullable(), nullable()},
                               {{text(), nullable()}, {text(), nullable()}},
                               flip(),
                               flip()},
                       Wait{time()},
                       At{time()},
                       Until{condition(), time()},
                       Check{condition()},
                       Always{condition()},
                       Never{condition()},
                       Stop{nodes()},
                       Wipe{nodes()},
                       Destroy{nodes()},
                       Start{nodes()},
                       Pause{nodes()},
                       Resume{nodes()},
                       Flush{nodes()},
                       Isolate{nodes()},
                       PowerLoss{nodes(), flip() ? PowerLoss::Keep::random : PowerLoss::Keep::all},
                       Damage{.node = nodes(),
                              .partition = "t-0",
                              .file = Damage::File::index,
                              .flip_byte = -count(),
                              .bit = 3},
                       Disk{.node = nodes(), .latency = time(), .stalled = maybe(flip())},
                       Skew{nodes(), -time()},
                       Link{nodes(), {"p"}, DurationRange{time(), 1h}, maybe(1000 * count()), flip()},
                       Cut{nodes(), {"c"}, flip()},
                       pick<Heal>({{}, {nodes()}, {nodes(), {"p"}}}),
                       Reset{nodes()},
                       Release{"h"},
                       Drop{messages(), count()},
                       Elect{"t-0", Elect::Type::unclean, flip()},
                       DeleteRecords{"t-0", count(), flip()},
                       CreateTopic{{.name = "v", .partitions = maybe(3)}, flip()},
                       DeleteTopic{"u", flip()},
                       Say{text()}});
  }

  std::mt19937_64 random_;
};

TEST(Writer, AnyPlanReadsBackEqual) {
  for (uint64_t seed = 1; seed <= 60; ++seed) {
    const Plan plan = PlanMaker(seed).make();
    const std::string yaml = write_plan(plan);
    ASSERT_EQ(refusal(yaml), "accepted") << yaml;
    ASSERT_TRUE(parsed(yaml) == plan) << yaml << write_plan(parsed(yaml));
  }
}

TEST(Reader, MangledFilesGiveAPlanOrAPlanError) {
  constexpr std::string_view marks = "[]{}:,-#&*!|>'\"$?% \n";
  std::mt19937_64 random(1);
  const std::string good =
      with_steps("  - produce: &p {by: shop, value: \"a b\"}\n  - repeat: {times: 2, do: [{produce: *p}]}");
  int refused = 0;
  for (int round = 0; round < 1000; ++round) {
    std::string text = good;
    for (int edit = 0; edit < 2; ++edit) {
      char& victim = text[random() % text.size()];
      victim = marks[random() % marks.size()];
    }
    refused += refusal(text).starts_with("s.yaml:") ? 1 : 0;
  }
  EXPECT_GT(refused, 900);
}

}  // namespace
}  // namespace ksim::plan
