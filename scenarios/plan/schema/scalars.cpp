#include "scenarios/plan/schema/scalars.hpp"

#include <fmt/format.h>

#include <set>

#include "broker/releases/spelling.hpp"
#include "scenarios/plan/document/source_text.hpp"
#include "scenarios/plan/limits.hpp"
#include "scenarios/plan/units.hpp"
#include "scenarios/plan/validation/placing.hpp"
#include "scenarios/plan/vocabulary.hpp"

namespace ksim::plan::schema {
namespace {

std::string same_text(std::string_view text) { return std::string(text); }

std::string read_setting(SettingScope scope, const Value& entry) {
  if (is_ignored_setting(scope, entry.key)) return {};
  try {
    // An unknown name matters more than the shape of its value.
    const std::string text = is_kafka_setting(scope, entry.key) ? setting_text(entry) : "";
    check_setting(scope, entry.key, text);
    return text;
  } catch (const SettingError& error) {
    throw PlanError(error.what());
  }
}

}  // namespace

int64_t read_integer(std::string_view text, int64_t min, int64_t max) {
  const auto number = parse_integer(text);
  if (number && *number >= min && *number <= max) return *number;
  const std::string upper = max == Range::unbounded ? "2^63-1" : std::to_string(max);
  throw PlanError(fmt::format("{} is not a whole number from {} to {}", in_quotes(text), min, upper));
}

size_t read_choice(std::string_view what, std::string_view word, std::span<const std::string_view> choices) {
  const auto found =
      std::ranges::find_if(choices, [&](std::string_view each) { return same_letters(each, word); });
  if (found == choices.end()) refuse_word(what, word, choices);
  return static_cast<size_t>(found - choices.begin());
}

Codec<bool> boolean() { return choice<bool>({"false", "true"}); }

Codec<std::string> free_text() {
  return {[](const Value& value) {
            if (value.is_map()) throw PlanError("expected text; put it in quotes if it contains ': '");
            if (value.cut_at_hash) {
              throw PlanError(
                  "the '#' would cut this text short; put the text in quotes, or a space after the '#' of a "
                  "comment");
            }
            if (!is_utf8(text_of(value))) throw PlanError("this text is not UTF-8");
            return value.text;
          },
          [](const std::string& text) { return Value::of(text); }};
}

Codec<std::string> name() {
  return checked(scalar<std::string>(same_text, same_text), [](const std::string& text) {
    if (is_name(text)) return;
    throw PlanError(fmt::format("{} is not a name: use at most {} letters, digits, '.', '_' and '-'",
                                in_quotes(text), limits::name_length));
  });
}

Codec<std::string> one_of(std::string_view what, std::span<const std::string_view> words) {
  return scalar<std::string>(
      [=](std::string_view text) { return std::string(words[read_choice(what, text, words)]); }, same_text);
}

Codec<sim::Duration> duration() { return scalar<sim::Duration>(parse_duration, format_duration); }

Codec<sim::Duration> duration_or_never() {
  static constexpr std::string_view never = "never";
  return scalar<sim::Duration>(
      [](std::string_view text) { return same_letters(text, never) ? sim::forever : parse_duration(text); },
      [](sim::Duration time) { return time == sim::forever ? std::string(never) : format_duration(time); });
}

Codec<DurationRange> latency() {
  return checked(scalar<DurationRange>(parse_duration_range, format_duration_range),
                 [](const DurationRange& range) {
                   if (range.max > std::chrono::hours(1))
                     throw PlanError("a latency may be at most 1h; use 'cut' or 'hold' for more");
                 });
}

Codec<int64_t> bytes(int64_t min) {
  return checked(scalar<int64_t>(parse_bytes, format_bytes), [min](int64_t size) {
    if (size < min) throw PlanError(fmt::format("must be at least {}", min));
  });
}

Codec<int64_t> bandwidth() { return scalar<int64_t>(parse_bandwidth, format_bandwidth); }

Codec<Range> range() {
  return scalar<Range>(parse_range, [](const Range& each) { return to_string(each); });
}

Codec<int32_t> broker_id() { return integer<int32_t>(0, limits::broker_id); }

Codec<BrokerIds> broker_ids() {
  return checked(list_of(broker_id()), [](const BrokerIds& ids) {
    std::set<int32_t> seen;
    for (const int32_t id : ids) {
      if (!seen.insert(id).second) throw PlanError(fmt::format("broker {} is listed twice", id));
    }
  });
}

Codec<PartitionName> partition() {
  return scalar<PartitionName>(PartitionName::parse,
                               [](const PartitionName& each) { return to_string(each); });
}

Codec<Node> node() {
  return scalar<Node>(Node::parse, [](const Node& each) { return to_string(each); });
}

Codec<Nodes> nodes() {
  Codec<Nodes> list = not_empty(one_or_list_of(node()));
  list.write = [write = std::move(list.write)](const Nodes& selected) {
    return selected.size() == 1 ? Value::of(to_string(selected[0])) : write(selected);
  };
  return list;
}

std::string setting_text(const Value& value) {
  if (value.kind == Value::Kind::null) return "null";
  if (!value.is_list()) return text_of(value);
  std::string joined;
  for (const Value& item : value.items) joined += (joined.empty() ? "" : ",") + text_of(item);
  return joined;
}

Codec<std::string> release() {
  return {[](const Value& value) {
            by_release([&] { ksim::Release::parse(text_of(value)); });
            return value.text;
          },
          [](const std::string& text) {
            Value value = Value::of(text);
            value.quoted = true;
            return value;
          }};
}

Codec<SwitchFlips> switches() {
  return {[](const Value& value) {
            SwitchFlips flips;
            for (const Value& entry : entries_of(value)) {
              inside(entry.key, [&] {
                by_release([&] { switch_named(entry.key); });
                flips[entry.key] = boolean().read(entry);
              });
            }
            return flips;
          },
          [](const SwitchFlips& flips) {
            Value map = Value::of(Value::Kind::map);
            for (const auto& [key, on] : flips) map.add(key, boolean().write(on));
            return map;
          }};
}

Codec<Settings> settings(SettingScope scope) {
  return {[scope](const Value& value) {
            Settings all;
            for (const Value& entry : entries_of(value)) {
              all[entry.key] = inside(entry.key, [&] { return read_setting(scope, entry); });
            }
            return all;
          },
          [scope](const Settings& all) {
            Value map = Value::of(Value::Kind::map);
            for (const auto& [key, text] : all)
              map.add(key, Value::of(is_ignored_setting(scope, key) ? "" : text));
            return map;
          }};
}

}  // namespace ksim::plan::schema
