#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "broker/releases/features.hpp"
#include "broker/releases/setting_table.hpp"

namespace ksim {
namespace {

using namespace std::chrono_literals;

auto is_refused(const char* text) {
  return testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(text));
}

Software kafka(std::string_view name, SwitchFlips flips = {}) {
  const Release release = Release::parse(name);
  return {release, default_coordinator(release), std::nullopt, std::move(flips)};
}

TEST(SettingHistory, EachReleasesListedDefaultsAreTheOnesThatItRuns) {
  for (const Release release : Release::all()) {
    if (release != release.last_patch()) continue;
    SCOPED_TRACE(release.name());
    const Software software = kafka(release.name());
    std::map<SettingScope, Settings> listed;
    for (const SettingInfo& info : modelled_settings(release)) {
      listed[info.scope].emplace(info.name, info.default_value.value_or("null"));
    }
    const BrokerConfig broker = make_broker_config({}, software);
    EXPECT_EQ(make_broker_config(listed[SettingScope::broker], software), broker);
    EXPECT_EQ(make_topic_config(broker, listed[SettingScope::topic]), broker.topic_defaults);
    EXPECT_EQ(make_producer_config(listed[SettingScope::producer], software).linger,
              make_producer_config({}, software).linger);
    EXPECT_EQ(make_consumer_config(listed[SettingScope::consumer], software).request_timeout,
              make_consumer_config({}, software).request_timeout);
    EXPECT_EQ(make_admin_config(listed[SettingScope::admin], software).retries,
              make_admin_config({}, software).retries);
  }
}

TEST(SettingHistory, DefaultsChangeWithTheirRelease) {
  EXPECT_TRUE(make_broker_config({}, kafka("0.10.2")).topic_defaults.unclean_leader_election_enable);
  EXPECT_FALSE(make_broker_config({}, kafka("0.11.0.0")).topic_defaults.unclean_leader_election_enable);
  EXPECT_EQ(make_broker_config({}, kafka("2.4")).zookeeper_connection_timeout, 6s);
  EXPECT_EQ(make_broker_config({}, kafka("2.5.0")).replica_lag_time_max, 30s);
  EXPECT_EQ(make_producer_config({}, kafka("2.0")).retries, 0);
  EXPECT_EQ(make_producer_config({}, kafka("2.8")).acks, 1);
  EXPECT_EQ(make_consumer_config({}, kafka("0.10.0")).request_timeout, 40s);
  EXPECT_EQ(make_consumer_config({}, kafka("1.1")).request_timeout, 305s);
}

TEST(SettingHistory, DefaultIdempotenceDidNothingInTwoPatches) {
  for (const char* name : {"2.8", "3.0.0", "3.1.0"})
    EXPECT_FALSE(make_producer_config({}, kafka(name)).enable_idempotence) << name;
  for (const char* name : {"3.0.1", "3.1.1", "3.2.0"})
    EXPECT_TRUE(make_producer_config({}, kafka(name)).enable_idempotence) << name;
  EXPECT_TRUE(make_producer_config({{"enable.idempotence", "true"}}, kafka("3.0.0")).enable_idempotence);
  EXPECT_FALSE(make_producer_config({{"max.in.flight.requests.per.connection", "6"}}, kafka("3.9"))
                   .enable_idempotence);
}

TEST(SettingHistory, AskingForIdempotenceChangesOldDefaults) {
  const ProducerConfig config = make_producer_config({{"enable.idempotence", "true"}}, kafka("0.11"));
  EXPECT_EQ(config.acks, -1);
  EXPECT_GT(config.retries, 0);
  EXPECT_EQ(config.max_in_flight_requests_per_connection, 1);
}

TEST(SettingHistory, ASettingThatIsNotReadChangesNothingUnlessItsSwitchIsFlipped) {
  const Settings lag{{"replica.lag.max.messages", "7"}};
  EXPECT_EQ(make_broker_config(lag, kafka("0.8.2")).replica_lag_max_messages, 7);
  EXPECT_EQ(make_broker_config(lag), BrokerConfig{});
  EXPECT_EQ(make_broker_config(lag, kafka("4.4", {{"isr-by-time", false}})).replica_lag_max_messages, 7);
  EXPECT_NO_THROW(make_producer_config({{"delivery.timeout.ms", "1"}}, kafka("2.0")));
  EXPECT_FALSE(has_effect(SettingScope::broker, "zookeeper.session.timeout.ms", kafka("3.9")));
  EXPECT_TRUE(has_effect(SettingScope::broker, "zookeeper.session.timeout.ms", kafka("3.2")));
}

TEST(SettingHistory, WhatAReleaseNeverHadIsRefused) {
  const auto producer = [](const char* release, const char* name, const char* value) {
    return [=] { make_producer_config({{name, value}}, kafka(release)); };
  };
  const auto topic = [](const char* release, const char* name, const char* value) {
    return [=] { check_topic_settings(make_broker_config({}, kafka(release)), {{name, value}}); };
  };
  EXPECT_THAT(producer("0.10", "enable.idempotence", "true"), is_refused("needs Kafka 0.11.0.0"));
  EXPECT_NO_THROW(producer("0.10", "enable.idempotence", "false")());
  EXPECT_THAT(producer("2.0", "compression.type", "zstd"), is_refused("needs Kafka 2.1.0"));
  EXPECT_THAT(topic("3.5", "message.timestamp.after.max.ms", "5"), is_refused("came with Kafka 3.6.0"));
  EXPECT_THAT(topic("4.4", "message.format.version", "2.4"), is_refused("was removed in Kafka 4.0.0"));
  EXPECT_THAT(topic("2.4", "message.format.version", "0.10.2"), is_refused("not supported"));
  EXPECT_THAT(topic("4.1", "segment.bytes", "1000"), is_refused("at least 1048576"));
  EXPECT_NO_THROW(topic("4.0", "segment.bytes", "1000")());
}

TEST(Features, ClientsAndBrokersOfDifferentReleases) {
  const auto talk = [](const char* client, const char* broker) {
    return [=] { require_compatible(Release::parse(client), Release::parse(broker)); };
  };
  EXPECT_NO_THROW(talk("0.8.2", "3.9")());
  EXPECT_NO_THROW(talk("3.9", "0.10.0")());
  EXPECT_NO_THROW(talk("0.9.0.1", "0.9.0.0")());
  EXPECT_THAT(talk("4.0", "2.0"), is_refused("KIP-896"));
  EXPECT_THAT(talk("2.0", "4.0"), is_refused("KIP-896"));
  EXPECT_THAT(talk("0.10.1", "0.10.0"), is_refused("no older"));
}

}  // namespace
}  // namespace ksim
