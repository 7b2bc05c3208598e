#include "reports/text/printable.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>

namespace ksim {
namespace {

struct Character {
  uint32_t code;
  size_t size;
};

// Nothing if the text does not start with valid UTF-8.
std::optional<Character> first_character(std::string_view text) {
  const auto lead = static_cast<uint8_t>(text.front());
  const auto size = static_cast<size_t>(std::countl_one(lead));
  if (size == 0) return Character{lead, 1};
  if (size == 1 || size > 4 || size > text.size()) return std::nullopt;
  uint32_t code = lead & (0x7fU >> size);
  for (const char next : text.substr(1, size - 1)) {
    if ((next & 0xc0) != 0x80) return std::nullopt;
    code = code << 6 | static_cast<uint32_t>(next & 0x3f);
  }
  constexpr std::array<uint32_t, 5> smallest_code{0, 0, 0x80, 0x800, 0x10000};
  const bool surrogate = code >= 0xd800 && code <= 0xdfff;
  if (code < smallest_code[size] || code > 0x10ffff || surrogate) return std::nullopt;
  return Character{code, size};
}

bool is_unsafe(uint32_t code) {
  struct Range {
    uint32_t first;
    uint32_t last;
  };
  constexpr auto unsafe = std::to_array<Range>({
      {0x00, 0x1f},      // Controls.
      {0x7f, 0x9f},      // More controls.
      {0x2028, 0x202e},  // Line separators and direction overrides.
      {0x2066, 0x2069},  // Direction isolates.
      {0xfffe, 0xffff},  // Not allowed in XML.
  });
  return std::ranges::any_of(unsafe, [&](Range range) { return range.first <= code && code <= range.last; });
}

}  // namespace

std::string printable(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const std::optional<Character> character = first_character(text);
    const std::string_view bytes = text.substr(0, character ? character->size : 1);
    if (bytes == "\n" || bytes == "\t") {
      safe += ' ';
    } else if (character && !is_unsafe(character->code)) {
      safe += bytes;
    } else {
      for (const char byte : bytes) safe += fmt::format("\\x{:02x}", static_cast<uint8_t>(byte));
    }
    text.remove_prefix(bytes.size());
  }
  return safe;
}

}  // namespace ksim
