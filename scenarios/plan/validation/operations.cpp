#include "scenarios/plan/validation/operations.hpp"

#include <algorithm>

#include "broker/releases/dynamic_settings.hpp"
#include "broker/releases/features.hpp"
#include "scenarios/plan/software.hpp"
#include "scenarios/plan/validation/placing.hpp"

namespace ksim::plan {

OperationValidator::OperationValidator(const Plan& plan, const Directory& names)
    : plan_(plan), names_(names), oldest_(oldest_software(plan)) {}

void OperationValidator::check(const Reassign& step) const {
  inside("partition", [&] { names_.check_partition(step.partition); });
  require(step.cancel == step.replicas.empty(), "give either 'replicas' or 'cancel: true'");
  require(!step.cancel || !step.throttle, "'throttle' goes with 'replicas'");
  require(!step.keep_throttle || step.throttle, "'keep-throttle' goes with 'throttle'");
  inside_each("replicas", step.replicas, [&](int32_t id) { names_.check_broker(id); });
  check_feature(step.cancel ? features::cancelled_reassignment : features::reassignment, oldest_);
  if (step.throttle) inside("throttle", [&] { check_feature(features::throttles, oldest_); });
}

void OperationValidator::check(const AlterConfig& step) const {
  require(step.topic.empty() || step.broker.empty(),
          "give 'topic' or 'broker', or neither for the whole cluster");
  require(!step.config.empty() || !step.remove.empty(), "give 'config' or 'remove'");
  if (!step.topic.empty()) inside("topic", [&] { names_.check_topic(step.topic); });
  inside("broker", [&] { names_.check_nodes(step.broker, role::broker); });
  inside("config", [&] {
    for (const auto& setting : step.config)
      inside(setting.first, [&] { check_change(step, setting.first, setting.second); });
  });
  inside_each("remove", step.remove, [&](const std::string& name) {
    require(!step.config.contains(name), "this setting is both set and removed");
    check_change(step, name, std::nullopt);
  });
}

void OperationValidator::check_change(const AlterConfig& step, const std::string& name,
                                      std::optional<std::string_view> value) const {
  const bool of_topic = !step.topic.empty();
  try {
    check_dynamic_setting(of_topic ? SettingScope::topic : SettingScope::broker, name, value);
    if (value && of_topic)
      check_topic_settings(make_broker_config({}, oldest_), {{name, std::string(*value)}});
    if (value && !of_topic) make_broker_config({{name, std::string(*value)}}, oldest_);
  } catch (const SettingError& error) {
    throw PlanError(error.what());
  }
  const bool is_throttle = name.find(".replication.throttled.") != std::string::npos;
  if (is_throttle) check_feature(features::throttles, oldest_);
  if (!of_topic && (!is_throttle || step.broker.empty()))
    check_feature(features::dynamic_broker_settings, oldest_);
  require(has_effect(of_topic ? SettingScope::topic : SettingScope::broker, name, oldest_),
          "this release does not read this setting");
}

void OperationValidator::check(const AddPartitions& step) const {
  inside_each("replicas", step.replicas, [&](const BrokerIds& replicas) {
    for (const int32_t id : replicas) names_.check_broker(id);
  });
  check_feature(features::added_partitions, oldest_);
}

void OperationValidator::check(const RollingRestart& step) {
  const bool kraft = oldest_.coordinator == CoordinatorMode::kraft;
  inside("node", [&] { names_.check_nodes(step.node, kraft ? role::server : role::broker); });
  if (step.kafka.empty()) return;
  Software next = oldest_;
  next.release = ksim::Release::parse(step.kafka);
  // Whether the protocol allows a downgrade depends on earlier steps, so the run checks that.
  next.protocol = std::min(next.protocol.value_or(next.release), next.release);
  inside("kafka", [&] {
    by_release([&] {
      require_runnable(next);
      const auto check_client = [&](const auto& client) {
        require_compatible(client_software(plan_, client.kafka, {}).release, next.release);
      };
      std::ranges::for_each(plan_.producers, check_client);
      std::ranges::for_each(plan_.consumers, check_client);
    });
  });
  const bool of_all = std::ranges::count(step.node, Node::Kind::brokers, &Node::kind) > 0;
  if (of_all || next.release < oldest_.release) oldest_ = next;
}

}  // namespace ksim::plan
