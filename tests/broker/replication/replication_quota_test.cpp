#include "broker/replication/replication_quota.hpp"

#include <gtest/gtest.h>

#include <chrono>

namespace ksim {
namespace {

constexpr std::int64_t fetch_bytes = 1 << 20;

sim::Time at_second(std::int64_t second) { return sim::Time{} + std::chrono::seconds(second); }

/// Fetches whenever the quota allows, and looks again each second, as a follower does.
std::int64_t bytes_moved(ReplicationQuota& quota, std::int64_t from, std::int64_t until) {
  std::int64_t total = 0;
  for (std::int64_t second = from; second < until; ++second) {
    for (; !quota.exceeded(at_second(second)); total += fetch_bytes)
      quota.record(fetch_bytes, at_second(second));
  }
  return total;
}

TEST(ReplicationQuota, HoldsItsRateOnAverage) {
  ReplicationQuota quota({}, sim::never);
  quota.set_limit(10 * fetch_bytes);
  const std::int64_t rate = bytes_moved(quota, 0, 600) / 600;
  EXPECT_GT(rate, 8 * fetch_bytes);
  EXPECT_LT(rate, 11 * fetch_bytes);
}

TEST(ReplicationQuota, LetsAWholeFetchThroughEachTimeItHasForgottenTheLast) {
  ReplicationQuota quota({}, sim::never);
  quota.set_limit(1);
  EXPECT_EQ(bytes_moved(quota, 0, 110), 10 * fetch_bytes);
}

TEST(ReplicationQuota, ALeaderBeginsWithABurstAndAFollowerDoesNot) {
  ReplicationQuota leader({}, at_second(0));
  ReplicationQuota follower({}, sim::never);
  leader.set_limit(fetch_bytes);
  follower.set_limit(fetch_bytes);
  EXPECT_EQ(bytes_moved(leader, 3600, 3601), 12 * fetch_bytes);
  EXPECT_EQ(bytes_moved(follower, 3600, 3601), 2 * fetch_bytes);
}

TEST(ReplicationQuota, IsNeverExceededWithoutALimit) {
  ReplicationQuota quota({}, sim::never);
  quota.record(fetch_bytes << 20, at_second(1));
  EXPECT_FALSE(quota.exceeded(at_second(1)));
}

}  // namespace
}  // namespace ksim
