#include "scenarios/plan/software.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace ksim::plan {
namespace {

ksim::Release release_in(const Plan& plan, const std::string& own) {
  return ksim::Release::parse(own.empty() ? plan.kafka : own);
}

ksim::Release oldest_broker(const Plan& plan) {
  ksim::Release oldest;
  for (const Broker& broker : plan.cluster.brokers) oldest = std::min(oldest, release_in(plan, broker.kafka));
  return oldest;
}

ksim::Release oldest_server(const Plan& plan) {
  const bool has_controllers = coordinator_of(plan) == CoordinatorMode::kraft;
  return std::min(oldest_broker(plan), has_controllers ? release_in(plan, {}) : ksim::Release());
}

// Operators hold a mixed cluster at the protocol of its oldest member, or lower.
ksim::Release protocol_in(const Plan& plan, const Settings& settings) {
  const ksim::Release oldest = oldest_server(plan);
  const auto chosen = settings.find(protocol_setting);
  if (chosen == settings.end()) return oldest;
  const ksim::Release protocol = make_broker_config({*chosen}, {oldest, coordinator_of(plan)})
                                     .inter_broker_protocol_version.value_or(oldest);
  if (protocol.first_patch() <= oldest) return protocol;
  throw SettingError(chosen->first, fmt::format("{} must not be above the cluster's oldest release, {}",
                                                chosen->first, oldest.name()));
}

Software own_software(const Plan& plan, const std::string& kafka, const SwitchFlips& switches) {
  Software software{release_in(plan, kafka), coordinator_of(plan), std::nullopt, switches};
  software.flips.insert(plan.switches.begin(), plan.switches.end());
  return software;
}

}  // namespace

CoordinatorMode coordinator_of(const Plan& plan) {
  if (plan.cluster.coordinator) return *plan.cluster.coordinator;
  return default_coordinator(std::min(oldest_broker(plan), release_in(plan, {})));
}

Software oldest_software(const Plan& plan) {
  Software software = controller_software(plan);
  software.release = oldest_server(plan);
  return software;
}

Software controller_software(const Plan& plan) {
  return {release_in(plan, {}), coordinator_of(plan), protocol_in(plan, plan.cluster.config), plan.switches};
}

Software software_of(const Plan& plan, const Broker& broker) {
  Software software = own_software(plan, broker.kafka, broker.switches);
  // KRaft's metadata version is one for the whole cluster.
  const bool own =
      software.coordinator == CoordinatorMode::zookeeper && broker.config.contains(protocol_setting);
  software.protocol = protocol_in(plan, own ? broker.config : plan.cluster.config);
  return software;
}

Software client_software(const Plan& plan, const std::string& kafka, const SwitchFlips& switches) {
  Software software = own_software(plan, kafka, switches);
  software.oldest_broker = oldest_broker(plan);
  return software;
}

Settings settings_of(const Cluster& cluster, const Broker& broker) {
  Settings settings = broker.config;
  if (!broker.rack.empty()) settings["broker.rack"] = broker.rack;
  settings.insert(cluster.config.begin(), cluster.config.end());
  return settings;
}

BrokerConfig config_of(const Plan& plan, const Broker& broker) {
  return make_broker_config(settings_of(plan.cluster, broker), software_of(plan, broker));
}

ProducerConfig config_of(const Plan& plan, const Producer& producer) {
  return make_producer_config(producer.config, client_software(plan, producer.kafka, producer.switches));
}

ConsumerConfig config_of(const Plan& plan, const Consumer& consumer) {
  return make_consumer_config(consumer.config, client_software(plan, consumer.kafka, consumer.switches));
}

AdminConfig config_of(const Plan& plan, const Admin& admin) {
  return make_admin_config(admin.config, client_software(plan, admin.kafka, {}));
}

}  // namespace ksim::plan
