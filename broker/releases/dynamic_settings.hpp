#pragma once

#include <optional>
#include <string_view>

#include "broker/releases/setting_table.hpp"

// Settings that change while a cluster runs.
namespace ksim {

/// Throws SettingError unless Kafka can change the broker or topic setting without a restart, and ksim
/// honours that. No value removes the setting.
void check_dynamic_setting(SettingScope scope, std::string_view name, std::optional<std::string_view> value);

/// Lays checked broker settings over a node's own.
void apply_dynamic_settings(BrokerConfig& config, const Settings& dynamic);

}  // namespace ksim
