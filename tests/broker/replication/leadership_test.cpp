#include "broker/replication/leadership.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "broker/replication/truncation.hpp"

namespace ksim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr BrokerId b1{1};
constexpr BrokerId b2{2};
constexpr BrokerId b3{3};
constexpr BrokerEpoch registered{7};

/// Broker 1 leads replicas 1, 2 and 3 from offset 10, with a lag limit of 30 s.
class Leader : public testing::Test {
 protected:
  void lead(const BrokerList& isr) {
    for (const BrokerId id : {b1, b2, b3}) register_broker(id, registered, false);
    leadership.assign(as_span(BrokerList{b1, b2, b3}), as_span(isr));
    leadership.begin_epoch(Offset(10), sim::Time{});
  }
  void register_broker(BrokerId id, BrokerEpoch epoch, bool fenced) {
    RegisterBrokerRecord record;
    record.broker_id = id;
    record.broker_epoch = epoch;
    record.fenced = fenced;
    record.end_points.emplace_back();
    record.log_dirs.push_back({1, static_cast<std::uint64_t>(id.value)});
    ASSERT_TRUE(metadata.apply(record));
  }
  FollowerProgress& fetch(BrokerId id, std::int64_t offset, std::int64_t leader_end, sim::Duration at) {
    FollowerProgress& follower = *leadership.follower(id);
    follower.log_end = {Offset(offset)};
    follower.broker_epoch = registered;
    follower.record_fetch(Offset(offset), Offset(leader_end), sim::Time(at), config.has);
    return follower;
  }
  std::optional<std::int64_t> high_watermark(std::int64_t leader_end, sim::Duration at, int min_isr = 1) {
    const LogPosition end{Offset(leader_end)};
    const LogPosition* candidate = leadership.high_watermark_candidate(end, min_isr, sim::Time(at));
    return candidate != nullptr ? std::optional(candidate->offset.value) : std::nullopt;
  }

  MetadataImage metadata;
  BrokerConfig config;
  Leadership leadership{b1, metadata, config};
};

TEST_F(Leader, TheHighWatermarkWaitsUntilEveryIsrMemberHasFetched) {
  lead({b1, b2, b3});
  fetch(b2, 20, 20, 1s);
  EXPECT_EQ(high_watermark(20, 1s), -1);
  fetch(b3, 15, 20, 1s);
  EXPECT_EQ(high_watermark(20, 1s), 15);
}

TEST_F(Leader, TheHighWatermarkFreezesBelowTheMinimumIsrWhichReplicasCap) {
  lead({b1, b2});
  fetch(b2, 20, 20, 1s);
  EXPECT_EQ(high_watermark(20, 1s, 2), 20);
  EXPECT_EQ(high_watermark(20, 1s, 3), std::nullopt);
  EXPECT_EQ(leadership.effective_min_isr(5), 3U);
}

TEST_F(Leader, TheHighWatermarkWaitsForARecentlyCaughtUpOutsiderUnlessFenced) {
  lead({b1});
  fetch(b2, 12, 12, 1s);
  EXPECT_EQ(high_watermark(20, 31s), 12);
  EXPECT_EQ(high_watermark(20, 32s), 20);
  register_broker(b2, registered, true);
  EXPECT_EQ(high_watermark(20, 2s), 20);
}

TEST_F(Leader, ANewcomerCountsWhenProposedAndALeaverUntilCommitted) {
  lead({b1, b2});
  fetch(b2, 30, 30, 0s);
  fetch(b3, 12, 30, 0s);
  leadership.propose_expansion(b3);
  EXPECT_EQ(high_watermark(40, 60s), 12);
  EXPECT_THAT(leadership.out_of_sync(Offset(40), sim::Time(60s)), IsEmpty());
  leadership.withdraw_proposal();
  leadership.propose_shrink({b2});
  EXPECT_THAT(leadership.proposed_isr(), ElementsAre(b1));
  EXPECT_EQ(high_watermark(40, 60s), 30);
  leadership.commit(as_span(BrokerList{b1}));
  EXPECT_EQ(high_watermark(40, 60s), 40);
}

TEST_F(Leader, KeepingUpWithThePreviousEndCountsAsCaughtUp) {
  lead({b1, b2, b3});
  for (int second = 1; second <= 40; ++second) {
    fetch(b2, 10 + second - 1, 10 + second, second * 1s);
    fetch(b3, 10, 10 + second, second * 1s);
  }
  EXPECT_THAT(leadership.out_of_sync(Offset(50), sim::Time(40s)), ElementsAre(b3));
}

TEST_F(Leader, ASilentFollowerStaysWhileItHasEverything) {
  lead({b1, b2});
  fetch(b2, 10, 10, 0s);
  EXPECT_THAT(leadership.out_of_sync(Offset(10), sim::Time(1h)), IsEmpty());
  EXPECT_THAT(leadership.out_of_sync(Offset(11), sim::Time(1h)), ElementsAre(b2));
}

TEST_F(Leader, JoiningNeedsTheEpochStartAndTheRegisteredIncarnation) {
  lead({b1});
  EXPECT_FALSE(leadership.may_join(fetch(b2, 5, 10, 1s), Offset(5)));
  EXPECT_TRUE(leadership.may_join(fetch(b2, 10, 10, 1s), Offset(5)));
  register_broker(b2, registered + 1, false);
  EXPECT_FALSE(leadership.may_join(fetch(b2, 10, 10, 1s), Offset(5)));
  EXPECT_TRUE(leadership.is_stale(b2, registered));
}

TEST_F(Leader, TheLowWatermarkCountsLiveFollowersOutsideTheIsr) {
  lead({b1, b2});
  leadership.follower(b2)->log_start = Offset(6);
  leadership.follower(b3)->log_start = Offset(2);
  EXPECT_EQ(leadership.low_watermark(Offset(8)), Offset(2));
  register_broker(b3, registered, true);
  EXPECT_EQ(leadership.low_watermark(Offset(8)), Offset(6));
}

TEST_F(Leader, Before09ABurstEvictsAFollowerThatHasJustFetched) {
  config.has.isr_by_time = false;
  lead({b1, b2, b3});
  fetch(b2, 10, 10, 1s);
  EXPECT_THAT(leadership.out_of_sync(Offset(4010), sim::Time(1s)), IsEmpty());
  // Nothing is known of broker 3's LEO, so only its silence can count against it.
  EXPECT_THAT(leadership.out_of_sync(Offset(4011), sim::Time(1s)), ElementsAre(b2));
  EXPECT_THAT(leadership.out_of_sync(Offset(10), sim::Time(31s)), ElementsAre(b3));
}

TEST_F(Leader, Before0102AFollowerMustReachTheVeryEnd) {
  config.has.caught_up_at_previous_fetch = false;
  lead({b1, b2});
  for (int second = 1; second <= 40; ++second) fetch(b2, 10 + second - 1, 10 + second, second * 1s);
  EXPECT_THAT(leadership.out_of_sync(Offset(50), sim::Time(40s)), ElementsAre(b2));
  fetch(b2, 60, 60, 41s);
  fetch(b3, 55, 55, 41s);
  EXPECT_EQ(high_watermark(60, 41s), 60);
}

TEST_F(Leader, Before21SilenceEvictsAFollowerThatHasEverything) {
  config.has.level_followers_stay = false;
  lead({b1, b2});
  fetch(b2, 10, 10, 0s);
  EXPECT_TRUE(leadership.may_shrink(Offset(10)));
  EXPECT_THAT(leadership.out_of_sync(Offset(10), sim::Time(31s)), ElementsAre(b2));
}

TEST_F(Leader, Before37TheHighWatermarkIgnoresTheMinimumWhichNothingCaps) {
  config.has.strict_min_isr = config.has.min_isr_capped = false;
  lead({b1});
  EXPECT_EQ(high_watermark(20, 1s, 2), 20);
  EXPECT_EQ(leadership.effective_min_isr(5), 5U);
}

TEST_F(Leader, EachConditionOfJoiningHasItsOwnSwitch) {
  lead({b1});
  config.has.isr_needs_epoch_start = false;
  EXPECT_TRUE(leadership.may_join(fetch(b2, 5, 10, 1s), Offset(5)));
  register_broker(b2, registered, true);
  EXPECT_FALSE(leadership.may_join(fetch(b2, 5, 10, 1s), Offset(5)));
  config.has.fenced_brokers_leave_isr = false;
  EXPECT_TRUE(leadership.may_join(fetch(b2, 5, 10, 1s), Offset(5)));
  config.coordinator = CoordinatorMode::zookeeper;
  EXPECT_FALSE(leadership.may_join(fetch(b2, 5, 10, 1s), Offset(5)));
  config.has.dead_followers_stay_out = false;
  EXPECT_TRUE(leadership.may_join(fetch(b2, 5, 10, 1s), Offset(5)));
}

TEST_F(Leader, Before36TheHighWatermarkWaitsForAFencedOutsider) {
  config.has.hw_ignores_ineligible = false;
  lead({b1});
  fetch(b2, 12, 12, 1s);
  register_broker(b2, registered, true);
  EXPECT_EQ(high_watermark(20, 2s), 12);
}

TEST_F(Leader, AnIsrWriteToZooKeeperHoldsTheHighWatermark) {
  config.has.alter_partition = false;
  lead({b1});
  fetch(b2, 20, 20, 1s);
  leadership.propose_expansion(b2);
  EXPECT_EQ(high_watermark(20, 1s), std::nullopt);
  leadership.withdraw_proposal();
  EXPECT_EQ(high_watermark(20, 1s), 20);
}

TEST(Truncation, AnEpochBumpRestartsAFollowerOfTheSameLeaderByEra) {
  Switches has;
  EXPECT_TRUE(truncates_in_new_epoch(has, LeaderEpoch(3), LeaderEpoch(4)));
  has.fetch_fencing = false;
  EXPECT_FALSE(truncates_in_new_epoch(has, LeaderEpoch(3), LeaderEpoch(4)));
  EXPECT_TRUE(truncates_in_new_epoch(has, LeaderEpoch(3), LeaderEpoch(5)));
  has.truncates_after_missed_epoch = false;
  EXPECT_FALSE(truncates_in_new_epoch(has, LeaderEpoch(3), LeaderEpoch(5)));
}

TEST(Truncation, FallsBackToAnEpochThatBothHave) {
  const auto end = [](int epoch, int offset) { return EpochEnd{LeaderEpoch(epoch), Offset(offset)}; };
  EXPECT_FALSE(has_diverged(end(2, 20), LeaderEpoch(2), Offset(20)));
  EXPECT_TRUE(has_diverged(end(2, 19), LeaderEpoch(2), Offset(20)));
  EXPECT_TRUE(has_diverged(end(1, 21), LeaderEpoch(2), Offset(21)));
  EXPECT_EQ(truncation_target(end(1, 21), end(1, 11), Offset(21)), Offset(11));
  EXPECT_EQ(truncation_target(end(1, 8), end(1, 11), Offset(21)), Offset(8));
  EXPECT_EQ(truncation_target(end(3, 8), end(2, 15), Offset(21)), Offset(15));
}

}  // namespace
}  // namespace ksim
