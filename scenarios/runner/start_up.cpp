#include "scenarios/runner/start_up.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "reports/run_events.hpp"
#include "scenarios/runner/cluster/admin_requests.hpp"
#include "scenarios/runner/judging/convergence.hpp"
#include "scenarios/runner/wording.hpp"

namespace ksim::runner {
namespace {

constexpr sim::Duration start_up_look_interval = std::chrono::milliseconds(10);

// The survey visits every partition, so it is made now and then and not at every change.
bool await_servers(Stage& stage) {
  const sim::Time deadline = stage.after(stage.cluster.patience());
  for (;; stage.sleep(start_up_look_interval)) {
    const std::vector<Unrest> unrest = unrest_of_servers(stage.cluster, 1);
    if (unrest.empty()) return true;
    if (stage.director.now() < deadline) continue;
    const Unrest& first = unrest.front();
    stage.fail(fmt::format("the cluster was not ready for the first step after {}: {}{}",
                           spell(stage.cluster.patience()),
                           first.partition.empty() ? "" : first.partition + ": ", first.cause));
    return false;
  }
}

// So that a scenario can tell who the controller is. If that fails, await_servers() says why.
void elect_first_broker(Stage& stage) {
  BrokerNode& first = *std::ranges::min_element(
      stage.cluster.brokers(), {}, [](const BrokerNode& node) { return std::pair(node.spare(), node.id()); });
  first.start();
  const sim::Time deadline = stage.after(stage.cluster.patience());
  while (stage.cluster.active_controller() == nullptr && first.process() != nullptr &&
         stage.director.now() < deadline) {
    stage.sleep(start_up_look_interval);
  }
}

bool create_topics(Stage& stage, const std::vector<plan::Topic>& topics) {
  const auto errand = stage.cluster.admin().call([&](Admin& admin) {
    for (const plan::Topic& topic : topics) {
      const Admin::Result result = create_topic(admin, topic);
      if (result.error == ErrorCode::none) continue;
      return stage.fail(fmt::format("topic {} could not be created: {}", topic.name, error_words(result)));
    }
  });
  stage.cluster.activity().wait([&] { return errand->over(); });
  return !stage.failed();
}

}  // namespace

void start_up(Stage& stage, const std::vector<plan::Topic>& topics) {
  Cluster& cluster = stage.cluster;
  for (Node* controller : cluster.controllers()) controller->start();
  if (cluster.uses_zookeeper()) elect_first_broker(stage);
  for (BrokerNode& broker : cluster.brokers()) {
    if (broker.process() == nullptr && !broker.spare()) broker.start();
  }
  if (!await_servers(stage)) return;
  cluster.admin().start();
  if (!create_topics(stage, topics) || !await_servers(stage)) return;

  stage.begin();
  stage.director.emit(RunStarted{});
  for (ProducerNode& producer : cluster.producers()) producer.start();
  for (ConsumerNode& consumer : cluster.consumers()) consumer.start();
}

}  // namespace ksim::runner
