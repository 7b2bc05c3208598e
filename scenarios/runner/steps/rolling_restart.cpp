#include <fmt/format.h>

#include <chrono>
#include <string>
#include <utility>
#include <vector>

#include "broker/releases/features.hpp"
#include "reports/run_events.hpp"
#include "scenarios/runner/cluster/admin_requests.hpp"
#include "scenarios/runner/step_failure.hpp"
#include "scenarios/runner/steps/perform.hpp"
#include "scenarios/runner/steps/targets.hpp"
#include "scenarios/runner/wording.hpp"

namespace ksim::runner {
namespace {

constexpr sim::Duration roll_look_interval = std::chrono::milliseconds(250);

class Roll {
 public:
  // Throws unless every node can run what it is to be given.
  Roll(const Cue& cue, const plan::RollingRestart& roll) : cue_(cue), roll_(roll), cluster_(cue.cluster()) {
    for (Node* node : targets(cue.select(), roll.node, unless_running)) {
      auto* server = dynamic_cast<KafkaNode*>(node);
      if (server == nullptr) throw StepFailure("{} does not run Kafka's server", node->label());
      next_install(*server);
      nodes_.push_back(server);
    }
  }

  void run() const {
    for (KafkaNode* node : nodes_) {
      if (node != nodes_.front()) cue_.stage.sleep(roll_.pause);
      if (roll_.await == Await::isr) await(*node);
      restart(*node);
      if (roll_.await != Await::nothing) await(*node);
    }
  }

 private:
  using Await = plan::RollingRestart::Await;

  // The protocol stays as it is, as it does for operators, unless the step raises it.
  std::pair<Software, Settings> next_install(const KafkaNode& node) const {
    Software software = node.software();
    if (!roll_.kafka.empty()) software.release = Release::parse(roll_.kafka);
    Settings settings = roll_.config;
    settings.insert(node.settings().begin(), node.settings().end());
    try {
      const BrokerConfig config = make_broker_config(settings, software);
      if (roll_.config.contains(protocol_setting)) {
        software.protocol = config.inter_broker_protocol_version.value_or(software.release);
        for (const BrokerNode& other : cluster_.brokers()) require_protocol(other, software);
      }
      require_runnable(software);
    } catch (const SettingError& error) {
      throw StepFailure("{}: {}", node.label(), error.what());
    } catch (const ReleaseError& error) {
      throw StepFailure("{}: {}", node.label(), error.what());
    }
    return {std::move(software), std::move(settings)};
  }

  static void require_protocol(const BrokerNode& broker, const Software& raised) {
    if (raised.coordinator == CoordinatorMode::kraft) throw StepFailure("KRaft has no {}", protocol_setting);
    if (broker.destroyed() || raised.protocol->first_patch() <= broker.software().release) return;
    throw StepFailure("{} still runs Kafka {}; raise {} in a second rolling restart", broker.label(),
                      broker.software().release.name(), protocol_setting);
  }

  void restart(KafkaNode& node) const {
    require(node, unless_running);
    auto [software, settings] = next_install(node);
    const std::string release = software.release == node.software().release ? "" : software.release.name();
    const sim::Process* stopping = node.process();
    cue_.stage.director.emit(RollReached{node.host().id(), false});
    if (stopping->alive()) node.begin_stop();
    await_exits(cue_, {stopping});
    require(node, unless_down);
    node.install(std::move(software), std::move(settings));
    node.start();
    cue_.stage.director.emit(RollReached{node.host().id(), true, release});
  }

  void await(const KafkaNode& node) const {
    const sim::Time deadline = cue_.stage.after(roll_.within);
    const auto* broker = dynamic_cast<const BrokerNode*>(&node);
    for (;; cue_.stage.sleep(roll_look_interval)) {
      const std::string lack = broker != nullptr ? lack_of_broker(*broker) : lack_of_controller();
      if (lack.empty()) return;
      if (cue_.stage.director.now() >= deadline) throw StepFailure("after {}, {}", spell(roll_.within), lack);
    }
  }

  std::string lack_of_broker(const BrokerNode& node) const {
    const ClusterView& view = cluster_.view();
    const BrokerView& broker = *view.broker(node.id());
    if (!broker.serving || broker.registration.fenced) return node.label() + " is not ready";
    if (roll_.await != Await::isr) return {};
    for (const std::uint32_t number : broker.partitions) {
      const PartitionView& partition = view.partitions()[number];
      const Roles& roles = partition.roles;
      if (partition.deleted || !contains(roles.ar, node.id())) continue;
      if (!roles.leader.valid() || roles.isr.size() < roles.ar.size()) {
        return fmt::format("{} has the ISR {} of the replicas {}", partition.name, spell(roles.isr),
                           spell(roles.ar));
      }
    }
    return {};
  }

  // Asks something that only an active controller can answer.
  std::string lack_of_controller() const {
    const auto result = std::make_shared<Admin::Moves>();
    const auto errand =
        cluster_.admin().call([result](Admin& admin) { *result = admin.list_reassignments(); });
    cluster_.activity().wait([&] { return errand->over(); });
    return result->error == ErrorCode::none ? "" : "no controller answers: " + error_words(*result);
  }

  Cue cue_;
  const plan::RollingRestart& roll_;
  Cluster& cluster_;
  std::vector<KafkaNode*> nodes_;
};

}  // namespace

void perform(const Cue& cue, const plan::RollingRestart& roll) {
  const Roll restarts(cue, roll);
  if (roll.wait) return restarts.run();
  // Like a trigger's steps, it ends before the run settles.
  ++cue.stage.running_triggers;
  cue.stage.director.spawn([cue, restarts] {
    std::string cause;
    try {
      restarts.run();
    } catch (const StepFailure& failure) {
      cause = failure.what();
    }
    if (!cause.empty()) cue.stage.fail(cue.step, cause);
    --cue.stage.running_triggers;
    cue.stage.branch_ended.notify();
  });
}

}  // namespace ksim::runner
