#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace ksim {

enum class Style : uint8_t { plain, strong, faint, narration, good, warning, bad };

struct Styled {
  std::string text;
  Style style = Style::plain;
};

// Text on its way to a terminal. Everything that is written passes through printable().
class Page {
 public:
  using Row = std::vector<Styled>;

  Page(size_t width, bool colour) : width_(width), colour_(colour) {}

  // Wraps `text` at the page's width, in the space to the right of `margin`.
  void line(const Styled& margin, const Styled& text);
  void indented(const Styled& text) { line({"  "}, text); }
  void heading(std::string title);
  void blank_line() { text_ += '\n'; }
  void table(size_t indent, const std::vector<Row>& rows);

  const std::string& text() const { return text_; }

 private:
  void write(std::string_view safe, Style style);
  void end_line();

  size_t width_;
  bool colour_;
  std::string text_;
};

}  // namespace ksim
