#include "broker/releases/release.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "broker/releases/spelling.hpp"

namespace ksim {
namespace {

struct ReleaseLine {
  std::string_view name;
  uint8_t last_patch;
};

constexpr auto release_lines = std::to_array<ReleaseLine>({
    {"0.8.2", 2}, {"0.9.0", 1}, {"0.10.0", 1}, {"0.10.1", 1}, {"0.10.2", 2}, {"0.11.0", 3}, {"1.0", 2},
    {"1.1", 1},   {"2.0", 1},   {"2.1", 1},    {"2.2", 2},    {"2.3", 1},    {"2.4", 1},    {"2.5", 1},
    {"2.6", 3},   {"2.7", 2},   {"2.8", 2},    {"3.0", 2},    {"3.1", 2},    {"3.2", 3},    {"3.3", 2},
    {"3.4", 1},   {"3.5", 2},   {"3.6", 2},    {"3.7", 2},    {"3.8", 1},    {"3.9", 2},    {"4.0", 2},
    {"4.1", 2},   {"4.2", 2},   {"4.3", 2},    {"4.4", 0},
});

bool continues_with_dot(std::string_view text, std::string_view start) {
  return text.starts_with(start) && text.substr(start.size()).starts_with('.');
}

}  // namespace

Release::Release() : Release(release_lines.size() - 1, release_lines.back().last_patch) {}

Release Release::parse(std::string_view text) {
  const bool dotted = text.size() >= 3 && text[1] == '.';
  for (auto index = static_cast<uint8_t>(release_lines.size()); dotted && index-- > 0;) {
    const auto& [name, last] = release_lines.at(index);
    if (name[0] != text[0] || name[2] != text[2]) continue;
    if (text == name || continues_with_dot(name, text)) return {index, last};
    if (!continues_with_dot(text, name)) continue;
    const std::string_view patch = text.substr(name.size() + 1);
    if (patch.size() == 1 && patch[0] >= '0' && patch[0] <= '0' + last) {
      return {index, static_cast<uint8_t>(patch[0] - '0')};
    }
    throw ReleaseError(fmt::format("there is no Kafka {}: the last patch of {} is {}.{}", in_quotes(text),
                                   name, name, last));
  }
  throw ReleaseError(
      fmt::format("{} is not one of Kafka's releases from {} to {}; `ksim releases` lists them",
                  in_quotes(text), release_lines.front().name, release_lines.back().name));
}

std::vector<Release> Release::all() {
  std::vector<Release> releases;
  uint8_t index = 0;
  for (const ReleaseLine& line : release_lines) {
    for (int patch = 0; patch <= line.last_patch; ++patch) {
      releases.push_back({index, static_cast<uint8_t>(patch)});
    }
    ++index;
  }
  return releases;
}

std::string Release::name() const { return fmt::format("{}.{}", line(), patch_); }

std::string_view Release::line() const { return release_lines.at(line_).name; }

Release Release::last_patch() const { return {line_, release_lines.at(line_).last_patch}; }

bool Release::includes(std::string_view first_releases) const {
  while (!first_releases.empty()) {
    const size_t space = first_releases.find(' ');
    const Release first = parse(first_releases.substr(0, space));
    if (space == std::string_view::npos) return *this >= first;
    if (line_ == first.line_) return *this >= first;
    first_releases.remove_prefix(space + 1);
  }
  return false;
}

std::string_view coordinator_name(CoordinatorMode mode) {
  return mode == CoordinatorMode::kraft ? "kraft" : "zookeeper";
}

}  // namespace ksim
