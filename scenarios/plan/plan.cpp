#include "scenarios/plan/plan.hpp"

#include <algorithm>
#include <set>

#include "broker/releases/setting_table.hpp"
#include "scenarios/plan/software.hpp"
#include "scenarios/plan/walk.hpp"

namespace ksim::plan {

std::vector<Broker> numbered_brokers(int32_t count) {
  std::vector<Broker> brokers;
  for (int32_t id = 1; id <= count; ++id) brokers.push_back({id, {}, {}});
  return brokers;
}

const Nodes* subject_of(const Action& action) {
  return std::visit(
      [](const auto& step) -> const Nodes* {
        if constexpr (requires { step.node; }) {
          return &step.node;
        } else if constexpr (requires { step.a; }) {
          return &step.a;
        } else {
          return nullptr;
        }
      },
      action);
}

std::vector<std::string> ignored_settings(const Plan& plan) {
  std::set<std::string> names;
  const auto collect = [&](SettingScope scope, const Settings& settings,
                           const std::vector<Software>& readers) {
    for (const auto& setting : settings) {
      const auto reads = [&](const Software& reader) { return has_effect(scope, setting.first, reader); };
      if (std::ranges::none_of(readers, reads)) names.insert(setting.first);
    }
  };
  std::vector<Software> servers;
  for (const Broker& broker : plan.cluster.brokers) {
    collect(SettingScope::broker, broker.config, {servers.emplace_back(software_of(plan, broker))});
  }
  if (coordinator_of(plan) == CoordinatorMode::kraft) servers.push_back(controller_software(plan));
  collect(SettingScope::broker, plan.cluster.config, servers);
  collect(SettingScope::admin, plan.admin.config, {client_software(plan, plan.admin.kafka, {})});
  for (const Topic& topic : plan.topics) collect(SettingScope::topic, topic.config, servers);
  for (const Producer& each : plan.producers)
    collect(SettingScope::producer, each.config, {client_software(plan, each.kafka, each.switches)});
  for (const Consumer& each : plan.consumers)
    collect(SettingScope::consumer, each.config, {client_software(plan, each.kafka, each.switches)});
  for_each_step(plan.steps, [&](const Step& step) {
    if (const auto* create = std::get_if<CreateTopic>(&step.action))
      collect(SettingScope::topic, create->topic.config, servers);
    if (const auto* roll = std::get_if<RollingRestart>(&step.action)) {
      if (!roll->kafka.empty()) servers.push_back(client_software(plan, roll->kafka, {}));
      collect(SettingScope::broker, roll->config, servers);
    }
  });
  return {names.begin(), names.end()};
}

}  // namespace ksim::plan
