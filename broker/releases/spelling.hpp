#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Reading the words that people type, and telling them what was wrong.
namespace ksim {

std::string_view trimmed(std::string_view text);
bool same_letters(std::string_view a, std::string_view b);  // ignoring ASCII case

// The trimmed pieces between separators, less any empty ones.
std::vector<std::string_view> split_list(std::string_view text, char separator = ',');

// Decimal, with an optional sign, and nothing else.
std::optional<int64_t> parse_integer(std::string_view text);

// In quotes, on one line, and cut short if it is long.
std::string in_quotes(std::string_view text);

// "; did you mean 'x'?" if a candidate is near enough to be what was meant; otherwise empty.
std::string suggestion(std::string_view word, std::span<const std::string_view> candidates);

// The suggestion, or failing that the candidates themselves, if they are few.
std::string suggestion_or_choices(std::string_view word, std::span<const std::string_view> candidates);

}  // namespace ksim
