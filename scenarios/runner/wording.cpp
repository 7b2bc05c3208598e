#include "scenarios/runner/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <chrono>

#include "scenarios/plan/units.hpp"

namespace ksim::runner {

std::string spell(sim::Duration duration) {
  using namespace std::chrono_literals;
  if (duration < 1ms) return plan::format_duration(duration);
  if (duration < 1s) return fmt::format("{}ms", duration / 1ms);
  std::string text;
  if (duration >= 1h) text += fmt::format("{}h", duration / 1h);
  if (duration % 1h >= 1min) text += fmt::format("{}m", duration % 1h / 1min);
  if (duration % 1min >= 1ms) text += fmt::format("{:g}s", static_cast<double>(duration % 1min / 1ms) / 1000);
  return text;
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
