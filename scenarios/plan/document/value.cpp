#include "scenarios/plan/document/value.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "broker/releases/spelling.hpp"
#include "scenarios/plan/limits.hpp"

namespace ksim::plan {

Value Value::of(Kind kind) {
  Value value;
  value.kind = kind;
  return value;
}

Value Value::of(std::string text) {
  Value value = of(Kind::text);
  value.text = std::move(text);
  return value;
}

const Value* Value::find(std::string_view name) const {
  const auto found = std::ranges::find(items, name, &Value::key);
  return is_map() && found != items.end() ? &*found : nullptr;
}

Value* Value::find(std::string_view name) { return const_cast<Value*>(std::as_const(*this).find(name)); }

Value& Value::put(std::string_view name, Value value) {
  value.key = name;
  if (Value* old = find(name)) return *old = std::move(value);
  return items.emplace_back(std::move(value));
}

void Value::add(std::string_view name, Value value) { items.emplace_back(std::move(value)).key = name; }

void Value::erase(std::string_view name) {
  if (is_map()) std::erase_if(items, [&](const Value& item) { return item.key == name; });
}

int Value::line_at(const Path& path) const {
  const Value* at = this;
  for (const std::string& step : path) {
    const auto position = parse_integer(step);
    if (const Value* item = at->find(step)) {
      at = item;
    } else if (at->is_list() && position && *position >= 0 && *position < std::ssize(at->items)) {
      at = &at->items[static_cast<size_t>(*position)];
    }
  }
  return at->line;
}

void ExpansionBudget::charge(const Value& value, size_t depth) {
  if (depth > limits::nesting) {
    throw PlanError(fmt::format("lists and maps are nested more than {} deep", limits::nesting));
  }
  if (++values_ > limits::values) {
    throw PlanError(
        fmt::format("more than {} values, once aliases and parameters are expanded", limits::values));
  }
  charge_text(value.key.size() + value.text.size());
  for (const Value& item : value.items) charge(item, depth + 1);
}

void ExpansionBudget::charge_text(size_t bytes) {
  text_bytes_ += bytes;
  if (text_bytes_ > limits::text_bytes) {
    throw PlanError(fmt::format("more than {} MiB of text, once aliases and parameters are expanded",
                                limits::text_bytes >> 20));
  }
}

void set_lines(Value& value, int line) {
  value.line = line;
  for (Value& item : value.items) set_lines(item, line);
}

const Value* repeated_key(const Value& map) {
  std::set<std::string_view> seen;
  for (const Value& item : map.items) {
    if (!seen.insert(item.key).second) return &item;
  }
  return nullptr;
}

}  // namespace ksim::plan
