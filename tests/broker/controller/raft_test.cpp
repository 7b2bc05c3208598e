#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

#include "broker/controller/kraft/raft/leader_progress.hpp"
#include "broker/controller/kraft/raft/quorum_state.hpp"

namespace ksim {
namespace {

/// Voter 1 of three, or of five.
class Raft : public testing::Test {
 protected:
  static constexpr BrokerId one{1}, two{2}, three{3}, four{4}, five{5};

  static sim::Time at(std::int64_t millis) { return sim::Time(sim::from_millis(millis)); }

  QuorumState voter(ElectionState stored, BrokerList voters = {one, two, three}) {
    QuorumState state(one, std::move(voters), config_, sim::Random(seed_++, "elections"));
    state.recover(stored, LeaderEpoch(0), at(0));
    return state;
  }

  static std::vector<QuorumRole> changes(QuorumState& state) {
    std::vector<QuorumRole> roles;
    while (const auto change = state.take_change()) roles.push_back(change->role);
    return roles;
  }

  BrokerConfig config_;
  std::uint64_t seed_ = 1;
  const ElectionState following_two_{LeaderEpoch(4), two};
};

TEST_F(Raft, ALoneVoterLeadsAtOnceAndNeverInItsOldEpoch) {
  using enum QuorumRole;
  QuorumState state = voter({LeaderEpoch(4), one}, {one});
  EXPECT_THAT(changes(state), testing::ElementsAre(resigned, prospective, candidate, leader));
  EXPECT_EQ(state.epoch(), LeaderEpoch(5));
}

TEST_F(Raft, AVoteIsForOneCandidateAndSurvivesARestart) {
  QuorumState state = voter({});
  EXPECT_FALSE(state.grant_vote({two, LeaderEpoch(1)}, false, false, at(1)));
  EXPECT_TRUE(state.grant_vote({three, LeaderEpoch(1)}, true, false, at(2)));
  QuorumState restarted = voter(state.election());
  EXPECT_FALSE(restarted.grant_vote({two, LeaderEpoch(1)}, true, false, at(3)));
  EXPECT_TRUE(restarted.grant_vote({three, LeaderEpoch(1)}, true, false, at(4)));
  EXPECT_TRUE(restarted.grant_vote({two, LeaderEpoch(2)}, true, false, at(5)));
}

TEST_F(Raft, AFollowerRefusesPreVotesOnceItHasFetched) {
  QuorumState state = voter(following_two_);
  EXPECT_TRUE(state.grant_vote({three, LeaderEpoch(4)}, true, true, at(1)));
  state.note_fetch(at(2));
  EXPECT_FALSE(state.grant_vote({three, LeaderEpoch(4)}, true, true, at(3)));
  EXPECT_EQ(state.deadline(), at(2002));
}

TEST_F(Raft, ALostPreVoteLeavesTheEpochAlone) {
  using enum QuorumRole;
  QuorumState state = voter(following_two_);
  state.time_out(at(2000));
  state.count_vote(two, false, at(2001));
  EXPECT_TRUE(state.awaits_answer_from(three));
  state.count_vote(three, false, at(2002));
  EXPECT_THAT(changes(state), testing::ElementsAre(follower, prospective, follower));
  EXPECT_EQ(state.epoch(), LeaderEpoch(4));
}

TEST_F(Raft, WithoutPreVoteACandidateBacksOffForLongerEachTime) {
  config_.has.pre_vote = false;
  std::vector<std::int64_t> longest(5);
  for (int run = 0; run < 100; ++run) {
    QuorumState state = voter(following_two_);
    for (std::int64_t& millis : longest) {
      state.time_out(state.deadline());
      const sim::Time timed_out = state.deadline();
      state.time_out(timed_out);
      EXPECT_FALSE(state.awaits_answer_from(two));
      millis = std::max(millis, sim::to_millis(state.deadline() - timed_out));
    }
    EXPECT_EQ(state.epoch(), LeaderEpoch(9));
  }
  EXPECT_THAT(longest, testing::ElementsAre(100, 300, 700, 1000, 1000));
}

TEST_F(Raft, ACandidateThatCannotWinPutsOffNoElection) {
  QuorumState state = voter({});
  const sim::Time deadline = state.deadline();
  state.grant_vote({two, LeaderEpoch(7)}, false, false, at(900));
  EXPECT_EQ(state.epoch(), LeaderEpoch(7));
  EXPECT_EQ(state.deadline(), deadline);
}

TEST_F(Raft, SuccessorsStandInTheOrderThatTheLeaderGives) {
  std::vector<sim::Time> deadlines;
  for (std::size_t rank = 0; rank < 4; ++rank) {
    BrokerList successors{one, three, four, five};
    std::swap(successors[0], successors[rank]);
    QuorumState state = voter(following_two_, {one, two, three, four, five});
    state.note_leader_resigned(two, as_span(successors), at(10));
    deadlines.push_back(state.deadline());
  }
  EXPECT_THAT(deadlines, testing::ElementsAre(at(10), at(135), at(260), at(510)));
}

TEST_F(Raft, AWipedLeaderThatIsToldItLeadsIsContradicted) {
  QuorumState state = voter({});
  state.hear_of({two, LeaderEpoch(3)}, at(1));
  EXPECT_FALSE(state.contradicted());
  state.hear_of({one, LeaderEpoch(4)}, at(2));
  EXPECT_TRUE(state.contradicted());
}

TEST_F(Raft, NothingCommitsBeforeTheEpochsFirstRecord) {
  LeaderProgress progress(one, {one, two, three, four, five}, Offset(10), config_, at(0));
  progress.note_log_end(one, Offset(13));
  progress.note_log_end(five, Offset(12));
  EXPECT_FALSE(progress.note_log_end(two, Offset(10)));
  EXPECT_FALSE(progress.note_log_end(BrokerId(6), Offset(13)));
  EXPECT_TRUE(progress.note_log_end(three, Offset(11)));
  EXPECT_FALSE(progress.note_log_end(five, Offset(0)));
  EXPECT_EQ(progress.high_watermark(), Offset(11));
  EXPECT_THAT(progress.successors(), testing::ElementsAre(three, two, five, four));
}

TEST_F(Raft, OnlyAMajoritysFetchesKeepALeaderInOffice) {
  LeaderProgress progress(one, {one, two, three, four, five}, Offset(0), config_, at(0));
  for (const BrokerId node : {two, two, BrokerId(6)}) progress.note_fetch(node, at(1000));
  EXPECT_EQ(progress.resign_at(), at(3000));
  progress.note_fetch(three, at(1500));
  EXPECT_EQ(progress.resign_at(), at(4500));
  EXPECT_THAT(progress.take_uninformed(at(2200)), testing::ElementsAre(two, four, five));
  EXPECT_TRUE(progress.take_uninformed(at(3100)).empty());
}

}  // namespace
}  // namespace ksim
