#include "reports/text/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "reports/text/printable.hpp"

namespace ksim {
namespace {

constexpr size_t narrowest_text = 30;
constexpr size_t column_gap = 3;

size_t width_of(std::string_view utf8) {
  return static_cast<size_t>(std::ranges::count_if(utf8, [](char byte) { return (byte & 0xc0) != 0x80; }));
}

// A list such as "ISR [1, 2]" counts as one word.
size_t end_of_word(std::string_view text, size_t from) {
  constexpr size_t longest_list = 24;
  size_t end = text.find(' ', from);
  if (end != std::string_view::npos && text.substr(end).starts_with(" [")) {
    if (const size_t close = text.find(']', end); close - end <= longest_list) end = text.find(' ', close);
  }
  return std::min(end, text.size());
}

// As many whole words as fit, and at least one.
std::string_view first_line(std::string_view text, size_t width) {
  size_t end = 0;
  while (end < text.size()) {
    const size_t next = end_of_word(text, end + 1);
    if (end > 0 && width_of(text.substr(0, next)) > width) break;
    end = next;
  }
  return text.substr(0, end);
}

std::string_view ansi_code(Style style) {
  switch (style) {
    case Style::plain: break;
    case Style::strong: return "1";
    case Style::faint: return "2";
    case Style::narration: return "36";
    case Style::good: return "1;32";
    case Style::warning: return "33";
    case Style::bad: return "1;31";
  }
  return "";
}

}  // namespace

void Page::line(const Styled& margin, const Styled& text) {
  const std::string safe_margin = printable(margin.text);
  const std::string safe_text = printable(text.text);
  const size_t indent = width_of(safe_margin);
  const size_t room = std::max(width_, indent + narrowest_text) - indent;
  write(safe_margin, margin.style);
  for (std::string_view rest = safe_text;;) {
    const std::string_view part = first_line(rest, room);
    write(part, text.style);
    end_line();
    const size_t next = rest.find_first_not_of(' ', part.size());
    if (next == std::string_view::npos) return;
    rest.remove_prefix(next);
    text_.append(indent, ' ');
  }
}

void Page::heading(std::string title) {
  blank_line();
  line({}, {std::move(title), Style::strong});
}

void Page::table(size_t indent, const std::vector<Row>& rows) {
  std::vector<size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(printable(row[i].text)));
  }
  for (const Row& row : rows) {
    text_.append(indent, ' ');
    for (size_t i = 0; i < row.size(); ++i) {
      const std::string safe = printable(row[i].text);
      write(safe, row[i].style);
      text_.append(widths[i] - width_of(safe) + column_gap, ' ');
    }
    end_line();
  }
}

void Page::write(std::string_view safe, Style style) {
  if (colour_ && style != Style::plain && !safe.empty()) {
    text_ += fmt::format("\x1b[{}m{}\x1b[0m", ansi_code(style), safe);
  } else {
    text_ += safe;
  }
}

void Page::end_line() {
  while (text_.ends_with(' ')) text_.pop_back();
  text_ += '\n';
}

}  // namespace ksim
