#include "broker/controller/kraft/raft/quorum_state.hpp"

#include <algorithm>
#include <utility>

#include "sim/kernel/assert.hpp"

namespace ksim {

QuorumState::QuorumState(BrokerId self, BrokerList voters, const BrokerConfig& config, sim::Random random)
    : self_(self),
      voters_(std::move(voters)),
      is_voter_(contains(voters_, self)),
      config_(config),
      random_(random) {}

std::optional<RoleChange> QuorumState::take_change() {
  if (changes_.empty()) return std::nullopt;
  const RoleChange change = changes_.front();
  changes_.pop_front();
  return change;
}

// A leader never resumes its epoch, since it may have lost records that others have fetched.
void QuorumState::recover(const ElectionState& stored, LeaderEpoch last_log_epoch, sim::Time now) {
  constexpr RoleReason started = RoleReason::started;
  if (stored.epoch < last_log_epoch) {
    enter(QuorumRole::unattached, {last_log_epoch}, started, election_deadline(now));
  } else if (stored.leader == self_) {
    enter(QuorumRole::resigned, stored, started, election_deadline(now));
  } else if (stored.leader.valid() && stored.voted_for != self_) {
    enter(QuorumRole::follower, stored, started, now + config_.controller_quorum_fetch_timeout);
  } else if (stored.voted_for == self_) {
    candidacies_ = 1;
    enter(QuorumRole::candidate, {stored.epoch, {}, self_}, started, election_deadline(now));
    advance_if_won(now);
  } else {
    enter(QuorumRole::unattached, stored, started, election_deadline(now));
  }
  if (is_voter_ && voters_.size() == 1 && role_ != QuorumRole::leader) stand(RoleReason::timeout, now);
}

void QuorumState::time_out(sim::Time now) {
  constexpr RoleReason timeout = RoleReason::timeout;
  switch (role_) {
    case QuorumRole::follower:
      return stand(leader_resigned_ ? RoleReason::leader_resigned : RoleReason::leader_silent, now);
    case QuorumRole::prospective: return give_up_pre_vote(timeout, now);
    case QuorumRole::candidate:
      return config_.has.pre_vote || backoff_ends_ ? stand(timeout, now) : back_off(now);
    case QuorumRole::resigned:
      // The new epoch is what tells its followers to stop waiting for it.
      return config_.has.pre_vote ? become_unattached(epoch() + 1, timeout, now) : stand(timeout, now);
    case QuorumRole::unattached: return stand(timeout, now);
    case QuorumRole::leader: break;
  }
}

void QuorumState::hear_of(LeaderIdAndEpoch leader, sim::Time now) {
  KSIM_ASSERT(leader.leader_epoch >= epoch());
  const bool newer = leader.leader_epoch > epoch();
  if (!leader.leader_id.valid()) {
    if (newer) become_unattached(leader.leader_epoch, RoleReason::news, now);
  } else if (!newer && election_.leader.valid()) {
    contradicted_ = contradicted_ || leader.leader_id != election_.leader;
  } else if (leader.leader_id == self_) {
    contradicted_ = true;
  } else {
    become_follower(leader, RoleReason::news, now);
  }
}

bool QuorumState::grant_vote(LeaderIdAndEpoch candidate, bool log_is_up_to_date, bool pre_vote,
                             sim::Time now) {
  hear_of({{}, candidate.leader_epoch}, now);
  const bool granted = would_vote_for(candidate.leader_id, log_is_up_to_date, pre_vote);
  if (granted && !pre_vote && !election_.voted_for.valid()) {
    enter(role_, {epoch(), {}, candidate.leader_id}, RoleReason::vote_cast, election_deadline(now));
  }
  return granted;
}

bool QuorumState::would_vote_for(BrokerId candidate, bool log_is_up_to_date, bool pre_vote) const {
  if (pre_vote) return log_is_up_to_date && role_ != QuorumRole::leader && !has_fetched_;
  if (role_ != QuorumRole::unattached && role_ != QuorumRole::prospective) return false;
  if (election_.voted_for.valid()) return election_.voted_for == candidate;
  return log_is_up_to_date && !election_.leader.valid();
}

void QuorumState::count_vote(BrokerId voter, bool granted, sim::Time now) {
  if (!is_nominee() || contains(granted_, voter) || contains(rejected_, voter)) return;
  (granted ? granted_ : rejected_).push_back(voter);
  if (granted) return advance_if_won(now);
  if (!has_lost()) return;
  if (role_ == QuorumRole::prospective) {
    give_up_pre_vote(RoleReason::votes, now);
  } else if (!config_.has.pre_vote && !backoff_ends_) {
    back_off(now);
  }
}

void QuorumState::skip_pre_vote(sim::Time now) {
  if (role_ == QuorumRole::prospective) become_candidate(RoleReason::votes, now);
}

bool QuorumState::awaits_answer_from(BrokerId voter) const {
  const bool asks = role_ == QuorumRole::resigned || (is_nominee() && !has_lost() && !backoff_ends_);
  return asks && !contains(granted_, voter) && !contains(rejected_, voter);
}

void QuorumState::note_fetch(sim::Time now) {
  timer_ = now + config_.controller_quorum_fetch_timeout;
  has_fetched_ = true;
  leader_resigned_ = false;
}

void QuorumState::resign(BrokerList successors, RoleReason reason, sim::Time now) {
  KSIM_ASSERT(role_ == QuorumRole::leader);
  enter(QuorumRole::resigned, election_, reason, election_deadline(now));
  successors_ = std::move(successors);
}

// The best successor stands at once, and each later one waits twice as long as the one before it.
void QuorumState::note_leader_resigned(BrokerId leader, BrokerSpan successors, sim::Time now) {
  if (role_ != QuorumRole::follower || election_.leader != leader) return;
  const auto rank = static_cast<std::size_t>(std::ranges::find(successors, self_) - successors.begin());
  const std::int64_t longest = sim::to_millis(config_.controller_quorum_election_backoff_max);
  const std::int64_t wait = rank == 0 ? 0 : (longest >> (successors.size() - 1)) << (rank - 1);
  timer_ = now + sim::from_millis(wait);
  leader_resigned_ = true;
}

sim::Time QuorumState::election_deadline(sim::Time now) {
  // Never zero, which would stop the simulation's clock.
  const sim::Duration timeout =
      std::max<sim::Duration>(config_.controller_quorum_election_timeout, std::chrono::milliseconds(1));
  return now + random_.between(timeout, 2 * timeout);
}

void QuorumState::enter(QuorumRole role, ElectionState election, RoleReason reason, sim::Time timer) {
  role_ = role;
  election_ = election;
  timer_ = timer;
  backoff_ends_.reset();
  if (role != QuorumRole::leader) granted_ = {self_};
  rejected_.clear();
  successors_.clear();
  has_fetched_ = leader_resigned_ = false;
  changes_.push_back({role, election, reason});
}

// An election timeout that is running goes on, or a candidate that cannot win could put off every other's.
void QuorumState::become_unattached(LeaderEpoch new_epoch, RoleReason reason, sim::Time now) {
  const bool runs_on = role_ == QuorumRole::unattached || role_ == QuorumRole::candidate ||
                       (role_ == QuorumRole::prospective && !has_lost()) ||
                       (role_ == QuorumRole::resigned && config_.has.pre_vote);
  enter(QuorumRole::unattached, new_epoch == epoch() ? election_ : ElectionState{new_epoch}, reason,
        runs_on ? timer_ : election_deadline(now));
}

void QuorumState::become_follower(LeaderIdAndEpoch leader, RoleReason reason, sim::Time now) {
  const bool keeps_vote = config_.has.pre_vote && leader.leader_epoch == epoch();
  enter(QuorumRole::follower,
        {leader.leader_epoch, leader.leader_id, keeps_vote ? election_.voted_for : BrokerId()}, reason,
        now + config_.controller_quorum_fetch_timeout);
}

void QuorumState::become_candidate(RoleReason reason, sim::Time now) {
  candidacies_ = role_ == QuorumRole::candidate ? candidacies_ + 1 : 1;
  enter(QuorumRole::candidate, {epoch() + 1, {}, self_}, reason, election_deadline(now));
  advance_if_won(now);
}

void QuorumState::stand(RoleReason reason, sim::Time now) {
  if (!config_.has.pre_vote) return become_candidate(reason, now);
  enter(QuorumRole::prospective, election_, reason, election_deadline(now));
  advance_if_won(now);
}

void QuorumState::advance_if_won(sim::Time now) {
  if (granted_.size() < majority()) return;
  if (role_ == QuorumRole::prospective) return become_candidate(RoleReason::votes, now);
  enter(QuorumRole::leader, {epoch(), self_}, RoleReason::votes, sim::never);
}

void QuorumState::give_up_pre_vote(RoleReason reason, sim::Time now) {
  const bool knows_other_leader = election_.leader.valid() && election_.leader != self_;
  if (knows_other_leader) return become_follower({election_.leader, epoch()}, reason, now);
  become_unattached(epoch(), reason, now);
}

// Random, below a bound that doubles with each candidacy in a row.
void QuorumState::back_off(sim::Time now) {
  constexpr sim::Duration unit = std::chrono::milliseconds(100);
  const std::int64_t units = random_.between(0, (std::int64_t{1} << std::min(candidacies_, 21)) - 1);
  backoff_ends_ = now + std::min(unit * units, config_.controller_quorum_election_backoff_max);
}

}  // namespace ksim
