#include "scenarios/catalog/catalog.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "broker/releases/spelling.hpp"

namespace ksim::catalog {
namespace {

struct Entry {
  std::string_view name;
  std::string_view yaml;
};

constexpr auto entries = std::to_array<Entry>({
#include "catalog_rows.inc"
});

}  // namespace

std::vector<std::string_view> names() {
  std::vector<std::string_view> all(entries.size());
  std::ranges::transform(entries, all.begin(), &Entry::name);
  std::ranges::sort(all);
  return all;
}

std::optional<plan::Source> find(std::string_view name) {
  const auto* found = std::ranges::find(entries, name, &Entry::name);
  if (found == entries.end()) return std::nullopt;
  return plan::Source{std::string(found->name), std::string(found->yaml)};
}

plan::Source load(std::string_view file_or_name) {
  namespace fs = std::filesystem;
  const fs::path path(file_or_name);
  std::error_code ignored;
  const fs::file_type type = fs::status(path, ignored).type();
  if (type == fs::file_type::not_found || type == fs::file_type::directory) {
    if (auto built_in = find(file_or_name)) return std::move(*built_in);
  }
  if (type != fs::file_type::not_found) return plan::load_source(path);
  const std::string near = suggestion(path.stem().string(), names());
  throw PlanError("there is no file or built-in scenario " + in_quotes(file_or_name) +
                  (near.empty() ? "; 'ksim list' shows the built-in ones" : near));
}

}  // namespace ksim::catalog
