#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "scenarios/checks/history/record_set.hpp"
#include "sim/kernel/random.hpp"
#include "tests/scenarios/checks/stage.hpp"

namespace ksim {
namespace {

TEST(Findings, ConvergenceComesFromTheCallerAndFloodsAreCapped) {
  Stage stage;
  for (int i = 0; i < 150; ++i) stage.checker.report_no_convergence("orders-0", std::to_string(i));
  EXPECT_THAT(stage.findings(), testing::AllOf(testing::SizeIs(101), testing::Each("convergence violation")));
}

TEST(ClusterView, SeparatesWhatABrokerBelievesFromWhatIsCommitted) {
  Stage stage({}, 2);
  const ClusterView& view = stage.checker.view();
  int changes = 0;
  stage.checker.on_change([&] { ++changes; });
  stage.decide(2, {2}, {3});
  EXPECT_EQ(changes, 1);
  stage.fence(1);
  stage.learn({2});

  EXPECT_EQ(view.roles_believed_by(BrokerId{1}, stage.view())->leader, BrokerId{1});
  EXPECT_EQ(view.roles_believed_by(BrokerId{2}, stage.view())->elr, BrokerList{BrokerId{3}});
  EXPECT_FALSE(view.registration_believed_by(BrokerId{1}, *view.broker(BrokerId{1}))->fenced);
  EXPECT_TRUE(view.registration_believed_by(BrokerId{2}, *view.broker(BrokerId{1}))->fenced);
  stage.kill(1);
  EXPECT_FALSE(view.roles_believed_by(BrokerId{1}, stage.view()));
}

TEST(ClusterView, TheLowWatermarkWaitsForEveryLiveReplica) {
  Stage stage;
  const auto lw = [&] { return stage.checker.view().low_watermark(stage.view(), BrokerId{1})->value; };
  stage.write(5, 1, {2, 3});
  stage.delete_before(1, 4);
  stage.emit(1, FollowerLogStartReported{stage.partition, BrokerId{2}, Offset{3}});
  stage.decide(1, {1, 2});
  stage.fence(3);
  EXPECT_EQ(lw(), 0);
  stage.learn({1});
  EXPECT_EQ(lw(), 3);
}

TEST(RecordSet, AgreesWithAPlainSet) {
  using Plain = std::set<std::pair<checks::StintId, std::int64_t>>;
  const auto plain = [](const checks::RecordSet& set) {
    Plain records;
    for (const checks::Run& run : set) {
      for (Offset offset = run.begin; offset < run.end; ++offset) records.emplace(run.stint, offset.value);
    }
    return records;
  };
  sim::Random random(1, "sets");
  checks::RecordSet set;
  Plain model;
  for (int step = 0; step < 2000; ++step) {
    const auto stint = static_cast<checks::StintId>(random.below(3));
    const Offset begin{static_cast<std::int64_t>(random.below(30))};
    const checks::Run run{stint, begin, begin + 1 + static_cast<std::int64_t>(random.below(5))};
    const bool adding = random.below(2) == 0;
    std::int64_t overlap = 0;
    for (const auto& record : plain(run)) {
      overlap += static_cast<std::int64_t>(model.erase(record));
      if (adding) model.insert(record);
    }
    ASSERT_EQ(set.overlap(run), overlap);
    ASSERT_EQ((set & run).size(), overlap);
    ASSERT_EQ(set.contains(run), overlap == run.size());
    set = adding ? set + run : set - run;
    ASSERT_EQ(plain(set), model);
  }
}

}  // namespace
}  // namespace ksim
