#pragma once

#include <filesystem>
#include <fstream>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "scenarios/cli/signals.hpp"

// Outputs appear whole, at commit(), or not at all. They are opened before the run, so that a bad path costs
// no time. Everything here throws UsageError.
namespace ksim::cli {

class OutputFile {
 public:
  // Refuses to replace one of `inputs`. A device or a pipe is written directly.
  OutputFile(const std::string& name, std::span<const std::string> inputs);

  std::ostream& stream() { return stream_; }
  void require_good() const;
  void commit();

 private:
  std::string name_;
  std::filesystem::path target_;
  std::optional<UnfinishedOutput> temporary_;
  std::ofstream stream_;
};

class OutputDirectory {
 public:
  // It must be empty, or not exist.
  explicit OutputDirectory(const std::string& name);

  bool contains(const std::string& file) const;
  void write(const std::string& relative_path, std::string_view content);
  void commit();

 private:
  std::string name_;
  std::filesystem::path target_;
  bool existed_ = false;
  std::optional<UnfinishedOutput> temporary_;
};

// Whether the name ends in .yaml or .yml.
bool is_scenario_name(const std::filesystem::path& path);

}  // namespace ksim::cli
