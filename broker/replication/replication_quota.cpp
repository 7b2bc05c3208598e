#include "broker/replication/replication_quota.hpp"

#include <algorithm>
#include <chrono>

namespace ksim {

void ReplicationQuota::record(std::int64_t bytes, sim::Time now) {
  tick_until(now);
  add(bytes, now);
}

bool ReplicationQuota::exceeded(sim::Time now) {
  tick_until(now);
  std::int64_t bytes = 0;
  sim::Time oldest = now;
  for (Sample& sample : samples_) {
    if ((now - sample.last) / window_ >= windows_) sample = {now, now};
    bytes += sample.bytes;
    oldest = std::min(oldest, sample.start);
  }
  const sim::Duration second = std::chrono::seconds(1);
  return __int128_t{bytes} * second.count() > __int128_t{limit_} * std::max(now - oldest, window_).count();
}

void ReplicationQuota::add(std::int64_t bytes, sim::Time at) {
  if (samples_.empty()) samples_.push_back({at, at});
  if (at - samples_[current_].start >= window_) {
    current_ = (current_ + 1) % (static_cast<std::size_t>(windows_) + 1);
    samples_.resize(std::max(samples_.size(), current_ + 1));
    samples_[current_] = {at, at};
  }
  samples_[current_].last = at;
  samples_[current_].bytes += bytes;
}

// Makes up for the fetches that were not throttled, so that those cost nothing.
void ReplicationQuota::tick_until(sim::Time now) {
  if (next_tick_ > now) return;
  const std::int64_t forgotten = (now - next_tick_) / window_ - windows_ - 1;
  if (forgotten > 0) next_tick_ += forgotten * window_;
  for (; next_tick_ <= now; next_tick_ += window_ / 2) add(0, next_tick_);
}

}  // namespace ksim
