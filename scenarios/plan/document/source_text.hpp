#pragma once

#include <string>
#include <string_view>

#include "scenarios/plan/error.hpp"

namespace ksim::plan {

bool is_utf8(std::string_view text);

// A scenario's text, with no byte order mark and with plain line ends.
class SourceText {
 public:
  // Throws PlanError for what cannot be YAML: other encodings, tabs as indentation, a code fence.
  SourceText(std::string name, std::string_view bytes);

  const std::string& text() const { return text_; }
  // From 1, and empty beyond the end.
  std::string_view line(int number) const;

  // Names the file and the line, and points out characters that a word processor may have put there.
  // It never quotes the line, which may hold a secret.
  PlanError error_at(int line_number, const std::string& cause) const;

 private:
  void check_line(int number, std::string_view content) const;
  std::string stray_character_note(int line_number) const;

  std::string name_;
  std::string text_;
};

}  // namespace ksim::plan
