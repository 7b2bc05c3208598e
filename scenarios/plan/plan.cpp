#include "scenarios/plan/plan.hpp"

#include <set>

#include "broker/releases/setting_table.hpp"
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
  const auto collect = [&](SettingScope scope, const Settings& settings) {
    for (const auto& [name, value] : settings) {
      if (is_ignored_setting(scope, name)) names.insert(name);
    }
  };
  collect(SettingScope::broker, plan.cluster.config);
  collect(SettingScope::admin, plan.admin.config);
  for (const Broker& broker : plan.cluster.brokers) collect(SettingScope::broker, broker.config);
  for (const Topic& topic : plan.topics) collect(SettingScope::topic, topic.config);
  for (const Producer& producer : plan.producers) collect(SettingScope::producer, producer.config);
  for (const Consumer& consumer : plan.consumers) collect(SettingScope::consumer, consumer.config);
  for_each_step(plan.steps, [&](const Step& step) {
    if (const auto* create = std::get_if<CreateTopic>(&step.action))
      collect(SettingScope::topic, create->topic.config);
  });
  return {names.begin(), names.end()};
}

}  // namespace ksim::plan
