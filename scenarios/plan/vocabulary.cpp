#include "scenarios/plan/vocabulary.hpp"

#include <algorithm>
#include <array>
#include <boost/describe/enumerators.hpp>
#include <boost/mp11/algorithm.hpp>
#include <vector>

#include "broker/events/trigger_events.hpp"
#include "scenarios/plan/limits.hpp"

namespace ksim::plan {
namespace {

template <class Enum>
std::vector<std::string_view> names_of() {
  std::vector<std::string_view> names;
  boost::mp11::mp_for_each<boost::describe::describe_enumerators<Enum>>(
      [&](auto value) { names.emplace_back(value.name); });
  return names;
}

template <class... Events>
std::vector<std::string_view> points_and(boost::mp11::mp_list<Events...>) {
  std::vector<std::string_view> names = names_of<Point>();
  (names.push_back(sim::event_name<Events>), ...);
  return names;
}

}  // namespace

bool is_name(std::string_view text) {
  const auto allowed = [](char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '.' || letter == '_' || letter == '-';
  };
  return !text.empty() && text.size() <= limits::name_length && std::ranges::all_of(text, allowed);
}

std::span<const std::string_view> check_names() {
  static constexpr auto names = std::to_array<std::string_view>(
      {"offset-order", "hw-bound", "hw-monotonic", "leader-per-epoch", "replica-sets", "isr-completeness",
       "leader-completeness", "log-matching", "lost-write", "consistent-read", "duplicate", "reorder",
       "election-safety", "metadata-log-matching", "convergence"});
  return names;
}

std::span<const std::string_view> quorum_states() {
  static const auto names = names_of<QuorumRole>();
  return names;
}

std::span<const std::string_view> event_names() {
  static const auto names = points_and(TriggerEvents{});
  return names;
}

}  // namespace ksim::plan
