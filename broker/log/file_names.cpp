#include "broker/log/file_names.hpp"

#include <fmt/format.h>

#include "broker/log/checkpoint_file.hpp"

namespace ksim {

std::string log_directory_name(std::string_view topic, std::int32_t index) {
  return fmt::format("{}-{}", topic, index);
}

std::optional<LogName> parse_log_directory_name(std::string_view name) {
  const auto dash = name.rfind('-');
  if (dash == std::string_view::npos) return std::nullopt;
  const auto index = parse_decimal<std::int32_t>(name.substr(dash + 1));
  if (!index) return std::nullopt;
  return LogName{std::string(name.substr(0, dash)), *index};
}

std::string offset_file_name(Offset offset, std::string_view suffix) {
  return fmt::format("{:020}{}", offset.value, suffix);
}

std::vector<Offset> offsets_of_files(const sim::Directory& directory, std::string_view suffix) {
  std::vector<Offset> offsets;
  for (const auto& entry : directory.entries()) {
    const std::string_view name = entry.first;
    if (!name.ends_with(suffix)) continue;
    if (const auto offset = parse_decimal<std::int64_t>(name.substr(0, name.size() - suffix.size()))) {
      offsets.emplace_back(*offset);
    }
  }
  return offsets;
}

}  // namespace ksim
