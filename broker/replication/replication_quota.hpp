#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "broker/releases/settings.hpp"
#include "sim/kernel/time.hpp"

namespace ksim {

/// One broker's allowance for throttled replication in one direction: Kafka's ReplicationQuotaManager. It
/// measures the rate over about the last eleven seconds, so a throttle holds on average and not at each
/// moment.
class ReplicationQuota {
 public:
  /// A leader's meter notes every follower's fetch, throttled or not, so it has been running since `since`
  /// and a new throttle begins with a burst. A follower's starts with the first throttled bytes: sim::never.
  ReplicationQuota(const BrokerConfig& config, sim::Time since)
      : window_(config.replication_quota_window_size),
        windows_(config.replication_quota_window_num),
        next_tick_(since) {}

  void set_limit(std::int64_t bytes_a_second) { limit_ = bytes_a_second; }
  void record(std::int64_t bytes, sim::Time now);
  bool exceeded(sim::Time now);

 private:
  struct Sample {
    sim::Time start;
    sim::Time last;
    std::int64_t bytes = 0;
  };

  void add(std::int64_t bytes, sim::Time at);
  void tick_until(sim::Time now);

  sim::Duration window_;
  std::int32_t windows_;
  sim::Time next_tick_;
  std::int64_t limit_ = std::numeric_limits<std::int64_t>::max();
  // A ring, with one more than `windows_` when it is full.
  std::vector<Sample> samples_;
  std::size_t current_ = 0;
};

}  // namespace ksim
