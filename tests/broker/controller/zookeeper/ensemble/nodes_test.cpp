#include <gmock/gmock.h>

#include "tests/broker/controller/zookeeper/ensemble/ensemble.hpp"

namespace ksim {
namespace {

using testing::ElementsAre;

TEST(ZkNodes, AWriteNeedsTheParentAndTheRightVersion) {
  Ensemble ensemble(1);
  ZkUser& user = ensemble.connect();
  ensemble.act(user, [&] {
    EXPECT_EQ(user.write({Op::create, "/a/b"}).code, ZkCode::no_node);
    EXPECT_EQ(user.write({Op::create, "/a", "one"}).version, 0);
    EXPECT_EQ(user.write({Op::create, "/a"}).code, ZkCode::node_exists);
    EXPECT_EQ(user.write({Op::set, "/a", "two", 0}).version, 1);
    EXPECT_EQ(user.write({Op::set, "/a", "three", 0}).code, ZkCode::bad_version);
    EXPECT_EQ(user.read({ZkLook::data, "/a"}).data, "two");
    for (const char* path : {"/a/b", "/a/b/c", "/a/b-2"}) user.write({Op::create, path});
    user.write({Op::create_sequential, "/a/n"});
    EXPECT_THAT(user.read({ZkLook::children, "/a"}).children, ElementsAre("b", "b-2", "n0000000002"));
    EXPECT_EQ(user.write({Op::remove, "/a"}).code, ZkCode::not_empty);
  });
}

TEST(ZkNodes, AMultiThatFailsLeavesNothingAndFiresNoWatch) {
  Ensemble ensemble(3);
  ZkUser& user = ensemble.connect();
  ensemble.act(user, [&] {
    user.write({Op::create, "/a", "old"});
    user.read({ZkLook::data, "/a", true});
    const ZkMulti multi{{{Op::create_ephemeral, "/b"}, {Op::set, "/a", "new"}, {Op::check, "/a", "", 0}}};
    EXPECT_EQ(user.client->write({multi}).front().failed_operation, 2);
    EXPECT_EQ(user.read({ZkLook::data, "/a"}).data, "old");
    EXPECT_EQ(user.read({ZkLook::exists, "/b"}).code, ZkCode::no_node);
    EXPECT_THAT(user.fired, ElementsAre());
    user.client->close();
  });
}

TEST(ZkWatches, FireOnceAndBeforeTheChangeCanBeRead) {
  Ensemble ensemble(3);
  ZkUser& user = ensemble.connect();
  ensemble.act(user, [&] {
    user.client->read(
        {{ZkLook::exists, "/a", true}, {ZkLook::children, "/", true}, {ZkLook::data, "/b", true}});
    user.write({Op::create, "/a"});
    EXPECT_THAT(user.fired, ElementsAre("/a", "/"));
    user.write({Op::set, "/a"});
    user.write({Op::create, "/b"});
    EXPECT_EQ(user.fired.size(), 2U);
  });
}

TEST(ZkWatches, TellOfWhatChangedWhileTheClientWasAway) {
  Ensemble ensemble(3);
  ZkUser& writer = ensemble.connect({ensemble.leader});
  ZkUser& watcher = ensemble.connect({ensemble.servers[0]});
  ASSERT_NE(ensemble.leader, ensemble.servers[0]);
  ensemble.act(watcher, [&] {
    for (const char* path : {"/changed", "/same"}) watcher.write({Op::create, path});
    watcher.client->read({{ZkLook::data, "/changed", true}, {ZkLook::data, "/same", true}});
  });
  ensemble.kill(ensemble.servers[0]);
  ensemble.act(writer, [&] { writer.write({Op::set, "/changed"}); });
  ensemble.start(ensemble.servers[0]);
  ensemble.simulation.run_for(4s);
  EXPECT_THAT(watcher.fired, ElementsAre("/changed"));
  ensemble.act(writer, [&] { writer.write({Op::remove, "/same"}); });
  EXPECT_THAT(watcher.fired, ElementsAre("/changed", "/same"));
}

TEST(ZkSessions, AnEphemeralNodeLastsAsLongAsItsClientPings) {
  Ensemble ensemble(3);
  ZkUser& owner = ensemble.connect({ensemble.servers[0]});
  ZkUser& watcher = ensemble.connect();
  ensemble.act(owner, [&] { owner.write({Op::create_ephemeral, "/alive"}); });
  ensemble.act(watcher, [&] { watcher.read({ZkLook::exists, "/alive", true}); });
  ensemble.simulation.run_for(1min);
  owner.process->pause();
  // The last ping may be a third of the timeout old, and expiry waits for a tick.
  ensemble.simulation.run_for(3900ms);
  EXPECT_THAT(watcher.fired, ElementsAre());
  ensemble.simulation.run_for(5200ms);
  EXPECT_THAT(watcher.fired, ElementsAre("/alive"));

  const ZkSessionId old_session = owner.client->session();
  owner.process->resume();
  ensemble.act(owner, [&] { EXPECT_THROW(owner.read({ZkLook::exists, "/"}), ZkSessionEnded); });
  ensemble.act(owner, [&] { EXPECT_EQ(owner.read({ZkLook::exists, "/alive"}).code, ZkCode::no_node); });
  EXPECT_EQ(owner.expiries, 1);
  EXPECT_NE(owner.client->session(), old_session);
}

TEST(ZkSessions, ClosingRemovesEphemeralNodesAtOnce) {
  Ensemble ensemble(1);
  ZkUser& owner = ensemble.connect();
  ZkUser& other = ensemble.connect();
  ensemble.act(owner, [&] {
    owner.write({Op::create_ephemeral, "/alive"});
    owner.client->close();
  });
  ensemble.act(other, [&] { EXPECT_EQ(other.read({ZkLook::exists, "/alive"}).code, ZkCode::no_node); });
}

TEST(ZkSessions, AClientThatIsCutOffDoesNotLearnOfItsExpiry) {
  Ensemble ensemble(1);
  ZkUser& user = ensemble.connect();
  ensemble.cut(user.process->host_id(), ensemble.servers[0]);
  ensemble.simulation.run_for(1min);
  EXPECT_EQ(user.expiries, 0);
  ensemble.network.heal_all();
  ensemble.simulation.run_for(5s);
  EXPECT_EQ(user.expiries, 1);
}

TEST(ZkSessions, AWriteWhoseReplyIsLostIsRepeated) {
  Ensemble ensemble(1);
  ZkUser& user = ensemble.connect();
  ensemble.network.add_rule({.action = sim::MessageRule::Action::drop,
                             .matches = [](const sim::Message& message, sim::HostId,
                                           sim::HostId) { return message.type.name == "ZkWriteResponse"; },
                             .count = 1});
  ensemble.act(user, [&] { EXPECT_EQ(user.write({Op::create, "/a"}).code, ZkCode::node_exists); });
  EXPECT_EQ(user.expiries, 0);
}

}  // namespace
}  // namespace ksim
