#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "scenarios/plan/error.hpp"

namespace ksim::plan {

// A YAML document as a tree of text, with aliases and merges expanded.
struct Value {
  enum class Kind : uint8_t { missing, null, text, list, map };  // `missing` is a key with nothing after it

  Kind kind = Kind::missing;
  bool quoted = false;
  bool cut_at_hash = false;  // followed by " #x", which is a comment but looks like more text
  int line = 0;              // of the key, if there is one; negative numbers stand for command-line overrides
  std::string key;           // set on the items of a map
  std::string text;
  std::vector<Value> items;

  static Value of(Kind kind);
  static Value of(std::string text);

  bool is_map() const { return kind == Kind::map; }
  bool is_list() const { return kind == Kind::list; }
  bool is_text() const { return kind == Kind::text; }

  // Null unless this is a map with that key.
  const Value* find(std::string_view name) const;
  Value* find(std::string_view name);
  // Adds or replaces.
  Value& put(std::string_view name, Value value);
  // For a key that the map cannot have yet.
  void add(std::string_view name, Value value);
  void erase(std::string_view name);

  // The line of the value at `path`, passing over the steps that lead nowhere.
  int line_at(const Path& path) const;
};

// Keeps aliases and parameters from expanding a small file without bound. Throws PlanError.
class ExpansionBudget {
 public:
  // For `value` and all that it holds, placed inside `depth` lists and maps.
  void charge(const Value& value, size_t depth);
  void charge_text(size_t bytes);

 private:
  size_t values_ = 0;
  size_t text_bytes_ = 0;
};

// For `value` and all that it holds.
void set_lines(Value& value, int line);

// The first item of the map whose key an earlier item has too, if any.
const Value* repeated_key(const Value& map);

}  // namespace ksim::plan
