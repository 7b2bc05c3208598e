#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "broker/releases/setting_table.hpp"
#include "scenarios/plan/plan.hpp"
#include "scenarios/plan/schema/codec.hpp"

// The codecs that several parts of a scenario share.
namespace ksim::plan::schema {

int64_t read_integer(std::string_view text, int64_t min, int64_t max);
// The position of `word`, whatever its case.
size_t read_choice(std::string_view what, std::string_view word, std::span<const std::string_view> choices);

template <class Number = int64_t>
Codec<Number> integer(int64_t min, int64_t max = Range::unbounded) {
  return scalar<Number>(
      [=](std::string_view text) { return static_cast<Number>(read_integer(text, min, max)); },
      [](Number number) { return std::to_string(number); });
}

// `words` are in the order of the enumerators.
template <class Enum>
Codec<Enum> choice(const Keys& words) {
  return scalar<Enum>(
      [words](std::string_view text) { return static_cast<Enum>(read_choice("value", text, words)); },
      [words](Enum value) { return words.at(static_cast<size_t>(value)); });
}

template <class Key, class Mapped>
Codec<std::map<Key, Mapped>> map_of(const Codec<Key>& key, const Codec<Mapped>& mapped) {
  return {[key, mapped](const Value& value) {
            std::map<Key, Mapped> map;
            for (const Value& entry : entries_of(value)) {
              inside(entry.key, [&] {
                const Key read_key = key.read(Value::of(entry.key));
                if (!map.emplace(read_key, mapped.read(entry)).second)
                  throw PlanError("this key is given twice");
              });
            }
            return map;
          },
          [key, mapped](const std::map<Key, Mapped>& map) {
            Value value = Value::of(Value::Kind::map);
            for (const auto& [each, object] : map) value.add(key.write(each).text, mapped.write(object));
            return value;
          }};
}

Codec<bool> boolean();
Codec<std::string> free_text();
Codec<std::string> name();
Codec<std::string> one_of(std::string_view what, std::span<const std::string_view> words);
Codec<sim::Duration> duration();
Codec<sim::Duration> duration_or_never();
Codec<DurationRange> latency();
Codec<int64_t> bytes(int64_t min);
Codec<int64_t> bandwidth();
Codec<Range> range();
Codec<int32_t> broker_id();
Codec<BrokerIds> broker_ids();
Codec<PartitionName> partition();
Codec<Node> node();
Codec<Nodes> nodes();
Codec<std::string> release();
Codec<SwitchFlips> switches();
Codec<Settings> settings(SettingScope scope);

// A setting's value as a properties file would have it: a list is joined with commas.
std::string setting_text(const Value& value);

}  // namespace ksim::plan::schema
