#pragma once

#include "broker/releases/settings.hpp"

namespace ksim {

/// Kafka's rules between a producer's settings, as its release had them. `given` holds those that the user
/// set and the release reads. Throws SettingError. Private to this module.
void apply_producer_rules(ProducerConfig& config, const Settings& given, Release release);

}  // namespace ksim
