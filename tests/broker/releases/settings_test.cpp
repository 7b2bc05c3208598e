#include "broker/releases/settings.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "broker/releases/setting_table.hpp"

namespace ksim {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using testing::ThrowsMessage;

auto refuses_with(const char* text) { return ThrowsMessage<SettingError>(HasSubstr(text)); }

TEST(Settings, EachListedDefaultIsTheStructsDefault) {
  std::map<SettingScope, Settings> defaults;
  for (const SettingInfo& info : modelled_settings()) {
    EXPECT_TRUE(is_kafka_setting(info.scope, info.name)) << info.name;
    defaults[info.scope].emplace(info.name, info.default_value.value_or("null"));
  }
  EXPECT_EQ(make_broker_config(defaults[SettingScope::broker]), BrokerConfig{});
  EXPECT_EQ(make_topic_config({}, defaults[SettingScope::topic]), TopicConfig{});
  EXPECT_EQ(make_producer_config(defaults[SettingScope::producer]), ProducerConfig{});
  EXPECT_EQ(make_consumer_config(defaults[SettingScope::consumer]), ConsumerConfig{});
  EXPECT_EQ(make_admin_config(defaults[SettingScope::admin]), AdminConfig{});
}

TEST(Settings, TheFinestRetentionUnitWinsAndTheTopicWinsOverAll) {
  const auto retention = [](const Settings& broker, const Settings& topic = {}) {
    return make_topic_config(make_broker_config(broker), topic).retention;
  };
  EXPECT_EQ(retention({{"log.retention.hours", "2"}}), 2h);
  EXPECT_EQ(retention({{"log.retention.hours", "2"}, {"log.retention.minutes", "3"}}), 3min);
  EXPECT_EQ(retention({{"log.retention.ms", "4"}, {"log.retention.minutes", "3"}}), 4ms);
  EXPECT_EQ(retention({{"log.retention.ms", "4"}}, {{"retention.ms", "5"}}), 5ms);
  EXPECT_EQ(retention({{"log.retention.hours", "-1"}}), sim::forever);
  EXPECT_EQ(retention({{"log.retention.hours", "2147483647"}}), sim::forever);
}

TEST(Settings, FlushTimeFallsBackToTheSchedulersInterval) {
  EXPECT_EQ(make_broker_config({{"log.flush.scheduler.interval.ms", "700"}}).topic_defaults.flush, 700ms);
}

TEST(Settings, IdempotenceGivesWayOnlyIfItWasNotAskedFor) {
  EXPECT_FALSE(make_producer_config({{"acks", "1"}}).enable_idempotence);
  EXPECT_FALSE(make_producer_config({{"retries", "0"}}).enable_idempotence);
  EXPECT_TRUE(make_producer_config({{"acks", "-1"}}).enable_idempotence);
  EXPECT_THAT([] { make_producer_config({{"acks", "1"}, {"enable.idempotence", "true"}}); },
              refuses_with("acks: all"));
  EXPECT_THAT([] { make_producer_config({{"retries", "0"}, {"enable.idempotence", "true"}}); },
              refuses_with("retries"));
}

TEST(Settings, MoreThanFiveRequestsInFlightNeedIdempotenceTurnedOff) {
  Settings settings{{"max.in.flight.requests.per.connection", "6"}, {"acks", "1"}};
  EXPECT_THAT([&] { make_producer_config(settings); }, refuses_with("enable.idempotence: false"));
  settings["enable.idempotence"] = "FALSE";
  EXPECT_EQ(make_producer_config(settings).max_in_flight_requests_per_connection, 6);
}

TEST(Settings, DefaultsFollowTheSettingsThatTheyDependOn) {
  EXPECT_EQ(make_producer_config({{"request.timeout.ms", "200000"}}).delivery_timeout, 200005ms);
  EXPECT_THAT([] { make_producer_config({{"delivery.timeout.ms", "30000"}}); }, refuses_with("(30005)"));
  EXPECT_EQ(make_admin_config({{"request.timeout.ms", "90000"}}).default_api_timeout, 90s);
  EXPECT_EQ(make_consumer_config({{"reconnect.backoff.ms", "7"}}).reconnect_backoff_max, 7ms);
}

TEST(Settings, BootstrapServersBecomeHostNames) {
  EXPECT_THAT(make_consumer_config({{"bootstrap.servers", "2, broker-3:9092"}}).bootstrap_servers,
              testing::ElementsAre("broker-2", "broker-3"));
}

TEST(Settings, MistakesAreNamed) {
  const auto topic = [](const char* name, const char* value) {
    return [=] { check_setting(SettingScope::topic, name, value); };
  };
  EXPECT_THAT(topic("min.insync.replica", "2"), refuses_with("did you mean 'min.insync.replicas'?"));
  EXPECT_THAT(topic("acks", "1"), refuses_with("belongs in producer settings"));
  EXPECT_THAT(topic("segment.bytes", "10"), refuses_with("from 14 to 2147483647, not '10'"));
  EXPECT_THAT(topic("retention.ms", "7d"), refuses_with("milliseconds"));
  EXPECT_THAT(topic("cleanup.policy", "compact,delete"), refuses_with("not supported yet"));
  EXPECT_NO_THROW(topic("cleanup.policy", "delete")());
  EXPECT_THAT([] { make_broker_config({{"replica.lag.time.max.ms", "100"}}); },
              refuses_with("replica.fetch.wait.max.ms"));
}

TEST(Settings, OnlyRealSettingsWithNoEffectAreIgnored) {
  EXPECT_TRUE(is_ignored_setting(SettingScope::broker, "num.network.threads"));
  EXPECT_TRUE(is_ignored_setting(SettingScope::broker, "listener.name.internal.ssl.key.password"));
  EXPECT_FALSE(is_ignored_setting(SettingScope::producer, "acks"));
  EXPECT_FALSE(is_ignored_setting(SettingScope::consumer, "group.id"));
  EXPECT_FALSE(is_ignored_setting(SettingScope::producer, "no.such.setting"));
}

}  // namespace
}  // namespace ksim
