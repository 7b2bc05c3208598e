#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <ostream>
#include <string>
#include <string_view>

#include "broker/inspection/inspection.hpp"
#include "scenarios/cli/command_line.hpp"

// What the text and JSON printers share.
namespace ksim::cli::dump_log {

// Gathers millions of short pieces into few writes.
class Output {
 public:
  explicit Output(std::ostream& stream) : stream_(stream) {}

  template <class... Values>
  void print(fmt::format_string<Values...> format, Values&&... values) {
    fmt::format_to(fmt::appender(buffer_), format, std::forward<Values>(values)...);
    if (buffer_.size() >= flush_size) flush();
  }

  void flush() {
    if (!stream_.write(buffer_.data(), static_cast<std::streamsize>(buffer_.size()))) {
      throw UsageError("cannot write to standard output");
    }
    buffer_.clear();
  }

 private:
  static constexpr size_t flush_size = 65536;

  std::ostream& stream_;
  fmt::memory_buffer buffer_;
};

// With the escapes that C and JSON have in common. Other bytes are left as they are.
inline std::string with_backslashes(std::string_view bytes) {
  std::string escaped;
  escaped.reserve(bytes.size());
  for (const char byte : bytes) {
    switch (byte) {
      case '"': escaped += "\\\""; break;
      case '\\': escaped += "\\\\"; break;
      case '\n': escaped += "\\n"; break;
      case '\r': escaped += "\\r"; break;
      case '\t': escaped += "\\t"; break;
      default: escaped += byte;
    }
  }
  return escaped;
}

// The usual case, which is much quicker to test for than to escape.
inline bool needs_no_escape(std::string_view bytes) {
  return std::ranges::all_of(bytes,
                             [](char it) { return it >= ' ' && it <= '~' && it != '"' && it != '\\'; });
}

inline std::string_view kind_name(inspection::FileKind kind) {
  switch (kind) {
    case inspection::FileKind::segment: break;
    case inspection::FileKind::offset_index: return "offset index";
    case inspection::FileKind::time_index: return "time index";
    case inspection::FileKind::transaction_index: return "transaction index";
    case inspection::FileKind::producer_snapshot: return "producer snapshot";
  }
  return "segment";
}

}  // namespace ksim::cli::dump_log
