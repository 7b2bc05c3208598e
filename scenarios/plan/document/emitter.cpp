#include "scenarios/plan/document/emitter.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "broker/releases/spelling.hpp"

namespace ksim::plan {
namespace {

constexpr size_t line_width = 100;

bool is_plain(std::string_view text) {
  const auto is_word = [](unsigned char letter) { return letter < 0x80 && std::isalnum(letter) != 0; };
  const auto is_safe = [&](char letter) {
    return is_word(letter) || std::string_view("-._/() ").find(letter) != std::string_view::npos;
  };
  if (text.empty() || text.back() == ' ' || same_letters(text, "null")) return false;
  return (is_word(text[0]) || (text.size() > 1 && text[0] == '-' && is_word(text[1]))) &&
         std::ranges::all_of(text, is_safe);
}

std::string scalar(std::string_view text, bool quoted = false) {
  if (!quoted && is_plain(text)) return std::string(text);
  std::string out = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') out += '\\';
    const auto code = static_cast<unsigned char>(letter);
    out += code < ' ' || code == 0x7F ? fmt::format("\\x{:02x}", code) : std::string(1, letter);
  }
  return out + '"';
}

bool holds_collections(const Value& value) {
  return std::ranges::any_of(value.items, [](const Value& item) { return item.is_map() || item.is_list(); });
}

// The first item goes on the line as it stands, which is already indented.
void emit_block(const Value& value, size_t indent, std::string& out) {
  for (const Value& item : value.items) {
    if (&item != value.items.data()) out.append(indent, ' ');
    const std::string head = value.is_map() ? scalar(item.key) + ':' : "-";
    const std::string line = emit_line(item);
    const bool too_long = indent + head.size() + line.size() >= line_width && holds_collections(item);
    const bool is_section = indent == 0 && holds_collections(item);
    const bool is_step = value.is_list() && item.is_map() && !item.items.empty() &&
                         (value.key == "steps" || item.items.size() == 1);
    out += head;
    if (too_long || is_section || is_step) {
      out += value.is_map() ? '\n' + std::string(indent + 2, ' ') : " ";
      emit_block(item, indent + 2, out);
    } else {
      out += ' ' + line + '\n';
    }
  }
}

}  // namespace

std::string emit_line(const Value& value) {
  if (value.is_text()) return scalar(value.text, value.quoted);
  if (!value.is_map() && !value.is_list()) return "null";
  std::string out(1, value.is_map() ? '{' : '[');
  for (const Value& item : value.items) {
    if (&item != value.items.data()) out += ", ";
    if (value.is_map()) out += scalar(item.key) + ": ";
    out += emit_line(item);
  }
  return out + (value.is_map() ? '}' : ']');
}

std::string emit_document(const Value& root) {
  std::string out;
  emit_block(root, 0, out);
  return out;
}

}  // namespace ksim::plan
