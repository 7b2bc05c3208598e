#include "sim/net/network.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <string>
#include <vector>

namespace ksim::sim {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;

/// A client and a server, 1 ms apart, connected at time 10 ms. The server notes what it hears.
class Connected : public testing::Test {
 protected:
  Connected() {
    serve();
    socket = network.connect(client, server_host.id());
    simulation.run_for(10ms);
  }

  void serve() {
    network.listen(server_host.start(), [this](Socket accepted) {
      Socket& kept = server_host.process()->make<Socket>(std::move(accepted));
      server_socket = &kept;
      kept.on_activity([this, &kept] {
        while (const MessagePtr message = kept.try_receive()) note(std::to_string(message->type.value));
        if (kept.is_closed()) note("closed");
      });
    });
  }
  void note(const std::string& what) {
    heard.push_back(what + "@" + std::to_string(to_millis(simulation.now().time_since_epoch())));
  }
  static MessagePtr numbered(std::uint32_t number, std::uint32_t size = 0) {
    auto message = std::make_unique<Message>(MessageType{number});
    message->size = size;
    return message;
  }
  RuleId rule(MessageRule::Action action, std::uint32_t number) {
    return network.add_rule({"rule", action, [number](const Message& message, HostId, HostId) {
                               return message.type.value == number;
                             }});
  }

  std::vector<std::string> heard;
  Simulation simulation{1};
  Network network{simulation, {1ms, 1ms, 8'000'000}};
  Host& server_host = simulation.add_host("server");
  Process& client = simulation.add_host("client").start();
  Socket socket;
  Socket* server_socket = nullptr;
};

TEST_F(Connected, DeliveryTakesLatencyPlusSharedBandwidth) {
  socket.send(numbered(1, 5000));
  socket.send(numbered(2, 5000));
  simulation.run();
  EXPECT_THAT(heard, ElementsAre("1@16", "2@21"));
}

TEST_F(Connected, JitterNeverReorders) {
  network.set_link(client.host_id(), server_host.id(), {1ms, 500ms, 0});
  for (std::uint32_t number = 0; number < 50; ++number) socket.send(numbered(number));
  simulation.run();
  ASSERT_EQ(heard.size(), 50U);
  for (int number = 0; number < 50; ++number) EXPECT_EQ(std::stoi(heard[number]), number);
}

TEST_F(Connected, AOneWayCutIsSilentAndThenDelivers) {
  network.cut(client.host_id(), server_host.id());
  socket.send(numbered(1));
  server_socket->send(numbered(2));
  simulation.run_for(90ms);
  EXPECT_THAT(heard, IsEmpty());
  EXPECT_NE(socket.try_receive(), nullptr);
  network.heal_all();
  simulation.run();
  EXPECT_THAT(heard, ElementsAre("1@101"));
}

TEST_F(Connected, AHeldMessageBlocksItsFollowersAndOutlivesItsSender) {
  const RuleId hold = rule(MessageRule::Action::hold, 2);
  for (const std::uint32_t number : {1, 2, 3}) socket.send(numbered(number));
  socket.close();
  simulation.run_for(40ms);
  EXPECT_EQ(network.caught(hold), 1);
  network.release(hold);
  simulation.run();
  EXPECT_THAT(heard, ElementsAre("1@11", "2@51", "3@51", "closed@51"));
}

TEST_F(Connected, ADropClosesBothEnds) {
  rule(MessageRule::Action::drop, 1);
  socket.send(numbered(1));
  socket.send(numbered(2));
  simulation.run();
  EXPECT_THAT(heard, ElementsAre("closed@11"));
  EXPECT_TRUE(socket.is_closed());
}

TEST_F(Connected, AResetLosesWhatIsInFlight) {
  socket.send(numbered(1));
  network.reset(server_host.id(), client.host_id());
  simulation.run();
  EXPECT_THAT(heard, ElementsAre("closed@11"));
  EXPECT_TRUE(socket.is_closed());
}

TEST_F(Connected, AKillClosesConnectionsAndRefusesNewOnes) {
  server_host.process()->kill();
  Socket second = network.connect(client, server_host.id());
  simulation.run_for(2ms);
  EXPECT_TRUE(socket.is_closed());
  EXPECT_TRUE(second.is_closed());
}

TEST_F(Connected, APowerLossIsSilentUntilTheHostReturnsAndIsSpokenTo) {
  server_host.power_off();
  simulation.run_for(1min);
  serve();
  simulation.run_for(1min);
  EXPECT_TRUE(socket.is_open());
  socket.send(numbered(1));
  simulation.run();
  EXPECT_TRUE(socket.is_closed());
  EXPECT_THAT(heard, IsEmpty());
}

TEST_F(Connected, APausedServerAcceptsAndReadsLater) {
  server_host.process()->pause();
  Socket second = network.connect(client, server_host.id());
  client.spawn([&] {
    ASSERT_TRUE(second.wait_open());
    second.send(numbered(7));
    EXPECT_EQ(second.receive(Time(50ms)), nullptr);
    server_host.process()->resume();
  });
  simulation.run();
  EXPECT_THAT(heard, ElementsAre("7@50"));
}

}  // namespace
}  // namespace ksim::sim
