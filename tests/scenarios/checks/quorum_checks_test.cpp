#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "broker/events/log_events.hpp"
#include "broker/protocol/records/batch_builder.hpp"
#include "reports/run_names.hpp"
#include "scenarios/checks/checker.hpp"
#include "sim/disk/disk_events.hpp"
#include "sim/kernel/host.hpp"

namespace ksim {
namespace {

/// Acts out three voters by events alone. At first, 1 leads epoch 1, and 1 and 2 have committed offset 0.
class QuorumChecks : public testing::Test {
 protected:
  static constexpr PartitionId log{metadata_log_topic, 0};

  QuorumChecks() {
    for (const int id : {1, 2, 3}) {
      checker_.add_voter(BrokerId(id), simulation_.add_host(fmt::format("controller-{}", id)).id());
      emit(id, sim::ProcessStarted{1});
    }
    elect(1, 1, 2);
    write(1, 2, 1, 0);
    commit(1, 1);
  }

  template <class E>
  void emit(int voter, const E& event) {
    simulation_.emit(sim::HostId{static_cast<std::uint32_t>(voter - 1)}, event);
  }
  void become(int voter, QuorumRole role, int epoch, int voted_for = -1,
              RoleReason reason = RoleReason::news) {
    emit(voter,
         QuorumRoleChanged{BrokerId(voter), true, role, LeaderEpoch(epoch), {}, BrokerId(voted_for), reason});
  }
  void elect(int winner, int epoch, int supporter) {
    become(winner, QuorumRole::candidate, epoch, winner);
    become(supporter, QuorumRole::unattached, epoch, winner);
    become(winner, QuorumRole::leader, epoch);
  }
  void append(int voter, bool as_leader, int epoch, int offset, std::string_view value = "record") {
    BatchBuilder builder({.base_offset = Offset(offset), .leader_epoch = LeaderEpoch(epoch)});
    builder.append(0, std::nullopt, value);
    const sim::Bytes batch = builder.build();
    emit(voter,
         BatchAppended{log, Offset(offset), Offset(offset + 1), LeaderEpoch(epoch), as_leader, batch.span()});
  }
  void write(int leader, int follower, int epoch, int offset) {
    for (const int voter : {leader, follower}) {
      append(voter, voter == leader, epoch, offset);
      emit(voter, LogFlushed{log, Offset(offset + 1)});
    }
  }
  void commit(int voter, int end) { emit(voter, HighWatermarkMoved{log, Offset(end)}); }
  void wipe(int voter) {
    emit(voter, sim::DiskWiped{});
    become(voter, QuorumRole::unattached, 0, -1, RoleReason::started);
  }

  /// "check class: cause".
  std::vector<std::string> findings() {
    Result result;
    checker_.finish(result);
    std::vector<std::string> lines;
    lines.reserve(result.findings.size());
    for (const Finding& each : result.findings) {
      lines.push_back(fmt::format("{} {}: {}", each.check, finding_class_name(each.kind), each.cause));
    }
    return lines;
  }
  static auto are(const auto&... patterns) {
    return testing::ElementsAre(testing::MatchesRegex(patterns)...);
  }

  sim::Simulation simulation_{1};
  Checker checker_{simulation_};
};

TEST_F(QuorumChecks, AllowUncommittedRecordsToBeReplaced) {
  append(1, true, 1, 1);
  elect(2, 2, 3);
  append(3, false, 1, 0);
  write(2, 3, 2, 1);
  commit(2, 2);
  become(1, QuorumRole::follower, 2);
  emit(1, LogTruncated{log, Offset(2), Offset(0), Offset(1), Offset(1)});
  append(1, false, 2, 1);
  commit(1, 2);
  EXPECT_THAT(findings(), are());
  EXPECT_EQ(checker_.view().quorum().hw, Offset(2));
}

TEST_F(QuorumChecks, ElectionSafetyFiresOnASecondVoteAndASecondLeader) {
  elect(3, 1, 2);
  EXPECT_THAT(findings(),
              are("election-safety violation: controller-2 voted for two candidates in epoch 1",
                  "election-safety violation: controller-3 .* epoch 1, which controller-1 had won"));
}

TEST_F(QuorumChecks, ElectionSafetyFiresWithoutAMajorityAndOnAFallingEpoch) {
  elect(3, 2, 3);
  become(2, QuorumRole::unattached, 0, -1, RoleReason::started);
  EXPECT_THAT(findings(),
              are("election-safety violation: .* with 1 of 3 votes", ".* violation: .* from epoch 1 to 0"));
}

TEST_F(QuorumChecks, AWipeExcusesOnlyTheEpochsThatItForgot) {
  wipe(2);
  elect(3, 1, 2);
  elect(1, 2, 2);
  become(3, QuorumRole::leader, 2);
  EXPECT_THAT(findings(),
              are("election-safety permitted: .* epoch 1, .* controller-2's disk was wiped at .*",
                  ".* violation: .* with 0 of 3 votes", ".* violation: .* which controller-1 had won"));
}

TEST_F(QuorumChecks, LogMatchingFiresWhenALeaderLacksCommittedRecords) {
  elect(3, 2, 2);
  emit(2, LogTruncated{log, Offset(1), Offset(0), Offset(0), Offset(0)});
  write(3, 2, 2, 0);
  commit(3, 1);
  EXPECT_THAT(findings(),
              are("metadata-log-matching violation: controller-3 has committed other .* offset 0 on"));
}

TEST_F(QuorumChecks, LogMatchingPermitsTheLossOfWhatAWipedVoterHeld) {
  wipe(2);
  elect(3, 2, 2);
  write(3, 2, 2, 0);
  commit(3, 1);
  EXPECT_THAT(findings(),
              are("metadata-log-matching permitted: .* offset 0 on, after controller-2's disk was wiped.*"));
}

TEST_F(QuorumChecks, LogMatchingFiresOnAlteredCopiesAndEarlyCommits) {
  append(3, false, 1, 0, "forged");
  append(1, true, 1, 1);
  emit(1, LogFlushed{log, Offset(2)});
  append(2, false, 1, 1);
  commit(2, 2);
  commit(1, 2);
  append(3, true, 1, 1);
  EXPECT_THAT(findings(), are("metadata-log-matching violation: controller-3 stored .* did not write",
                              ".* violation: controller-2 takes .* no leader has committed",
                              ".* violation: controller-1 committed .* no majority had synced",
                              ".* violation: controller-3 wrote metadata without leading epoch 1"));
}

}  // namespace
}  // namespace ksim
