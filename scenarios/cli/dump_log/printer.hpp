#pragma once

#include <cstdint>
#include <iosfwd>
#include <memory>
#include <string>
#include <string_view>

#include "broker/inspection/inspection.hpp"
#include "scenarios/cli/dump_log/detail.hpp"

namespace ksim::cli::dump_log {

struct InputFile {
  std::string path;
  inspection::FileName name;
};

// Prints what inspection finds as it comes, so that a file's size costs no memory.
class Printer : public inspection::Listener {
 public:
  virtual void begin_file(const InputFile& file, uint64_t size) = 0;
  virtual void end_file(const inspection::Totals& totals) = 0;
  virtual void finish() = 0;
};

std::unique_ptr<Printer> text_printer(std::ostream& out, Detail detail);
std::unique_ptr<Printer> json_printer(std::ostream& out, Detail detail);

}  // namespace ksim::cli::dump_log
