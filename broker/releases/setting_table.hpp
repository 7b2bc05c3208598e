#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/releases/settings.hpp"

// Settings by name: which exist, which ksim models, and which values they take.
namespace ksim {

enum class SettingScope : uint8_t { broker, topic, producer, consumer, admin };

inline constexpr std::array all_setting_scopes{SettingScope::broker, SettingScope::topic,
                                               SettingScope::producer, SettingScope::consumer,
                                               SettingScope::admin};

std::string_view scope_name(SettingScope scope);

struct SettingInfo {
  std::string_view name;
  SettingScope scope = SettingScope::broker;
  std::optional<std::string_view> default_value;  // as Kafka prints it; empty if Kafka's is null or missing
  std::string accepts;                            // in words
};

// The release's settings that have an effect, by scope and then by name.
std::vector<SettingInfo> modelled_settings(Release release = {});

// In any release.
bool is_kafka_setting(SettingScope scope, std::string_view name);

// Real, but with no effect in ksim for any release. Its value may be a secret, and is never shown.
bool is_ignored_setting(SettingScope scope, std::string_view name);

// False also if the release does not have the setting, or the coordinator does not use it. Kafka then starts
// without it, and so does ksim.
bool has_effect(SettingScope scope, std::string_view name, const Software& software);

// Throws SettingError if the name is unknown, the value is bad in every release, or ksim cannot honour it
// yet.
void check_setting(SettingScope scope, std::string_view name, std::string_view value);

}  // namespace ksim
