#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "broker/releases/settings.hpp"

// What the table of settings is made of. Private to this module.
namespace ksim::setting_rows {

template <class Value>
struct Parser {
  std::string accepts;
  std::function<std::optional<Value>(std::string_view)> parse;
};

template <class Config>
struct Row {
  std::string_view name;
  std::optional<std::string_view> default_value;
  std::string accepts;
  std::function<bool(Config&, std::string_view)> set;  // false if the value is bad

  template <class Owner, class Field, class Value>
  Row(std::string_view key, Field Owner::* field, std::optional<std::string_view> initial,
      Parser<Value> parser)
      : name(key), default_value(initial), accepts(std::move(parser.accepts)) {
    set = [field, parse = std::move(parser.parse)](Config& config, std::string_view text) {
      const std::optional<Value> value = parse(text);
      // NOLINTNEXTLINE(bugprone-optional-value-conversion): only some fields are optional
      if (value) field_of(config, field) = static_cast<Field>(*value);
      return value.has_value();
    };
  }

 private:
  // A broker's row may name a field of its topic defaults.
  template <class Owner, class Field>
  static Field& field_of(Config& config, Field Owner::* field) {
    if constexpr (std::is_base_of_v<Owner, Config>) {
      return config.*field;
    } else {
      return config.topic_defaults.*field;
    }
  }
};

// Rows apply in order, so of two synonyms the later wins.
template <class Config>
const std::vector<Row<Config>>& rows();

template <>
const std::vector<Row<BrokerConfig>>& rows();
template <>
const std::vector<Row<TopicConfig>>& rows();
template <>
const std::vector<Row<ProducerConfig>>& rows();
template <>
const std::vector<Row<ConsumerConfig>>& rows();
template <>
const std::vector<Row<AdminConfig>>& rows();

}  // namespace ksim::setting_rows
