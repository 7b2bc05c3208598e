#include "reports/text/wording.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace ksim::wording {

std::string number(std::int64_t value) {
  std::string digits = std::to_string(value);
  const size_t sign = value < 0 ? 1 : 0;
  for (size_t end = digits.size(); end > sign + 3; end -= 3) digits.insert(end - 3, ",");
  return digits;
}

std::string count(std::int64_t value, std::string_view noun) {
  return fmt::format("{} {}{}", number(value), noun, value == 1 ? "" : "s");
}

std::string range(std::int64_t first, std::int64_t last) {
  return first == last ? std::to_string(first) : fmt::format("{}-{}", first, last);
}

std::string offsets(std::int64_t first, std::int64_t last) {
  return (first == last ? "offset " : "offsets ") + range(first, last);
}

std::string moment(sim::Duration since_start) {
  const std::int64_t millis = sim::to_millis(since_start);
  if (millis < 0) return "-" + moment(-since_start);
  const std::int64_t seconds = millis / 1000;
  const std::int64_t minutes = seconds / 60;
  if (minutes == 0) return fmt::format("{}.{:03}s", seconds, millis % 1000);
  if (minutes < 60) return fmt::format("{}m{:02}.{:03}s", minutes, seconds % 60, millis % 1000);
  return fmt::format("{}h{:02}m{:02}s", minutes / 60, minutes % 60, seconds % 60);
}

std::string duration(sim::Duration length) {
  const std::int64_t millis = sim::to_millis(length);
  if (millis < 1000) return fmt::format("{} ms", millis);
  // Rounded up, so that a time just over a limit does not read as the limit.
  const std::int64_t tenths = (millis + 99) / 100;
  return tenths % 10 == 0 ? fmt::format("{} s", tenths / 10)
                          : fmt::format("{}.{} s", tenths / 10, tenths % 10);
}

std::string node(std::string_view host) {
  constexpr std::string_view prefix = "broker-";
  const std::string_view id = host.starts_with(prefix) ? host.substr(prefix.size()) : "";
  const bool is_broker = !id.empty() && std::ranges::all_of(id, [](char c) { return c >= '0' && c <= '9'; });
  return is_broker ? fmt::format("broker {}", id) : std::string(host);
}

std::string nodes(std::vector<std::string> names) {
  constexpr size_t most_named = 6;
  if (names.size() == 1) return names.front();
  std::ranges::sort(names, {}, [](std::string_view name) { return std::pair(name.size(), name); });
  constexpr std::string_view prefix = "broker ";
  const bool all_brokers =
      std::ranges::all_of(names, [&](const std::string& name) { return name.starts_with(prefix); });
  if (all_brokers) {
    for (std::string& name : names) name.erase(0, prefix.size());
  }
  if (names.size() > most_named) {
    names[most_named - 1] = fmt::format("{} more", names.size() - most_named + 1);
    names.resize(most_named);
  }
  return fmt::format("{}{} and {}", all_brokers ? "brokers " : "",
                     fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

}  // namespace ksim::wording
