#pragma once

#include <algorithm>
#include <string>

namespace ksim {

/// The entry of a request's `topics` whose `name_field` is `name`, which is added if there is none.
template <class Topics, class Field>
auto& entry_for_topic(Topics& topics, Field name_field, const std::string& name) {
  const auto found = std::ranges::find(topics, name, name_field);
  if (found != topics.end()) return *found;
  auto& added = topics.emplace_back();
  added.*name_field = name;
  return added;
}

}  // namespace ksim
