#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <deque>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "broker/controller/kraft/controller.hpp"
#include "broker/controller/kraft/kraft_link.hpp"
#include "broker/events/log_events.hpp"

namespace ksim {
namespace {

using std::chrono::milliseconds;
using std::chrono::minutes;
using std::chrono::seconds;
using testing::ElementsAre;

/// The least that a broker does with its link.
struct BareBroker final : CoordinatorListener {
  BareBroker(sim::Process& process, sim::Network& network, sim::Disk& disk, const KraftLinkOptions& options)
      : link(make_kraft_link(process, network, disk, options, *this)) {
    process.spawn([this, &process] {
      link->start({});
      if (!link->wait_until_caught_up()) process.exit(sim::ExitReason::halted);
      link->ready_to_unfence();
      serving = link->wait_until_unfenced();
    });
  }

  void on_metadata(const MetadataImage& /*image*/, const MetadataDelta& delta) override {
    deltas.push_back(delta);
  }
  void on_isr_result(const IsrProposal& /*proposal*/, const IsrResult& result) override {
    results.push_back(result);
  }

  std::unique_ptr<CoordinatorLink> link;
  std::vector<MetadataDelta> deltas;
  std::vector<IsrResult> results;
  bool serving = false;
};

/// Host 0 is the controller, and hosts 1 to 3 are brokers. add_voters() makes 4 and 5 controllers too.
class Kraft : public testing::Test {
 protected:
  Kraft() {
    for (int id = 0; id <= 3; ++id) {
      hosts_.push_back(&world_.add_host(id == 0 ? "controller-1" : "broker-" + std::to_string(id)));
      disks_.emplace_back(*hosts_.back());
    }
    options_.voters = {{options_.id, hosts_[0]->id()}};
    network_.set_transcoder(through_wire);
    world_.events().subscribe<PartitionCommitted>([this](const sim::Stamp&, const PartitionCommitted& event) {
      commits_.push_back(event.partition_epoch.value);
      leader_ = event.leader.value;
      election_ = event.election;
      reason_ = event.reason;
    });
    world_.events().subscribe<ControllerActive>(
        [this](const sim::Stamp& stamp, const ControllerActive& event) {
          active_ = event;
          active_host_ = hosts_[stamp.host.value];
        });
  }

  void add_voters() {
    for (const int id : {4, 5}) {
      hosts_.push_back(&world_.add_host("controller-" + std::to_string(id - 2)));
      disks_.emplace_back(*hosts_.back());
      options_.voters.push_back({BrokerId(9001 + id), hosts_.back()->id()});
    }
    for (const int id : {4, 5}) start(id);
    world_.run_for(seconds(10));
  }

  void start(int id) {
    sim::Process& process = hosts_[id]->start();
    if (id == 0 || id > 3) {
      options_.id = BrokerId(9001 + id);
      controller_ = &start_controller(process, network_, disks_[id], options_);
    } else {
      const KraftLinkOptions options{BrokerId(id), "", options_.config, options_.voters};
      brokers_[id] = &process.make<BareBroker>(process, network_, disks_[id], options);
    }
  }

  void kill(int id) {
    hosts_[id]->process()->kill();
    world_.run_for(milliseconds(1));
  }

  void lose_power(int id) {
    hosts_[id]->power_off();
    disks_[id].power_loss(sim::Keep::none);
    world_.run_for(milliseconds(1));
  }

  void in_broker(int id, std::function<void(CoordinatorLink&)> work) {
    hosts_[id]->process()->spawn([this, id, body = std::move(work)] { body(*brokers_[id]->link); });
  }

  void create(int via, const std::string& name) {
    in_broker(via, [this, name](CoordinatorLink& link) {
      const BrokerList replicas{BrokerId(1), BrokerId(2), BrokerId(3)};
      link.forward(CreateTopicsRequest{.topics = {{name, -1, -1, {{0, replicas}}}}},
                   [this](auto response) { created_ = response->body.topics.at(0).error_code; });
    });
  }

  void start_cluster() {
    for (int id = 0; id <= 3; ++id) start(id);
    world_.run_for(seconds(1));
    create(1, "orders");
    world_.run_for(seconds(1));
    ASSERT_EQ(created_, ErrorCode::none);
  }

  const MetadataImage& image(int id) { return brokers_[id]->link->image(); }
  const PartitionState& orders(int id) { return image(id).topic("orders")->partitions[0]; }

  void propose_shrink() {
    in_broker(1, [](CoordinatorLink& link) {
      const IsrProposal proposal{
          {link.image().topic("orders")->id, 0}, LeaderEpoch(0), PartitionEpoch(0), {{BrokerId(1)}}};
      EXPECT_TRUE(link.propose_isr(proposal));
      EXPECT_FALSE(link.propose_isr(proposal));
    });
  }

  sim::Simulation world_{1};
  std::vector<sim::Host*> hosts_;
  std::deque<sim::Disk> disks_;
  ControllerOptions options_;
  Controller* controller_ = nullptr;
  std::map<int, BareBroker*> brokers_;
  std::optional<ErrorCode> created_;
  std::vector<int> commits_;
  int leader_ = 0;
  Election election_ = Election::none;
  ChangeReason reason_ = ChangeReason::created;
  ControllerActive active_;
  sim::Host* active_host_ = nullptr;
  sim::Network network_{world_};
};

TEST_F(Kraft, NoOpsAdvanceTheLogAndReachNoListener) {
  start_cluster();
  EXPECT_TRUE(brokers_[3]->serving);
  const Offset offset = image(3).offset();
  const std::size_t calls = brokers_[3]->deltas.size();
  const std::uint64_t messages = network_.messages_sent();
  world_.run_for(minutes(1));
  EXPECT_EQ(image(3).offset() - offset, 120);
  EXPECT_EQ(brokers_[3]->deltas.size(), calls);
  // For each broker, one fetch a no-op and one heartbeat in 2 s, with their replies.
  EXPECT_NEAR(static_cast<double>(network_.messages_sent() - messages), 3 * 2 * (120 + 30), 12);
}

TEST_F(Kraft, ASilentBrokerIsFencedWithinItsSessionPlusOneCheck) {
  start_cluster();
  kill(1);
  world_.run_for(milliseconds(6900));
  EXPECT_EQ(leader_, 1);
  world_.run_for(milliseconds(3400));
  EXPECT_EQ(orders(3).leader, BrokerId(2));
  EXPECT_EQ(election_, Election::from_isr);
}

TEST_F(Kraft, TheLastKnownLeaderReturnsOnceTheElrHasEmptied) {
  options_.config.topic_defaults.min_insync_replicas = 2;
  start_cluster();
  for (const int id : {1, 2, 3}) {
    kill(id);
    world_.run_for(seconds(11));
  }
  start(3);
  world_.run_for(seconds(5));
  EXPECT_EQ(leader_, -1);
  start(2);
  world_.run_for(seconds(5));
  EXPECT_EQ(leader_, 3);
  EXPECT_EQ(election_, Election::last_known_leader);
}

TEST_F(Kraft, ControlledShutdownHandsOverFirst) {
  start_cluster();
  std::optional<BrokerId> leader_at_exit;
  in_broker(1, [&](CoordinatorLink& link) {
    link.controlled_shutdown();
    leader_at_exit = orders(3).leader;
    link.shut_down();
  });
  world_.run_for(milliseconds(4500));
  EXPECT_EQ(leader_at_exit, BrokerId(2));
  EXPECT_TRUE(image(2).broker(BrokerId(1))->fenced);
}

TEST_F(Kraft, AProposalOutlastsAControllerPowerLoss) {
  start_cluster();
  lose_power(0);
  propose_shrink();
  world_.run_for(minutes(1));
  EXPECT_TRUE(brokers_[1]->results.empty());
  start(0);
  world_.run_for(seconds(40));
  EXPECT_EQ(active_.epoch, LeaderEpoch(2));
  ASSERT_EQ(brokers_[1]->results.size(), 1U);
  EXPECT_THAT(brokers_[1]->results[0].isr, ElementsAre(BrokerId(1)));
  EXPECT_THAT(commits_, ElementsAre(0, 1));
}

TEST_F(Kraft, RecordsWrittenButNotCommittedAreAnnouncedOnceAfterACrash) {
  start_cluster();
  world_.run_for(milliseconds(200));
  disks_[0].configure({.fsync = seconds(1)});
  propose_shrink();
  world_.run_for(milliseconds(100));
  EXPECT_THAT(commits_, ElementsAre(0));
  EXPECT_TRUE(brokers_[1]->results.empty());
  disks_[0].configure({});
  for (int restart = 0; restart < 2; ++restart) {
    kill(0);
    start(0);
    world_.run_for(seconds(3));
  }
  EXPECT_THAT(commits_, ElementsAre(0, 1));
  EXPECT_EQ(brokers_[1]->results.at(0).error, ErrorCode::invalid_update_version);
  EXPECT_EQ(orders(2).isr.size(), 1U);
}

TEST_F(Kraft, ANewLeaderAnnouncesWhatItsPredecessorWrote) {
  add_voters();
  start_cluster();
  sim::Process* const leader = active_host_->process();
  world_.events().subscribe<BatchAppended>([&](const sim::Stamp&, const BatchAppended& event) {
    const bool is_decision = event.batch.size() > 90;
    if (!event.as_leader && is_decision && leader->alive()) leader->kill();
  });
  propose_shrink();
  world_.run_for(seconds(1));
  EXPECT_THAT(commits_, ElementsAre(0));
  world_.run_for(seconds(10));
  EXPECT_THAT(commits_, ElementsAre(0, 1));
  EXPECT_EQ(reason_, ChangeReason::leader_proposal);
  EXPECT_EQ(brokers_[1]->results.at(0).error, ErrorCode::invalid_update_version);
}

TEST_F(Kraft, ALeaderPausedInsideABatchRepeatsNothingThatItsSuccessorAnnounced) {
  add_voters();
  start_cluster();
  create(1, "payments");
  world_.run_for(seconds(1));
  sim::Process* const leader = active_host_->process();
  world_.events().subscribe<PartitionCommitted>([&](const sim::Stamp&, const PartitionCommitted&) {
    if (commits_.size() == 3) leader->pause();
  });
  in_broker(1, [](CoordinatorLink& link) { link.controlled_shutdown(); });
  world_.run_for(seconds(6));
  EXPECT_THAT(commits_, ElementsAre(0, 0, 1, 1));
  leader->resume();
  world_.run_for(seconds(1));
  EXPECT_THAT(commits_, ElementsAre(0, 0, 1, 1));
}

TEST_F(Kraft, BeforeKafka19294RegistrationBacksOffUpToASession) {
  options_.config.has.steady_heartbeats = false;
  options_.config.broker_session_timeout = seconds(30);
  start_cluster();
  kill(1);
  std::vector<sim::Time> attempts;
  network_.add_rule({.matches = [&](const sim::Message& message, sim::HostId from, sim::HostId /*to*/) {
    if (from == hosts_[1]->id() && envelope_of(message).api == ApiKey::broker_registration)
      attempts.push_back(world_.now());
    return false;
  }});
  start(1);
  world_.run_for(seconds(59));
  // After 0.1 s, 0.2 s and so on. The session ended just after the last but one.
  ASSERT_EQ(attempts.size(), 10U);
  EXPECT_NEAR(static_cast<double>(sim::to_millis(attempts[9] - attempts[8])), 25600, 520);
  EXPECT_TRUE(brokers_[1]->serving);
}

TEST_F(Kraft, BeforeKafka35ABrokerTakesNoRoleUntilItHasRegistered) {
  start_cluster();
  for (const int id : {1, 2}) {
    kill(id);
    start(id);
    options_.config.has.roles_before_registration = false;
  }
  world_.run_for(seconds(5));
  EXPECT_FALSE(brokers_[1]->deltas.empty());
  EXPECT_TRUE(brokers_[2]->deltas.empty());
  world_.run_for(seconds(8));
  EXPECT_TRUE(brokers_[2]->serving);
  EXPECT_EQ(brokers_[2]->deltas.at(0).partitions.size(), 1U);
}

TEST_F(Kraft, WithoutAControllerForwardingAndRegistrationTimeOut) {
  start_cluster();
  controller_->begin_shutdown();
  world_.run_for(seconds(1));
  EXPECT_EQ(hosts_[0]->process(), nullptr);
  create(1, "late");
  kill(2);
  start(2);
  world_.run_for(seconds(59));
  EXPECT_NE(hosts_[2]->process(), nullptr);
  world_.run_for(seconds(2));
  EXPECT_EQ(created_, ErrorCode::request_timed_out);
  EXPECT_EQ(hosts_[2]->process(), nullptr);
}

TEST_F(Kraft, ProducerIdsNeverRepeat) {
  start_cluster();
  std::vector<std::int64_t> ids;
  const auto take = [&](int id) {
    in_broker(id, [&](CoordinatorLink& link) {
      ids.push_back(link.next_producer_id().value_or(ProducerId()).value);
    });
    world_.run_for(seconds(1));
  };
  for (const int id : {1, 1, 1}) take(id);
  kill(0);
  start(0);
  for (const int id : {2, 2}) take(id);
  EXPECT_THAT(ids, ElementsAre(-1, 0, 1, -1, 1000));
}

TEST_F(Kraft, RetentionBoundsTheLogAndASnapshotRescuesALaggingBroker) {
  options_.config.metadata_log_max_snapshot_interval = minutes(1);
  options_.config.metadata_log_segment = minutes(1);
  options_.config.metadata_max_retention = minutes(2);
  options_.config.controller_quorum_fetch_snapshot_max_bytes = 100;
  start_cluster();
  hosts_[3]->process()->pause();
  world_.run_for(seconds(1));
  in_broker(1, [](CoordinatorLink& link) {
    link.forward(DeleteTopicsRequest{.topics = {{"orders"}}}, [](auto) {});
  });
  create(1, "orders");
  world_.run_for(minutes(6));
  const std::uint64_t used = disks_[0].used_bytes() + disks_[1].used_bytes();
  world_.run_for(minutes(12));
  EXPECT_LT(disks_[0].used_bytes() + disks_[1].used_bytes(), used * 3 / 2);

  brokers_[3]->deltas.clear();
  hosts_[3]->process()->resume();
  world_.run_for(seconds(5));
  const MetadataDelta& delta = brokers_[3]->deltas.at(0);
  EXPECT_EQ(delta.deleted_topics.at(0).name, "orders");
  EXPECT_THAT(delta.partitions, ElementsAre(PartitionId{image(1).topic("orders")->id, 0}));

  for (const int id : {0, 1}) {
    lose_power(id);
    start(id);
  }
  world_.run_for(seconds(30));
  EXPECT_TRUE(brokers_[1]->serving);
  EXPECT_EQ(orders(1).partition_epoch, orders(2).partition_epoch);
}

TEST_F(Kraft, AWipedBrokerReportsItsNewDirectory) {
  start_cluster();
  const Uuid old_directory = image(1).directory(orders(1), BrokerId(3));
  kill(3);
  disks_[3].wipe();
  start(3);
  world_.run_for(seconds(15));
  EXPECT_TRUE(brokers_[3]->serving);
  EXPECT_NE(image(1).directory(orders(1), BrokerId(3)), old_directory);
  EXPECT_EQ(image(1).directory(orders(1), BrokerId(3)), image(1).broker(BrokerId(3))->directory);
}

TEST_F(Kraft, BrokersHaltWhenTheControllerLosesCommittedMetadata) {
  start_cluster();
  kill(0);
  disks_[0].wipe();
  start(0);
  world_.run_for(seconds(2));
  EXPECT_TRUE(active_.lost_metadata);
  for (int id = 1; id <= 3; ++id) EXPECT_EQ(hosts_[id]->process(), nullptr);
}

}  // namespace
}  // namespace ksim
