#pragma once

#include <span>
#include <string_view>

#include "broker/releases/setting_table.hpp"

namespace ksim {

// Every key that some release defines in the scope, whether ksim models it or not. Sorted.
std::span<const std::string_view> kafka_keys(SettingScope scope);

}  // namespace ksim
