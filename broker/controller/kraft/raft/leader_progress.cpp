#include "broker/controller/kraft/raft/leader_progress.hpp"

#include <algorithm>
#include <tuple>

namespace ksim {
namespace {

sim::Duration heartbeat_interval(const BrokerConfig& config) {
  return std::max<sim::Duration>(config.controller_quorum_fetch_timeout / 2, std::chrono::milliseconds(1));
}

}  // namespace

LeaderProgress::LeaderProgress(BrokerId self, const BrokerList& voters, Offset epoch_start,
                               const BrokerConfig& config, sim::Time now)
    : self_(self), epoch_start_(epoch_start), config_(config) {
  for (const BrokerId voter : voters) voters_.push_back({voter});
  if (is_only_voter()) return;
  restart_check(now);
  if (config.has.quorum_heartbeats) next_heartbeat_ = now;
}

// A record of an earlier epoch can be overwritten though a majority has it, so it commits only along with
// one of this epoch.
bool LeaderProgress::note_log_end(BrokerId node, Offset end) {
  Progress* voter = find(node);
  if (voter == nullptr) return false;
  voter->log_end = end;
  std::ranges::sort(voters_, [](const Progress& a, const Progress& b) {
    return std::tie(b.log_end, a.id) < std::tie(a.log_end, b.id);
  });
  const Offset with_majority = voters_[voters_.size() / 2].log_end;
  if (with_majority <= std::max(epoch_start_, high_watermark_)) return false;
  high_watermark_ = with_majority;
  return true;
}

void LeaderProgress::note_fetch(BrokerId node, sim::Time now) {
  Progress* voter = find(node);
  if (voter == nullptr) return;
  voter->informed = voter->has_fetched = true;
  voter->silent_from = now + heartbeat_interval(config_);
  if (std::ranges::count(voters_, true, &Progress::has_fetched) >= std::ssize(voters_) / 2)
    restart_check(now);
}

BrokerList LeaderProgress::successors() const {
  BrokerList others;
  for (const Progress& voter : voters_) {
    if (voter.id != self_) others.push_back(voter.id);
  }
  return others;
}

BrokerList LeaderProgress::take_uninformed(sim::Time now) {
  const bool periodic = config_.has.quorum_heartbeats;
  if (periodic && now < next_heartbeat_) return {};
  if (periodic) next_heartbeat_ = now + heartbeat_interval(config_);
  BrokerList uninformed;
  for (const Progress& voter : voters_) {
    const bool needs_it = periodic ? voter.silent_from <= now : !voter.informed;
    if (needs_it && voter.id != self_) uninformed.push_back(voter.id);
  }
  return uninformed;
}

void LeaderProgress::note_informed(BrokerId voter) { find(voter)->informed = true; }

LeaderProgress::Progress* LeaderProgress::find(BrokerId node) {
  const auto found = std::ranges::find(voters_, node, &Progress::id);
  return found == voters_.end() ? nullptr : &*found;
}

void LeaderProgress::restart_check(sim::Time now) {
  for (Progress& voter : voters_) voter.has_fetched = false;
  if (config_.has.check_quorum) resign_at_ = now + config_.controller_quorum_fetch_timeout * 3 / 2;
}

}  // namespace ksim
