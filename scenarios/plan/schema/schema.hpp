#pragma once

#include <string_view>

#include "scenarios/plan/plan.hpp"
#include "scenarios/plan/schema/codec.hpp"

// The parts of a scenario file.
namespace ksim::plan::schema {

// These two are expanded before the rest is read.
inline constexpr std::string_view params_key = "params";
inline constexpr std::string_view variants_key = "variants";

const Record<Plan>& plan_record();
const Record<Cluster>& cluster_record();
const Record<NetworkModel>& network_record();
const Record<DiskModel>& disk_record();
const Record<Broker>& broker_record();
// A topic's or client's name is not among its keys.
const Record<Topic>& topic_record();
const Record<Producer>& producer_record();
const Record<Consumer>& consumer_record();
const Record<Admin>& admin_record();
const Record<Expectation>& expectation_record();
// One list of brokers for each partition.
Codec<std::vector<BrokerIds>> assignment();

Record<Reassign> reassign_record();
Record<AlterConfig> alter_config_record();
Record<AddPartitions> add_partitions_record();
Record<RollingRestart> rolling_restart_record();

// Keys among `others` are somebody else's to read.
Condition read_condition(const Value& value, const Keys& others);
Value write_condition(const Condition& condition);
Codec<Condition> condition();

Codec<Step> step();
std::string_view step_name(const Action& action);

}  // namespace ksim::plan::schema
