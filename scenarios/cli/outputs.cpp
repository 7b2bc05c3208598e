#include "scenarios/cli/outputs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <random>
#include <vector>

#include "broker/releases/spelling.hpp"
#include "scenarios/cli/command_line.hpp"

namespace ksim::cli {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const std::string& name, std::string_view cause) {
  throw UsageError(fmt::format("cannot write {}: {}", name, cause));
}

template <class Work>
void writing(const std::string& name, const Work& work) {
  try {
    work();
  } catch (const fs::filesystem_error& error) {
    refuse(name, error.code().message());
  }
}

// Through symbolic links, so that a link stays a link.
fs::path resolved(const std::string& name) {
  const fs::path path = fs::weakly_canonical(fs::absolute(name));
  return path.has_filename() ? path : path.parent_path();
}

fs::path temporary_in(const fs::path& directory) {
  std::random_device entropy;
  return directory / fmt::format(".ksim-{:016x}.tmp", (uint64_t{entropy()} << 32) | entropy());
}

bool is_open_descriptor(const std::string& name) {
  return name == "/dev/stdout" || name == "/dev/stderr" || name.starts_with("/dev/fd/");
}

}  // namespace

bool is_scenario_name(const fs::path& path) {
  const std::string extension = path.extension().string();
  return same_letters(extension, ".yaml") || same_letters(extension, ".yml");
}

OutputFile::OutputFile(const std::string& name, std::span<const std::string> inputs) : name_(name) {
  writing(name, [&] {
    const fs::file_status status = fs::status(name);
    if (fs::is_directory(status) || name.ends_with('/')) refuse(name, "it is a directory");
    if (is_open_descriptor(name) || fs::is_other(status))
      return stream_.open(name, std::ios::binary | std::ios::app);
    const auto is_this = [&](const std::string& input) {
      std::error_code ignored;
      return fs::equivalent(input, name, ignored);
    };
    if (fs::exists(status) && (is_scenario_name(name) || std::ranges::any_of(inputs, is_this))) {
      refuse(name, "that would overwrite a scenario");
    }
    target_ = resolved(name);
    stream_.open(temporary_.emplace(temporary_in(target_.parent_path())).path(), std::ios::binary);
    if (stream_ && fs::exists(status)) fs::permissions(temporary_->path(), status.permissions());
  });
  require_good();
}

void OutputFile::require_good() const {
  if (!stream_) refuse(name_, std::strerror(errno));
}

void OutputFile::commit() {
  stream_.close();
  require_good();
  if (temporary_) writing(name_, [&] { fs::rename(temporary_->path(), target_); });
  temporary_.reset();
}

// A directory that exists may be a mount point or somebody's working directory, so it is filled, not
// replaced.
OutputDirectory::OutputDirectory(const std::string& name) : name_(name) {
  writing(name, [&] {
    target_ = resolved(name);
    existed_ = fs::exists(target_);
    if (existed_ && !fs::is_directory(target_)) refuse(name, "it is not a directory");
    if (existed_ && !fs::is_empty(target_)) refuse(name, "the directory is not empty");
    fs::path home = target_;
    while (!fs::exists(home)) home = home.parent_path();
    fs::create_directory(temporary_.emplace(temporary_in(home)).path());
  });
}

bool OutputDirectory::contains(const std::string& file) const {
  const fs::path path = resolved(file);
  return std::ranges::mismatch(target_, path).in1 == target_.end();
}

void OutputDirectory::write(const std::string& relative_path, std::string_view content) {
  const fs::path path = temporary_->path() / relative_path;
  writing(name_, [&] { fs::create_directories(path.parent_path()); });
  std::ofstream file(path, std::ios::binary);
  file << content;
  file.close();
  if (!file) refuse(name_, std::strerror(errno));
}

void OutputDirectory::commit() {
  writing(name_, [&] {
    if (!existed_) {
      fs::create_directories(target_.parent_path());
      return fs::rename(temporary_->path(), target_);
    }
    const std::vector<fs::path> parts(fs::directory_iterator(temporary_->path()), {});
    for (const fs::path& part : parts) fs::rename(part, target_ / part.filename());
  });
  temporary_.reset();
}

}  // namespace ksim::cli
