#pragma once

#include <compare>
#include <cstdint>
#include <deque>
#include <optional>

#include "broker/events/quorum_events.hpp"
#include "broker/protocol/messages/common.hpp"
#include "broker/releases/settings.hpp"
#include "sim/kernel/random.hpp"

namespace ksim {

/// What a node keeps in its quorum-state file.
struct ElectionState {
  LeaderEpoch epoch{0};
  BrokerId leader;
  BrokerId voted_for;
};

/// The greater of two logs is the more up to date.
struct LogEnd {
  LeaderEpoch last_epoch;
  Offset offset;

  auto operator<=>(const LogEnd&) const = default;
};

struct RoleChange {
  QuorumRole role = QuorumRole::unattached;
  ElectionState election;
  RoleReason reason = RoleReason::started;

  /// Whether it must be on the disk before the node says anything more.
  bool durable() const {
    return reason == RoleReason::started || reason == RoleReason::vote_cast ||
           (role != QuorumRole::prospective && role != QuorumRole::resigned);
  }
};

/// The election rules of one voter or observer. Inputs and the time go in, and changes of role come out; it
/// does no I/O and never waits.
class QuorumState {
 public:
  /// An observer is a node that is not among `voters`. `config` must outlive this.
  QuorumState(BrokerId self, BrokerList voters, const BrokerConfig& config, sim::Random random);

  BrokerId self() const { return self_; }
  const BrokerList& voters() const { return voters_; }
  bool is_voter() const { return is_voter_; }
  QuorumRole role() const { return role_; }
  const ElectionState& election() const { return election_; }
  LeaderEpoch epoch() const { return election_.epoch; }

  bool has_news() const { return !changes_.empty() || contradicted_; }
  /// The oldest change that has not been acted on.
  std::optional<RoleChange> take_change();
  /// Another node has contradicted this one about who leads an epoch, which only lost state can cause. Kafka
  /// halts.
  bool contradicted() const { return contradicted_; }

  void recover(const ElectionState& stored, LeaderEpoch last_log_epoch, sim::Time now);

  /// When time_out() is due; never for a leader or an observer.
  sim::Time deadline() const { return is_voter_ ? backoff_ends_.value_or(timer_) : sim::never; }
  void time_out(sim::Time now);

  /// From a request or response whose epoch is not older than this node's.
  void hear_of(LeaderIdAndEpoch leader, sim::Time now);

  /// `candidate.leader_epoch` must not be older than this node's.
  bool grant_vote(LeaderIdAndEpoch candidate, bool log_is_up_to_date, bool pre_vote, sim::Time now);
  void count_vote(BrokerId voter, bool granted, sim::Time now);
  /// A voter does not know of pre-votes, so only a real election can tell.
  void skip_pre_vote(sim::Time now);
  /// Whether a candidate, a prospective voter or a resigned leader still has to ask this voter.
  bool awaits_answer_from(BrokerId voter) const;
  /// Those that voted for this candidate or leader.
  const BrokerList& supporters() const { return granted_; }

  /// The leader has answered a fetch.
  void note_fetch(sim::Time now);
  bool fetch_is_overdue(sim::Time now) const { return timer_ <= now; }

  /// `successors` are the other voters, the best first.
  void resign(BrokerList successors, RoleReason reason, sim::Time now);
  const BrokerList& successors() const { return successors_; }
  void note_resignation_heard(BrokerId voter) { granted_.push_back(voter); }
  void note_leader_resigned(BrokerId leader, BrokerSpan successors, sim::Time now);

 private:
  bool is_nominee() const { return role_ == QuorumRole::prospective || role_ == QuorumRole::candidate; }
  std::size_t majority() const { return voters_.size() / 2 + 1; }
  bool has_lost() const { return voters_.size() - rejected_.size() < majority(); }
  sim::Time election_deadline(sim::Time now);
  bool would_vote_for(BrokerId candidate, bool log_is_up_to_date, bool pre_vote) const;

  void enter(QuorumRole role, ElectionState election, RoleReason reason, sim::Time timer);
  void become_unattached(LeaderEpoch epoch, RoleReason reason, sim::Time now);
  void become_follower(LeaderIdAndEpoch leader, RoleReason reason, sim::Time now);
  void become_candidate(RoleReason reason, sim::Time now);
  void stand(RoleReason reason, sim::Time now);
  void advance_if_won(sim::Time now);
  void give_up_pre_vote(RoleReason reason, sim::Time now);
  void back_off(sim::Time now);

  BrokerId self_;
  BrokerList voters_;
  bool is_voter_;
  const BrokerConfig& config_;
  sim::Random random_;

  QuorumRole role_ = QuorumRole::unattached;
  ElectionState election_;
  // The fetch timeout of a follower, and the election timeout of anyone else.
  sim::Time timer_ = sim::never;
  // Only without pre-vote does a candidate pause between elections.
  std::optional<sim::Time> backoff_ends_;
  std::int32_t candidacies_ = 0;
  BrokerList granted_;
  BrokerList rejected_;
  BrokerList successors_;
  bool has_fetched_ = false;
  bool leader_resigned_ = false;
  bool contradicted_ = false;
  std::deque<RoleChange> changes_;
};

}  // namespace ksim
