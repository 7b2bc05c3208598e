#pragma once

#include "broker/releases/software.hpp"
#include "scenarios/plan/plan.hpp"

// What each node of a plan runs when the run begins, and with which settings. For a plan that is not valid,
// these throw ReleaseError or SettingError.
namespace ksim::plan {

// The plan's choice, or else the default of its oldest release.
CoordinatorMode coordinator_of(const Plan& plan);

// Of the brokers and, with KRaft, the controllers. It limits what the cluster as a whole can do.
Software oldest_software(const Plan& plan);

Software controller_software(const Plan& plan);
Software software_of(const Plan& plan, const Broker& broker);
// For a client with these keys of its own.
Software client_software(const Plan& plan, const std::string& kafka, const SwitchFlips& switches);

// The broker's own settings and its rack, over the cluster's. A controller has just the cluster's.
Settings settings_of(const Cluster& cluster, const Broker& broker);

BrokerConfig config_of(const Plan& plan, const Broker& broker);
ProducerConfig config_of(const Plan& plan, const Producer& producer);
ConsumerConfig config_of(const Plan& plan, const Consumer& consumer);
AdminConfig config_of(const Plan& plan, const Admin& admin);

}  // namespace ksim::plan
