#pragma once

#include <gtest/gtest.h>

#include <chrono>
#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "broker/controller/zookeeper/ensemble/client.hpp"
#include "broker/controller/zookeeper/ensemble/server.hpp"
#include "broker/events/zookeeper_events.hpp"

namespace ksim {

using namespace std::chrono_literals;
using Op = ZkOperation::Kind;

/// A client on a host of its own, with what it has been told.
struct ZkUser {
  sim::Process* process = nullptr;
  ZkClient* client = nullptr;
  std::vector<std::string> fired;
  int expiries = 0;

  ZkOutcome write(ZkOperation operation) const { return client->write({{{std::move(operation)}}}).front(); }
  ZkAnswer read(ZkQuery query) const { return client->read({std::move(query)}).front(); }
};

/// Servers and their users, with every message put through the codec.
class Ensemble {
 public:
  explicit Ensemble(int size, std::uint64_t seed = 1) : simulation(seed) {
    network.set_transcoder(through_wire);
    for (int number = 0; number < size; ++number) {
      sim::Host& host = simulation.add_host("server-" + std::to_string(number));
      servers.push_back(host.id());
      disks.emplace_back(host);
    }
    simulation.events().subscribe<ZkLeading>(
        [this](const sim::Stamp& stamp, const ZkLeading&) { leader = stamp.host; });
    for (const sim::HostId server : servers) start(server);
    simulation.run_for(2s);
  }
  ~Ensemble() { simulation.shut_down(); }

  void start(sim::HostId server) {
    start_zookeeper(simulation.host(server).start(), network, disks[server.value], {servers});
  }
  void kill(sim::HostId server) const { simulation.host(server).process()->kill(); }
  void power_loss(sim::HostId server) {
    simulation.host(server).power_off();
    disks[server.value].power_loss(sim::Keep::random);
  }
  void cut(sim::HostId a, sim::HostId b) {
    network.cut(a, b);
    network.cut(b, a);
  }

  /// With a session timeout of 6 s. It knows all the servers, unless told otherwise.
  ZkUser& connect(std::vector<sim::HostId> known = {}) {
    ZkUser& user = users.emplace_back();
    user.process = &simulation.add_host("user-" + std::to_string(users.size())).start();
    user.client = &user.process->make<ZkClient>(
        *user.process, network,
        ZkClient::Options{known.empty() ? servers : std::move(known), 6s, false,
                          [&user](ZkChange, const std::string& path) { user.fired.push_back(path); },
                          [&user] { ++user.expiries; }});
    act(user, [&user] { user.client->connect(sim::never); });
    return user;
  }

  /// False if the work has not ended in that time.
  bool finishes(ZkUser& user, std::function<void()> work, sim::Duration within) {
    const auto done = std::make_shared<bool>(false);
    user.process->spawn([done, body = std::move(work)] {
      body();
      *done = true;
    });
    for (const sim::Time deadline = simulation.now() + within; !*done && simulation.now() < deadline;)
      simulation.run_for(50ms);
    return *done;
  }
  void act(ZkUser& user, std::function<void()> work) { ASSERT_TRUE(finishes(user, std::move(work), 30s)); }

  mutable sim::Simulation simulation;
  sim::Network network{simulation, {500us, 1ms}};
  std::vector<sim::HostId> servers;
  std::deque<sim::Disk> disks;
  std::deque<ZkUser> users;
  sim::HostId leader;
};

}  // namespace ksim
