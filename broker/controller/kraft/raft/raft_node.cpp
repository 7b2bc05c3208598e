// A Raft node's loop: its timers, and what a change of role entails.

#include "broker/controller/kraft/raft/raft_node.hpp"

#include <algorithm>
#include <utility>

#include "broker/controller/kraft/node_files.hpp"

namespace ksim {
namespace {

constexpr sim::Duration hand_over_timeout = std::chrono::seconds(5);
// How late a real voter may act on a timeout. Followers all hear last from the leader at one moment, so
// without this they would split every first vote, which real ones do not.
constexpr sim::Duration max_timeout_lateness = std::chrono::milliseconds(40);

BrokerList ids_of(const Voters& voters) {
  BrokerList ids;
  for (const Voter& voter : voters) ids.push_back(voter.id);
  return ids;
}

}  // namespace

RaftNode::RaftNode(sim::Network& network, MetadataLog& log, const BrokerConfig& config, BrokerId id,
                   const Voters& voters, RaftListener& listener)
    : log_(log),
      config_(config),
      listener_(listener),
      state_(id, ids_of(voters), config, log.process().random("elections")),
      hooks_{.wake_at = [this](sim::Time time) { timer_.arm_no_later_than(time); },
             .on_append = [this] { fetches_.release(); },
             .on_commit =
                 [this] {
                   listener_.on_commit();
                   if (config_.has.prompt_metadata_commits) fetches_.release();
                 }},
      follower_(log, config, state_, [&listener] { listener.on_commit(); }),
      fetches_(log, config, saved_, leader_),
      peers_(log.process(), network, id, voters, config,
             [this] {
               has_outcomes_ = true;
               wake();
             }),
      random_(log.process().random("raft-thread")),
      timer_(log.process(), [this] { wake(); }),
      woken_(log.process()) {}

// A voter that was killed between writing and syncing must not go on to vouch for those records.
void RaftNode::recover(Uuid directory) {
  directory_ = directory;
  if (state_.is_voter()) log_.log().flush();
  state_.recover(read_quorum_state(log_.directory()), log_.last_epoch(), now());
  apply_role_changes();
  do_what_is_due();
}

void RaftNode::run() {
  std::string_view failure;
  try {
    poll();
  } catch (const RaftFailure& thrown) {
    failure = thrown.cause;
  }
  if (!failure.empty()) {
    if (config_.has.raft_failure_halts) log_.process().exit(sim::ExitReason::halted, failure);
    log_.process().emit(RaftThreadDied{failure});
    woken_.wait([this] { return is_shutting_down(); });
  }
  for (const auto& peer : peers_.all()) peer->disconnect();
}

void RaftNode::poll() {
  while (!has_shut_down()) {
    has_work_ = false;
    do_what_is_due();
    const sim::Time retry_at = send_requests();
    if (inbox_.empty() && !has_outcomes_) wait_until(std::min(retry_at, next_deadline()));
    if (has_shut_down()) break;
    if (has_outcomes_) {
      has_outcomes_ = false;
      while (Peer* peer = peers_.with_outcome()) take_outcome(*peer);
    } else if (!inbox_.empty()) {
      const Request request = std::move(inbox_.front());
      inbox_.pop_front();
      serve(*request.message, request.responder);
    }
  }
}

void RaftNode::begin_shutdown() {
  give_up_at_ = std::min(give_up_at_, now() + hand_over_timeout);
  has_work_ = true;
  woken_.notify();
}

bool RaftNode::has_shut_down() const {
  if (!is_shutting_down()) return false;
  const bool other_leads = saved_.leader.valid() && saved_.leader != state_.self();
  return !state_.is_voter() || state_.voters().size() == 1 || other_leads || give_up_at_ <= now();
}

void RaftNode::wake() {
  has_work_ = true;
  woken_.notify_one_next();
}

// The timer is left alone when something else comes first, which costs less than an early call now and then.
void RaftNode::wait_until(sim::Time deadline) {
  if (has_work_ || deadline <= now()) return;
  if (deadline < sim::never) timer_.arm_no_later_than(deadline);
  woken_.wait();
}

// A voter that is shutting down still votes, but no longer stands.
void RaftNode::do_what_is_due() {
  if (!leader_) {
    if (is_shutting_down() || time_out_at() > now()) return;
    state_.time_out(now());
  } else if (is_shutting_down() || leader_->progress().resign_at() <= now()) {
    state_.resign(leader_->progress().successors(),
                  is_shutting_down() ? RoleReason::shutdown : RoleReason::no_majority, now());
  } else if (leader_->write_at() <= now()) {
    leader_->write();
  }
  apply_role_changes();
}

sim::Time RaftNode::next_deadline() const {
  if (leader_) return leader_->next_deadline();
  return is_shutting_down() ? give_up_at_ : time_out_at();
}

void RaftNode::change_roles() {
  if (state_.contradicted()) {
    throw RaftFailure{"a voter has contradicted it about who leads the quorum"};
  }
  while (const std::optional<RoleChange> change = state_.take_change()) {
    leader_.reset();
    listener_.on_role(change->role);
    peers_.reset();
    follower_.abandon_snapshot();
    lateness_ = random_.between(sim::Duration(), max_timeout_lateness);
    next_fetch_at_ = {};
    last_fetch_failed_ = false;
    if (change->durable()) {
      log_.disk().access();
      write_quorum_state(log_.directory(), change->election, state_.voters());
    }
    saved_ = change->election;
    log_.process().emit(QuorumRoleChanged{state_.self(), state_.is_voter(), change->role, saved_.epoch,
                                          saved_.leader, saved_.voted_for, change->reason});
    if (change->role == QuorumRole::resigned || change->role == QuorumRole::follower) fetches_.release();
    if (change->role == QuorumRole::leader) leader_.emplace(log_, config_, state_, hooks_);
  }
}

}  // namespace ksim
