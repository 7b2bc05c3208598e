#pragma once

#include <span>
#include <string_view>

// The names that a scenario may use.
namespace ksim::plan {

// Letters, digits, '.', '_' and '-', as Kafka allows in a topic's name.
bool is_name(std::string_view text);

// For `expect: {violations: ...}`.
std::span<const std::string_view> check_names();
std::span<const std::string_view> quorum_states();

// For `when: {event: ...}`: events by their names in the trace, and the named points inside a broker.
std::span<const std::string_view> event_names();

}  // namespace ksim::plan
