#include <functional>
#include <utility>

#include "scenarios/runner/cluster/admin_requests.hpp"
#include "scenarios/runner/step_failure.hpp"
#include "scenarios/runner/steps/perform.hpp"
#include "scenarios/runner/steps/targets.hpp"
#include "scenarios/runner/wording.hpp"

namespace ksim::runner {
namespace {

void await(const Cue& cue, const Node& client, const Errand& errand) {
  Cluster& cluster = cue.cluster();
  std::int64_t progress = errand.progress;
  while (!cluster.activity().wait_until(cue.stage.after(cluster.patience()), [&] { return errand.over(); })) {
    if (std::exchange(progress, errand.progress) != errand.progress) continue;
    throw StepFailure("{} has got no further for {}", client.label(), spell(cluster.patience()));
  }
}

// Lets the client take up an errand before the next step. A trigger's steps must not yield, or the node
// that it stopped in mid-stride would go on.
void let_begin(const Cue& cue) {
  if (!cue.scope.in_trigger) cue.stage.sleep({});
}

// A refusal fails the run whenever it comes. A timeout does so only if the step waits for the reply.
void ask_admin(const Cue& cue, bool wait, std::function<Admin::Result(Admin&)> request) {
  AdminNode& node = cue.cluster().admin();
  require(node, unless_running);
  const auto errand = node.call([cue, wait, request = std::move(request)](Admin& admin) {
    const Admin::Result result = request(admin);
    const bool as_asked = result.error == ErrorCode::none || result.error == ErrorCode::election_not_needed;
    if (as_asked || (!wait && result.error == ErrorCode::request_timed_out)) return;
    cue.stage.fail(cue.step, error_words(result));
  });
  if (!wait) return let_begin(cue);
  await(cue, node, *errand);
  if (!errand->done) throw StepFailure("{} exited before it had the reply", node.label());
}

Admin::Partition admin_partition(const plan::PartitionName& name) { return {name.topic, name.index}; }

}  // namespace

// If the producer dies meanwhile, the step ends, and the rest of its records are never sent.
void perform(const Cue& cue, const plan::Produce& produce) {
  auto& producer = cue.select().client<ProducerNode>(produce.by);
  require(producer, unless_running);
  const auto errand = producer.produce(produce);
  if (!produce.wait) return let_begin(cue);
  await(cue, producer, *errand);
}

void perform(const Cue& cue, const plan::Elect& elect) {
  const auto type =
      elect.type == plan::Elect::Type::unclean ? Admin::Election::unclean : Admin::Election::preferred;
  ask_admin(cue, elect.wait, [&elect, type](Admin& admin) {
    return admin.elect_leaders(type, {admin_partition(elect.partition)}).front();
  });
}

void perform(const Cue& cue, const plan::DeleteRecords& deletion) {
  ask_admin(cue, deletion.wait, [&deletion](Admin& admin) {
    return admin.delete_records({{admin_partition(deletion.partition), deletion.before}}).front();
  });
}

void perform(const Cue& cue, const plan::CreateTopic& creation) {
  ask_admin(cue, creation.wait, [&creation](Admin& admin) { return create_topic(admin, creation.topic); });
}

void perform(const Cue& cue, const plan::DeleteTopic& deletion) {
  ask_admin(cue, deletion.wait,
            [&deletion](Admin& admin) { return admin.delete_topics({deletion.name}).front(); });
}

void perform(const Cue& cue, const plan::Reassign& move) {
  ask_admin(cue, move.wait, [&move, &node = cue.cluster().admin()](Admin& admin) {
    const Admin::Partition partition = admin_partition(move.partition);
    const BrokerList replicas = broker_list(move.replicas);
    if (!move.throttle)
      return admin.reassign(partition, move.cancel ? std::nullopt : std::optional(replicas));
    ReassignmentTool& tool = node.reassignment_tool();
    Admin::Result result = tool.execute(partition, replicas, *move.throttle);
    if (!move.keep_throttle)
      node.process()->spawn(
          [&tool, moved = partition, target = replicas] { tool.verify_until_done(moved, target); });
    return result;
  });
}

void perform(const Cue& cue, const plan::AlterConfig& change) {
  const std::vector<BrokerId> brokers =
      change.broker.empty() ? std::vector{BrokerId()} : cue.select().brokers(change.broker);
  for (const BrokerId broker : brokers) {
    ask_admin(cue, change.wait, [&change, broker](Admin& admin) {
      return admin.alter_settings({change.topic, broker, change.config, change.remove});
    });
  }
}

void perform(const Cue& cue, const plan::AddPartitions& addition) {
  ask_admin(cue, addition.wait, [&addition](Admin& admin) {
    return admin.create_partitions(addition.topic, addition.partitions, broker_lists(addition.replicas));
  });
}

}  // namespace ksim::runner
