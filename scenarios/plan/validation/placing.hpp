#pragma once

#include <string>
#include <string_view>

#include "broker/releases/features.hpp"
#include "broker/releases/settings.hpp"
#include "scenarios/plan/error.hpp"

// Ways to lead an error to its line.
namespace ksim::plan {

inline void require(bool holds, const char* cause) {
  if (!holds) throw PlanError(cause);
}

template <class Items, class Work>
void inside_each(std::string_view key, const Items& items, const Work& work) {
  inside(key, [&] {
    size_t position = 0;
    for (const auto& item : items) inside(std::to_string(position++), [&] { work(item); });
  });
}

template <class Items, class Work>
void inside_named(std::string_view key, const Items& items, const Work& work) {
  inside(key, [&] {
    for (const auto& item : items) inside(item.name, [&] { work(item); });
  });
}

// For Kafka's rules between settings.
template <class Work>
auto inside_config(const Work& work) {
  return inside("config", [&] {
    try {
      return work();
    } catch (const SettingError& error) {
      PlanError placed(error.what());
      placed.leave(error.name());
      throw PlanError(placed);
    }
  });
}

// For what a release did not have.
template <class Work>
auto by_release(const Work& work) {
  try {
    return work();
  } catch (const ReleaseError& error) {
    throw PlanError(error.what());
  }
}

inline void check_feature(const Feature& feature, const Software& software) {
  by_release([&] { require_feature(feature, software); });
}

}  // namespace ksim::plan
