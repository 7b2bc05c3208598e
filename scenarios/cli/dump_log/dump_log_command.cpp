#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <vector>

#include "scenarios/cli/commands.hpp"
#include "scenarios/cli/dump_log/printer.hpp"

namespace ksim::cli {
namespace dump_log {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& path, std::string_view cause) {
  throw UsageError(fmt::format("{}: {}", path.string(), cause));
}

std::ifstream open_input(const fs::path& path) {
  std::ifstream stream(path, std::ios::binary);
  if (!stream) refuse(path, std::strerror(errno));
  return stream;
}

InputFile checked_input(const fs::path& path) {
  using inspection::FileKind;
  std::error_code error;
  if (!fs::is_regular_file(path, error)) refuse(path, error ? error.message() : "not a regular file");
  const auto name = inspection::parse_file_name(path.filename().string());
  if (!name)
    refuse(path, "the name must end in .log, .index, .timeindex, .txnindex, .snapshot or .checkpoint");
  std::ifstream stream = open_input(path);
  if (!name->base_offset && (name->kind == FileKind::offset_index || name->kind == FileKind::time_index)) {
    refuse(path, "an index needs the name that Kafka gave it, whose 20 digits are its base offset");
  }
  if (!name->base_offset && name->kind == FileKind::segment && !inspection::starts_like_a_segment(stream)) {
    refuse(path, "neither its name nor its first bytes are those of a Kafka segment");
  }
  return {path.string(), *name};
}

std::vector<fs::path> files_meant_by(const fs::path& path) {
  if (std::error_code error; !fs::is_directory(path, error)) return {path};
  std::vector<fs::path> files;
  for (const fs::path& file : fs::directory_iterator(path)) {
    if (inspection::parse_file_name(file.filename().string())) files.push_back(file);
  }
  if (files.empty())
    refuse(path, "it holds no segment or index; give a partition's directory, such as orders-0");
  std::ranges::sort(files);
  return files;
}

inspection::Totals dump(const InputFile& file, Printer& printer) {
  std::ifstream stream = open_input(file.path);
  const uint64_t size = fs::file_size(file.path);
  printer.begin_file(file, size);
  try {
    const inspection::Totals totals = inspection::inspect(file.name, stream, size, printer);
    printer.end_file(totals);
    return totals;
  } catch (const inspection::ReadError& error) {
    refuse(file.path, error.what());
  }
}

}  // namespace
}  // namespace dump_log

// Every file is checked before any is printed, so that bad input leaves no half of a document.
ExitStatus dump_log_command(const Arguments& arguments, const Console& console) {
  std::vector<dump_log::InputFile> files;
  for (const std::string& input : arguments.inputs) {
    for (const auto& path : dump_log::files_meant_by(input)) files.push_back(dump_log::checked_input(path));
  }
  const auto printer =
      (arguments.json ? dump_log::json_printer : dump_log::text_printer)(console.out, arguments.detail);
  uint64_t damaged = 0;
  for (const dump_log::InputFile& file : files) damaged += dump_log::dump(file, *printer).damaged;
  printer->finish();
  return damaged == 0 ? ExitStatus::held : ExitStatus::did_not_hold;
}

}  // namespace ksim::cli
