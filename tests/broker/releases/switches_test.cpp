#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "broker/releases/software.hpp"
#include "broker/releases/spelling.hpp"

namespace ksim {
namespace {

auto fails_with(const char* text) { return testing::ThrowsMessage<ReleaseError>(testing::HasSubstr(text)); }

Switches of_release(std::string_view name, SwitchFlips flips = {}) {
  const Release release = Release::parse(name);
  return switches_of({release, default_coordinator(release), std::nullopt, std::move(flips)});
}

TEST(Release, ALineMeansItsLastPatch) {
  EXPECT_EQ(Release::parse("2.6").name(), "2.6.3");
  EXPECT_EQ(Release::parse("0.8.2").name(), "0.8.2.2");
  EXPECT_EQ(Release::parse("0.10").name(), "0.10.2.2");
  EXPECT_EQ(Release::parse("0.11").name(), "0.11.0.3");
  EXPECT_EQ(Release::parse("4.4"), Release());
  for (const Release release : Release::all()) EXPECT_EQ(Release::parse(release.name()), release);
}

TEST(Release, OnesThatNeverExistedAreErrors) {
  EXPECT_THAT([] { Release::parse("2.0.2"); }, fails_with("the last patch of 2.0 is 2.0.1"));
  for (const char* name : {"", "3", "0", "0.1", "2.9", "3.10", "0.8.1", "4.5", "3.9.", "3.9.00", "2.0.0.0"}) {
    EXPECT_THROW(Release::parse(name), ReleaseError) << name;
  }
}

TEST(Release, ABackportCountsOnlyInItsOwnLine) {
  const auto fixed = [](const char* name) { return Release::parse(name).includes("2.6.2 2.8.1"); };
  for (const char* name : {"2.6.2", "2.6.3", "2.8.1", "3.0.0"}) EXPECT_TRUE(fixed(name)) << name;
  for (const char* name : {"2.5", "2.6.1", "2.7", "2.8.0"}) EXPECT_FALSE(fixed(name)) << name;
}

TEST(SwitchTable, EveryFieldHasOneRow) {
  Switches seen;
  std::set<std::string_view> names;
  for (const SwitchRow& row : switch_table()) {
    EXPECT_TRUE(std::exchange(seen.*row.field, false)) << row.name << " shares its field";
    EXPECT_TRUE(names.insert(row.name).second) << row.name;
  }
  EXPECT_EQ(switch_table().size(), sizeof(Switches) / sizeof(bool));
}

TEST(SwitchTable, RowsAreCompleteAndNameExactReleases) {
  for (const SwitchRow& row : switch_table()) {
    SCOPED_TRACE(row.name);
    EXPECT_THAT(std::string(row.name), testing::MatchesRegex("[a-z0-9-]+"));
    EXPECT_FALSE(row.source.empty() || row.since.empty() || row.summary.empty());
    EXPECT_LE(row.summary.size(), 96U);
    for (const std::string_view list : {row.since, row.broken_from, row.protocol}) {
      std::vector<Release> releases;
      for (const std::string_view name : split_list(list, ' ')) {
        EXPECT_EQ(releases.emplace_back(Release::parse(name)).name(), name);
      }
      EXPECT_TRUE(std::ranges::is_sorted(releases));
    }
  }
}

TEST(SwitchTable, TheNewestReleaseHasThemAll) { EXPECT_EQ(switches_of({}), Switches{}); }

TEST(SwitchTable, ASwitchArrivesWithItsPatch) {
  EXPECT_FALSE(of_release("2.0.0").isr_needs_epoch_start);
  EXPECT_TRUE(of_release("2.0.1").isr_needs_epoch_start);
}

TEST(SwitchTable, AnOlderProtocolHoldsBackOnlyGatedSwitches) {
  const Switches has = switches_of({Release::parse("3.9"), CoordinatorMode::kraft, Release::parse("3.4")});
  EXPECT_FALSE(has.isr_broker_epochs);
  EXPECT_TRUE(has.strict_min_isr);
}

TEST(SwitchTable, ZooKeeperModeNeverHasKRaftsSwitches) {
  EXPECT_FALSE(switches_of({Release::parse("3.9"), CoordinatorMode::zookeeper}).isr_broker_epochs);
  EXPECT_THAT([] { of_release("2.4", {{"pre-vote", true}}); }, fails_with("only with coordinator: kraft"));
}

TEST(SwitchTable, AFlipTakesAlongWhatItMust) {
  EXPECT_FALSE(of_release("4.4", {{"leader-epochs", false}}).diverging_epoch);
  EXPECT_TRUE(of_release("0.10", {{"diverging-epoch", true}}).leader_epochs);
  EXPECT_FALSE(of_release("0.10", {{"leader-epochs", true}}).diverging_epoch);
  EXPECT_THAT([] { of_release("4.4", {{"leader-epochs", false}, {"diverging-epoch", true}}); },
              fails_with("while leader-epochs is off"));
  EXPECT_THAT([] { of_release("4.4", {{"prevote", false}}); }, fails_with("did you mean 'pre-vote'?"));
}

}  // namespace
}  // namespace ksim
