// The examples of docs/cpp-api.md.

#include <gtest/gtest.h>

#include <chrono>

#include "scenarios/runner/api/gtest.hpp"

namespace example {

using namespace ksim::api;
using namespace std::chrono_literals;

TEST(Example, AnUncleanElectionLosesAcknowledgedRecords) {
  Scenario scenario("unclean-election");
  scenario.topic("orders", {{1, 2}}, {{"unclean.leader.election.enable", "true"}})
      .producer("shop", "orders")
      .produce("shop", 10)
      .stop(2)
      .until(partition("orders-0").isr({1}))
      .produce("shop", 10)
      .kill(1)
      .start(2)
      .wait(6min)
      .expect({.acked = 20, .lost = 10})
      .expect_state(partition("orders-0").leo(10));

  EXPECT_TRUE(passes(scenario));
}

TEST(Example, ALeaderThatDiesBeforeItsReplyCausesNoDuplicate) {
  Scenario scenario;
  scenario.topic("orders", {{1, 2, 3}})
      .producer("shop", "orders")
      .when_event({.event = "before_produce_reply"}, Script().kill("self"))
      .produce("shop", 1);

  const ksim::Result result = scenario.run();
  EXPECT_EQ(result.ledger.acked, 1);
  EXPECT_EQ(result.ledger.duplicated, 0);
  EXPECT_EQ(result.partition("orders-0")->leader, 2);
}

}  // namespace example
