#include "broker/controller/zookeeper/controller/controller.hpp"

#include "broker/controller/zookeeper/controller/cluster_changes.hpp"
#include "broker/controller/zookeeper/controller/state_changes.hpp"
#include "broker/events/zookeeper_events.hpp"

namespace ksim {
namespace {

constexpr sim::Duration first_rebalance_delay = std::chrono::seconds(5);

}  // namespace

ZkController::ZkController(ZkBrokerContext& self)
    : self_(self), changed_(self.process), rebalance_(self.process, [this] {
        push([this](ControllerTerm& term) {
          rebalance_.arm_after(self_.config.leader_imbalance_check_interval);
          rebalance_leaders(term);
        });
      }) {}

void ZkController::start() {
  started_ = true;
  push_election();
  self_.process.spawn([this] { run(); });
}

void ZkController::stop() {
  stopped_ = true;
  changed_.notify();
}

void ZkController::push(Event event) {
  events_.push_back(std::move(event));
  changed_.notify();
}

void ZkController::push(ControllerTerm::Task task) {
  push(Event{[this, work = std::move(task)] {
    if (is_active()) work(*term_);
    return true;
  }});
}

void ZkController::push_election() {
  push(Event{[this] {
    if (!check_who_is_controller().valid()) stand_for_election();
    return true;
  }});
}

void ZkController::on_watch(const std::string& path) {
  if (path == znode::controller) return push_election();
  push([path](ControllerTerm& term) { on_znode_change(term, path); });
}

void ZkController::on_unclean_election_enabled() {
  push([](ControllerTerm& term) { bring_partitions_online(term, {ChangeReason::settings_changed}); });
}

// An old controller goes on with whatever it had begun or queued, in the new session, and only then looks
// whether it still is the controller.
void ZkController::on_expiry() {
  if (!started_) return;
  if (self_.config.has.controller_stops_on_expiry) {
    drop_events();
    const auto resigned = std::make_shared<bool>(false);
    push(Event{[this, resigned] {
      resign(false);
      changed_.notify();
      return *resigned = true;
    }});
    changed_.wait([&] { return *resigned || stopped_; });
  }
  push(Event{[this] { return self_.try_to_register(); }});
  push_election();
}

void ZkController::drop_events() {
  for (const Event& event : std::exchange(events_, {})) {
    if (event.give_up) event.give_up();
  }
}

void ZkController::run() {
  for (;;) {
    changed_.wait([this] { return stopped_ || !events_.empty(); });
    if (stopped_) break;
    const Event event = std::move(events_.front());
    events_.pop_front();
    bool write_refused = false;
    if (!attempt(event.run, write_refused) && event.give_up) event.give_up();
    if (write_refused) attempt([this] { return check_who_is_controller(true).valid(); }, write_refused);
  }
  rebalance_.cancel();
  term_.reset();
}

bool ZkController::attempt(const std::function<bool()>& work, bool& write_refused) {
  try {
    return work();
  } catch (const ControllerMoved&) {
    write_refused = true;
    return false;
  } catch (const ZkSessionEnded&) {
    return false;
  }
}

BrokerId ZkController::check_who_is_controller(bool write_refused) {
  const auto answers =
      self_.zookeeper.read({{ZkLook::exists, znode::controller, true}, {ZkLook::data, znode::controller}});
  const BrokerId holder = znode::controller_in(answers.back());
  if (holder != self_.id) resign(write_refused);
  return holder;
}

void ZkController::resign(bool write_refused) {
  if (!is_active()) return;
  rebalance_.cancel();
  const ControllerEpoch epoch = std::exchange(term_, nullptr)->epoch;
  self_.process.emit(ZkControllerResigned{epoch.value, write_refused});
}

void ZkController::stand_for_election() {
  const ZkQuery epoch_query{ZkLook::data, znode::controller_epoch};
  const ZkAnswer last = self_.read(epoch_query);
  const ControllerEpoch epoch(znode::number_in(last, 0) + 1);
  const ZkOutcome outcome = self_.write(
      {{{ZkOperation::Kind::create_ephemeral, znode::controller, wire::encode(znode::Number{self_.id.value})},
        {ZkOperation::Kind::set, znode::controller_epoch, wire::encode(znode::Number{epoch.value}),
         last.version}}});
  if (outcome.code != ZkCode::ok) {
    // The write may have been a repeat of one that got through.
    const BrokerId holder = check_who_is_controller();
    if (!holder.valid() && last.code == ZkCode::ok) push_election();
    if (holder != self_.id || znode::number_in(self_.read(epoch_query), 0) != epoch.value) return;
  }
  term_ = std::make_unique<ControllerTerm>(ControllerTerm{
      self_, epoch, last.version + 1, [this](ControllerTerm::Task task) { push(std::move(task)); }});
  load_cluster(*term_);
  self_.process.emit(ZkControllerStarted{epoch.value});
  take_over(*term_);
  if (self_.config.auto_leader_rebalance_enable) rebalance_.arm_after(first_rebalance_delay);
}

}  // namespace ksim
