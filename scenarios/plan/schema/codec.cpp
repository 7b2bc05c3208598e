#include "scenarios/plan/schema/codec.hpp"

#include <fmt/format.h>

#include "broker/releases/setting_table.hpp"
#include "broker/releases/spelling.hpp"

namespace ksim::plan::schema {
namespace {

// Text is never quoted here: in the wrong place it may be a pasted line that holds a password.
[[noreturn]] void refuse_shape(const Value& value, std::string_view wanted) {
  switch (value.kind) {
    case Value::Kind::missing:
      throw PlanError(fmt::format("nothing is given; expected {} (a '#' starts a comment)", wanted));
    case Value::Kind::null: throw PlanError(fmt::format("expected {}, not null", wanted));
    case Value::Kind::text: throw PlanError(fmt::format("expected {}, not a single value", wanted));
    case Value::Kind::list: throw PlanError(fmt::format("expected {}, not a list", wanted));
    case Value::Kind::map: break;
  }
  throw PlanError(fmt::format("expected {}, not 'key: value' entries", wanted));
}

bool is_any_setting(std::string_view key) {
  return std::ranges::any_of(all_setting_scopes,
                             [&](SettingScope scope) { return is_kafka_setting(scope, key); });
}

}  // namespace

const std::string& text_of(const Value& value) {
  if (!value.is_text()) refuse_shape(value, "a single value");
  return value.text;
}

std::span<const Value> entries_of(const Value& value) {
  if (!value.is_map() && value.kind != Value::Kind::missing) {
    refuse_shape(value, "'key: value' entries, with a space after each colon");
  }
  return value.items;
}

std::span<const Value> items_of(const Value& value) {
  if (!value.is_list()) refuse_shape(value, "a list, as [a, b] or as lines that start with '- '");
  return value.items;
}

void require_known_keys(const Value& map, const Keys& keys) {
  const auto known = [&](std::string_view key) { return std::ranges::find(keys, key) != keys.end(); };
  for (const Value& entry : entries_of(map)) {
    if (known(entry.key)) continue;
    inside(entry.key, [&] {
      if (known("config") && is_any_setting(entry.key)) {
        throw PlanError(fmt::format("{} is a Kafka setting; put it under 'config'", in_quotes(entry.key)));
      }
      refuse_word("key", entry.key, keys);
    });
  }
}

void refuse_missing_key(std::string_view key) {
  throw PlanError(fmt::format("the key '{}' is missing", key));
}

void refuse_word(std::string_view what, std::string_view word, std::span<const std::string_view> choices) {
  throw PlanError(
      fmt::format("unknown {} {}{}", what, in_quotes(word), suggestion_or_choices(word, choices)));
}

void refuse_unsupported(std::string_view what) { throw PlanError(fmt::format("{} not supported yet", what)); }

}  // namespace ksim::plan::schema
