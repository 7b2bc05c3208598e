#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "broker/releases/setting_table.hpp"

// How settings differ between releases. Private to this module.
namespace ksim::setting_history {

/// False before Kafka had that Java client.
bool has_scope(SettingScope scope, Release release);

/// Why the release does not know the key, such as "came with Kafka 3.6.0"; empty if it does.
std::string absence(SettingScope scope, std::string_view name, Release release);

/// Whether a process reads the setting: its release knows it and its coordinator uses it, or a flipped switch
/// brings it along.
bool is_read(SettingScope scope, std::string_view name, const Software& software);

/// The release's default where that is not the newest's. For a setting that it did not have yet, the value
/// that gives its behaviour.
std::optional<std::string_view> older_default(SettingScope scope, std::string_view name, Release release);

/// Throws SettingError for a value that the release did not accept, or that asks for a feature that it
/// lacked.
void require_value(SettingScope scope, std::string_view name, std::string_view value,
                   const Software& software);

/// Such a setting has no effect, but not every value of it can be ignored.
bool is_message_format(std::string_view name);

}  // namespace ksim::setting_history
