#include "scenarios/plan/document/source_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/locale/utf.hpp>

#include "broker/releases/spelling.hpp"
#include "scenarios/plan/limits.hpp"

namespace ksim::plan {
namespace {

constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

struct Stray {
  std::string_view character;
  std::string_view name;
  bool invisible;
};

constexpr std::string_view curly = "curly quotes; YAML needs straight ones";
constexpr std::string_view odd_space = "a non-breaking space; type a plain one";
constexpr std::string_view odd_dash = "a typographic dash or bullet; type '-'";
constexpr std::string_view zero_width = "an invisible character; delete it";
constexpr auto strays = std::to_array<Stray>({{"\u00a0", odd_space, true},
                                              {"\u202f", odd_space, true},
                                              {"\u3000", "a wide space; type a plain one", true},
                                              {"\u200b", zero_width, true},
                                              {"\u200e", zero_width, true},
                                              {"\u00ad", zero_width, true},
                                              {byte_order_mark, zero_width, true},
                                              {"\u201c", curly, false},
                                              {"\u201d", curly, false},
                                              {"\u2018", curly, false},
                                              {"\u2019", curly, false},
                                              {"\u2011", odd_dash, false},
                                              {"\u2013", odd_dash, false},
                                              {"\u2014", odd_dash, false},
                                              {"\u2212", odd_dash, false},
                                              {"\u2022", odd_dash, false},
                                              {"\uff1a", "a wide colon; type ':'", false}});

std::string with_plain_line_ends(std::string_view bytes) {
  std::string text;
  text.reserve(bytes.size());
  for (size_t at = 0; at < bytes.size(); ++at) {
    if (bytes.substr(at, 2) != "\r\n") text += bytes[at] == '\r' ? '\n' : bytes[at];
  }
  return text;
}

bool is_control(unsigned char letter) { return (letter < ' ' && letter != '\t') || letter == 0x7F; }

}  // namespace

bool is_utf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  for (const auto* at = text.begin(); at != text.end();) {
    if (!utf::is_valid_codepoint(utf::utf_traits<char>::decode(at, text.end()))) return false;
  }
  return true;
}

SourceText::SourceText(std::string name, std::string_view bytes) : name_(std::move(name)) {
  if (bytes.size() > limits::file_bytes) {
    throw PlanError(name_, fmt::format("larger than the limit of {} MiB", limits::file_bytes >> 20));
  }
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) {
    throw error_at(1, "the file is in UTF-16; save it as UTF-8");
  }
  while (bytes.starts_with(byte_order_mark)) bytes.remove_prefix(byte_order_mark.size());
  text_ = with_plain_line_ends(bytes);
  int number = 1;
  for (size_t start = 0; start < text_.size(); ++number) {
    const size_t end = std::min(text_.find('\n', start), text_.size());
    check_line(number, std::string_view(text_).substr(start, end - start));
    start = end + 1;
  }
}

void SourceText::check_line(int number, std::string_view content) const {
  if (const auto* control = std::ranges::find_if(content, is_control); control != content.end()) {
    throw error_at(number, fmt::format("a control character (0x{:02x}); a scenario is plain text in UTF-8",
                                       int{*control}));
  }
  if (!is_utf8(content)) throw error_at(number, "this line is not UTF-8; save the file as UTF-8");
  if (content.starts_with("```") || content.starts_with("~~~")) {
    throw error_at(number, "a Markdown code fence; delete this line");
  }
  if (content.starts_with("$ ") || content.starts_with("> ")) {
    throw error_at(number, "a shell prompt or a mail quotation mark; keep only the YAML");
  }
  const size_t indent = content.find_first_not_of(" \t");
  const bool is_json = text_.starts_with('{');
  if (indent != std::string_view::npos && content[indent] != '#' && content.find('\t') < indent && !is_json) {
    throw error_at(number, "a tab in the indentation; YAML is indented with spaces");
  }
}

std::string_view SourceText::line(int number) const {
  std::string_view rest = text_;
  for (; number > 1; --number) {
    const size_t end = rest.find('\n');
    if (end == std::string_view::npos) return {};
    rest.remove_prefix(end + 1);
  }
  return rest.substr(0, rest.find('\n'));
}

// An invisible character can surface as an error far away, so those are sought in the whole file.
std::string SourceText::stray_character_note(int line_number) const {
  for (const int number : {line_number, line_number + 1}) {
    const std::string_view content = line(number);
    for (const Stray& stray : strays) {
      const size_t at = trimmed(content).find(stray.character);
      if (at == 0 || (at != std::string_view::npos && number == line_number)) {
        return fmt::format(" (line {} has {})", number, stray.name);
      }
    }
  }
  for (const Stray& stray : strays) {
    if (const size_t at = text_.find(stray.character); stray.invisible && at != std::string::npos) {
      return fmt::format(" (line {} has {})", 1 + std::count(text_.data(), text_.data() + at, '\n'),
                         stray.name);
    }
  }
  return {};
}

PlanError SourceText::error_at(int line_number, const std::string& cause) const {
  return {fmt::format("{}:{}", name_, line_number), cause + stray_character_note(line_number)};
}

}  // namespace ksim::plan
