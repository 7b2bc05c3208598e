#include "broker/replication/leadership.hpp"

#include <algorithm>

namespace ksim {

// Under steady load a follower never quite reaches the leader's end, so reaching where the end was at its
// previous fetch counts as having been caught up then.
void FollowerProgress::record_fetch(Offset fetch_offset, Offset leader_end, sim::Time now,
                                    const Switches& has) {
  if (fetch_offset >= leader_end) {
    last_caught_up = std::max(last_caught_up, now);
  } else if (fetch_offset >= leader_end_at_last_fetch && has.caught_up_at_previous_fetch) {
    last_caught_up = std::max(last_caught_up, last_fetch);
  }
  leader_end_at_last_fetch = std::max(leader_end_at_last_fetch, leader_end);
  last_fetch = now;
}

void Leadership::assign(BrokerSpan replicas, BrokerSpan isr) {
  decltype(followers_) assigned;
  for (const BrokerId id : replicas) {
    if (id == self_) continue;
    const FollowerProgress* known = follower(id);
    assigned.push_back(known != nullptr ? *known : FollowerProgress{id});
  }
  followers_ = std::move(assigned);
  commit(isr);
}

void Leadership::begin_epoch(Offset leader_end, sim::Time now, sim::Time following_since) {
  const bool led_before = epoch_start_.valid();
  epoch_start_ = leader_end;
  for (FollowerProgress& progress : followers_) {
    if (!config_.has.isr_by_time) {
      progress.log_end = {};
      progress.last_fetch = now;
    } else if (!config_.has.caught_up_at_previous_fetch) {
      if (!led_before) progress.last_caught_up = following_since;
    } else {
      progress.last_caught_up = contains(isr_, progress.id) ? now : FollowerProgress::long_ago;
      if (!led_before) continue;
      progress.last_fetch = progress.last_caught_up;
      progress.leader_end_at_last_fetch = leader_end;
    }
  }
}

void Leadership::commit(BrokerSpan isr) {
  isr_.assign(isr.begin(), isr.end());
  withdraw_proposal();
}

FollowerProgress* Leadership::follower(BrokerId id) {
  const auto found = std::ranges::find(followers_, id, &FollowerProgress::id);
  return found != followers_.end() ? &*found : nullptr;
}

std::size_t Leadership::effective_min_isr(std::int32_t configured) const {
  const auto wanted = static_cast<std::size_t>(configured);
  return wanted > followers_.size() + 1 && config_.has.min_isr_capped ? followers_.size() + 1 : wanted;
}

const LogPosition* Leadership::high_watermark_candidate(const LogPosition& leader_end, std::int32_t min_isr,
                                                        sim::Time now) const {
  if ((isr_.size() < effective_min_isr(min_isr) && config_.has.strict_min_isr) || locked_by_isr_write()) {
    return nullptr;
  }
  // Old releases look at the ISR, not at the assigned replicas.
  if (!config_.has.caught_up_at_previous_fetch && !unassigned_members().empty()) return nullptr;
  const LogPosition* lowest = &leader_end;
  for (const FollowerProgress& progress : followers_) {
    if (progress.log_end.offset >= lowest->offset) continue;
    if (contains(isr_, progress.id) || progress.id == joining_ ||
        is_about_to_join(progress, leader_end.offset, now)) {
      lowest = &progress.log_end;
    }
  }
  return lowest;
}

Offset Leadership::low_watermark(Offset leader_start) const {
  Offset lowest = leader_start;
  for (const FollowerProgress& progress : followers_) {
    if (live_broker(progress.id) != nullptr) lowest = std::min(lowest, progress.log_start);
  }
  return lowest;
}

bool Leadership::is_stale(BrokerId broker, BrokerEpoch fetch_epoch) const {
  const BrokerImage* known = live_broker(broker);
  return fetch_epoch.valid() && known != nullptr && known->epoch > fetch_epoch &&
         config_.has.stale_fetches_refused;
}

bool Leadership::may_join(const FollowerProgress& follower, Offset high_watermark) const {
  if (contains(isr_, follower.id) || pending_ != Pending::nothing) return false;
  // A new leader's HW can lag its predecessor's, so the HW alone does not cover all that was committed.
  if (config_.has.isr_needs_epoch_start && follower.log_end.offset < epoch_start_) return false;
  return follower.log_end.offset >= high_watermark && is_eligible(follower);
}

bool Leadership::may_shrink(Offset leader_end) const {
  if (!config_.has.level_followers_stay || !config_.has.isr_by_time) return isr_.size() > 1;
  if (config_.coordinator == CoordinatorMode::zookeeper && !unassigned_members().empty()) return true;
  return std::ranges::any_of(followers_, [&](const FollowerProgress& progress) {
    return progress.log_end.offset != leader_end && contains(isr_, progress.id);
  });
}

BrokerList Leadership::out_of_sync(Offset leader_end, sim::Time now) const {
  if (pending_ != Pending::nothing) return {};
  BrokerList lagging = unassigned_members();
  // Kafka's check throws when it meets such a member.
  if (!lagging.empty() && !config_.has.unassigned_members_leave) return {};
  for (const FollowerProgress& progress : followers_) {
    if (contains(isr_, progress.id) && !is_caught_up(progress, leader_end, now))
      lagging.push_back(progress.id);
  }
  return lagging;
}

void Leadership::propose_expansion(BrokerId follower) {
  pending_ = Pending::expansion;
  joining_ = follower;
  proposed_isr_ = isr_;
  proposed_isr_.push_back(follower);
}

void Leadership::propose_shrink(const BrokerList& leavers) {
  pending_ = Pending::shrink;
  for (const BrokerId member : isr_) {
    if (!contains(leavers, member)) proposed_isr_.push_back(member);
  }
}

void Leadership::withdraw_proposal() {
  pending_ = Pending::nothing;
  joining_ = {};
  proposed_isr_.clear();
}

BrokerList Leadership::unassigned_members() const {
  BrokerList members;
  for (const BrokerId member : isr_) {
    if (member != self_ && std::ranges::count(followers_, member, &FollowerProgress::id) == 0)
      members.push_back(member);
  }
  return members;
}

bool Leadership::is_caught_up(const FollowerProgress& follower, Offset leader_end, sim::Time now) const {
  if (!config_.has.isr_by_time) {
    const Offset end = follower.log_end.offset;
    return now - follower.last_fetch <= config_.replica_lag_time_max &&
           (!end.valid() || leader_end - end <= config_.replica_lag_max_messages);
  }
  return (follower.log_end.offset == leader_end && config_.has.level_followers_stay) ||
         now - follower.last_caught_up <= config_.replica_lag_time_max;
}

// Unless the HW waits for such a follower, it might never reach a moving HW.
bool Leadership::is_about_to_join(const FollowerProgress& follower, Offset leader_end, sim::Time now) const {
  return config_.has.caught_up_at_previous_fetch && config_.has.isr_by_time &&
         is_caught_up(follower, leader_end, now) &&
         (!config_.has.hw_ignores_ineligible || is_eligible(follower));
}

const BrokerImage* Leadership::live_broker(BrokerId id) const {
  const BrokerImage* broker = metadata_.broker(id);
  return broker != nullptr && !broker->fenced ? broker : nullptr;
}

bool Leadership::is_eligible(const FollowerProgress& follower) const {
  const BrokerImage* broker = live_broker(follower.id);
  if (config_.coordinator == CoordinatorMode::zookeeper)
    return broker != nullptr || !config_.has.dead_followers_stay_out;
  if (broker == nullptr || broker->in_controlled_shutdown) return !config_.has.fenced_brokers_leave_isr;
  return follower.broker_epoch &&
         (!follower.broker_epoch->valid() || *follower.broker_epoch == broker->epoch);
}

}  // namespace ksim
