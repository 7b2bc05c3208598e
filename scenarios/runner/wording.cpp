#include "scenarios/runner/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <chrono>

#include "scenarios/plan/units.hpp"

namespace ksim::runner {

std::string spell(sim::Duration duration) {
  using namespace std::chrono_literals;
  return plan::format_duration(duration < 1s ? duration / 1us * 1us : duration / 1ms * 1000us);
}

std::string spell(const BrokerList& brokers) {
  std::vector<std::int32_t> ids;
  for (const BrokerId broker : brokers) ids.push_back(broker.value);
  return fmt::format("[{}]", fmt::join(ids, ", "));
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string listed(const std::vector<std::string>& items) {
  constexpr std::ptrdiff_t most = 6;
  if (items.size() < 2) return items.empty() ? "nothing" : items.front();
  if (std::ssize(items) > most + 1) {
    return fmt::format("{} and {} more", fmt::join(items.begin(), items.begin() + most, ", "),
                       std::ssize(items) - most);
  }
  return fmt::format("{} and {}", fmt::join(items.begin(), items.end() - 1, ", "), items.back());
}

}  // namespace ksim::runner
