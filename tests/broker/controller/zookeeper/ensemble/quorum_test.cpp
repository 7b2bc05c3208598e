#include "tests/broker/controller/zookeeper/ensemble/ensemble.hpp"

namespace ksim {
namespace {

TEST(ZkQuorum, WithoutAMajorityNothingIsWrittenAndNoSessionExpires) {
  Ensemble ensemble(3);
  ZkUser& user = ensemble.connect();
  ensemble.act(user, [&] { user.write({Op::create_ephemeral, "/alive"}); });
  ensemble.kill(ensemble.servers[0]);
  ensemble.kill(ensemble.servers[1]);
  EXPECT_FALSE(ensemble.finishes(user, [&] { user.write({Op::create, "/a"}); }, 2min));
  ensemble.start(ensemble.servers[0]);
  ensemble.act(user, [&] { EXPECT_EQ(user.read({ZkLook::exists, "/alive"}).code, ZkCode::ok); });
  EXPECT_EQ(user.expiries, 0);
}

TEST(ZkQuorum, ALeaderThatIsCutOffServesStaleReadsUntilItGivesUp) {
  Ensemble ensemble(3);
  const sim::HostId old_leader = ensemble.leader;
  ZkUser& stranded = ensemble.connect({old_leader});
  for (const sim::HostId other : ensemble.servers) {
    if (other != old_leader) ensemble.cut(old_leader, other);
  }
  EXPECT_TRUE(ensemble.finishes(stranded, [&] { stranded.read({ZkLook::exists, "/"}); }, 1s));
  ensemble.simulation.run_for(12s);
  EXPECT_NE(ensemble.leader, old_leader);
  const auto read = [&] { EXPECT_THROW(stranded.read({ZkLook::exists, "/"}), ZkSessionEnded); };
  EXPECT_FALSE(ensemble.finishes(stranded, read, 20s));
  ensemble.network.heal_all();
  ensemble.simulation.run_for(10s);
  EXPECT_EQ(stranded.expiries, 1);
}

TEST(ZkQuorum, AWipedServerRefusesAClientThatHasSeenMore) {
  Ensemble ensemble(1);
  ZkUser& user = ensemble.connect();
  ensemble.act(user, [&] { user.write({Op::create, "/a"}); });
  ensemble.kill(ensemble.servers[0]);
  ensemble.disks[0].wipe();
  ensemble.start(ensemble.servers[0]);
  EXPECT_FALSE(ensemble.finishes(user, [&] { user.read({ZkLook::exists, "/"}); }, 1min));
}

void strike(Ensemble& ensemble, sim::Random& random) {
  const sim::HostId server =
      random.one_in(2) ? ensemble.leader : ensemble.servers[random.below(ensemble.servers.size())];
  sim::Process* process = ensemble.simulation.host(server).process();
  if (process == nullptr) return ensemble.start(server);
  if (process->paused()) return process->resume();
  const sim::HostId other{static_cast<std::uint32_t>(random.below(ensemble.simulation.host_count()))};
  switch (random.below(6)) {
    case 0: return ensemble.kill(server);
    case 1: return ensemble.power_loss(server);
    case 2: return process->pause();
    case 3: return ensemble.network.heal_all();
    default:
      if (other != server) ensemble.cut(server, other);
  }
}

// Each writer counts up with conditional writes. Any version won twice, or lost again, is a split or a
// rollback.
TEST(ZkQuorum, NoAcknowledgedWriteIsLostOrGrantedTwice) {
  for (std::uint64_t seed = 1; seed <= 12; ++seed) {
    SCOPED_TRACE(seed);
    std::map<std::int32_t, int> winners;
    Ensemble ensemble(1 + 2 * static_cast<int>(seed % 3), seed);
    sim::Random random(seed, "faults");
    ZkUser& first = ensemble.connect();
    ensemble.act(first, [&] { first.write({Op::create, "/counter"}); });
    for (ZkUser* user : {&first, &ensemble.connect(), &ensemble.connect()}) {
      user->process->spawn([user, &winners] {
        for (;; user->process->sleep(700ms)) {
          try {
            const ZkOutcome outcome =
                user->write({Op::set, "/counter", "", user->read({ZkLook::data, "/counter"}).version});
            if (outcome.code == ZkCode::ok) ++winners[outcome.version];
          } catch (const ZkSessionEnded&) {
            continue;
          }
        }
      });
    }
    for (int fault = 0; fault < 25; ++fault) {
      ensemble.simulation.run_for(random.between(sim::Duration(1ms), sim::Duration(8s)));
      strike(ensemble, random);
    }
    ensemble.network.heal_all();
    for (const sim::HostId server : ensemble.servers) {
      sim::Process* process = ensemble.simulation.host(server).process();
      process != nullptr ? process->resume() : ensemble.start(server);
    }
    ensemble.simulation.run_for(20s);
    const std::size_t before = winners.size();
    ensemble.simulation.run_for(5s);
    EXPECT_GT(winners.size(), before);
    for (const auto& [version, count] : winners) EXPECT_EQ(count, 1) << "version " << version;
  }
}

}  // namespace
}  // namespace ksim
