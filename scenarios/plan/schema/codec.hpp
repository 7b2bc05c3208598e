#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scenarios/plan/document/value.hpp"
#include "scenarios/plan/error.hpp"

// A scenario's format is described once, as codecs that both read and write. Reading checks each value on
// its own, and throws PlanError with the path to it.
namespace ksim::plan::schema {

template <class T>
struct Codec {
  std::function<T(const Value&)> read;
  std::function<Value(const T&)> write;
};

using Keys = std::vector<std::string_view>;

// These throw unless the value has that shape. A key with nothing after it is an empty map.
const std::string& text_of(const Value& value);
std::span<const Value> entries_of(const Value& value);
std::span<const Value> items_of(const Value& value);

void require_known_keys(const Value& map, const Keys& keys);
[[noreturn]] void refuse_missing_key(std::string_view key);
[[noreturn]] void refuse_word(std::string_view what, std::string_view word,
                              std::span<const std::string_view> choices);
[[noreturn]] void refuse_unsupported(std::string_view what);

template <class T, class Parse, class Format>
Codec<T> scalar(Parse parse, Format format) {
  return {[read = std::move(parse)](const Value& value) -> T { return read(text_of(value)); },
          [write = std::move(format)](const T& object) { return Value::of(std::string(write(object))); }};
}

// `check` throws for what it does not accept.
template <class T, class Check>
Codec<T> checked(Codec<T> codec, Check check) {
  codec.read = [read = std::move(codec.read), check](const Value& value) {
    T object = read(value);
    check(object);
    return object;
  };
  return codec;
}

template <class T>
Codec<std::vector<T>> list_of(const Codec<T>& item) {
  return {[item](const Value& value) {
            std::vector<T> list;
            for (const Value& each : items_of(value)) {
              list.push_back(inside(std::to_string(list.size()), [&] { return item.read(each); }));
            }
            return list;
          },
          [item](const std::vector<T>& list) {
            Value value = Value::of(Value::Kind::list);
            for (const T& each : list) value.items.push_back(item.write(each));
            return value;
          }};
}

// A list, where one item may also stand alone.
template <class T>
Codec<std::vector<T>> one_or_list_of(const Codec<T>& item) {
  Codec<std::vector<T>> list = list_of(item);
  list.read = [item, read = std::move(list.read)](const Value& value) {
    return value.is_list() ? read(value) : std::vector<T>(1, item.read(value));
  };
  return list;
}

template <class T>
Codec<std::vector<T>> not_empty(Codec<std::vector<T>> list) {
  return checked(std::move(list), [](const std::vector<T>& items) {
    if (items.empty()) throw PlanError("this list must not be empty");
  });
}

// One key of a map that stands for a T.
template <class T>
struct Field {
  std::string_view key;
  std::function<void(const Value&, T&)> read;
  std::function<std::optional<Value>(const T&)> write;  // may be empty
  bool required = false;
  bool is_shorthand = false;  // its value may stand for the whole map
};

template <class T, class Member>
Field<T> required(std::string_view key, Member T::* member, const Codec<Member>& codec) {
  return {key, [member, read = codec.read](const Value& value, T& object) { object.*member = read(value); },
          [member, write = codec.write](const T& object) { return write(object.*member); }, true};
}

// Written only if it is not the default.
template <class T, class Member>
Field<T> field(std::string_view key, Member T::* member, const Codec<Member>& codec) {
  return {key, required(key, member, codec).read,
          [member, write = codec.write](const T& object) -> std::optional<Value> {
            static const T defaults{};
            if (object.*member == defaults.*member) return std::nullopt;
            return write(object.*member);
          }};
}

template <class T, class Member>
Field<T> field(std::string_view key, std::optional<Member> T::* member, const Codec<Member>& codec) {
  return field(key, member,
               Codec<std::optional<Member>>{
                   [read = codec.read](const Value& value) {
                     return std::optional<Member>(std::in_place, read(value));
                   },
                   [write = codec.write](const std::optional<Member>& set) { return write(*set); }});
}

template <class T>
Field<T> shorthand(Field<T> plain) {
  plain.is_shorthand = true;
  return plain;
}

// A key that leaves no mark on the object. `check` may throw.
template <class T>
Field<T> only_checked(std::string_view key, std::function<void(const Value&)> check) {
  return {key, [check = std::move(check)](const Value& value, T&) { check(value); }, {}};
}

// A member whose keys stand among those of its owner. It is told the owner's keys, to pass over them.
template <class T>
struct Inlined {
  std::function<void(const Value&, const Keys&, T&)> read;
  std::function<Value(const T&)> write;
};

template <class T>
class Record {
 public:
  explicit Record(std::vector<Field<T>> fields, Inlined<T> inlined = {})
      : fields_(std::move(fields)), inlined_(std::move(inlined)) {}

  Keys keys(Keys others = {}) const {
    for (const Field<T>& each : fields_) others.push_back(each.key);
    return others;
  }

  // Keys among `others` are somebody else's to read.
  T read(const Value& value, const Keys& others = {}) const {
    T object{};
    if (const Field<T>* whole = shorthand_field(); whole != nullptr && !value.is_map()) {
      whole->read(value, object);
      return object;
    }
    if (inlined_.read) {
      inlined_.read(value, keys(others), object);
    } else {
      require_known_keys(value, keys(others));
    }
    for (const Field<T>& each : fields_) {
      if (const Value* given = value.find(each.key)) {
        inside(each.key, [&] { each.read(*given, object); });
      } else if (each.required) {
        refuse_missing_key(each.key);
      }
    }
    return object;
  }

  Value write(const T& object) const {
    Value map = inlined_.write ? inlined_.write(object) : Value::of(Value::Kind::map);
    for (const Field<T>& each : fields_) {
      if (auto value = each.write ? each.write(object) : std::nullopt) map.add(each.key, std::move(*value));
    }
    const Field<T>* whole = shorthand_field();
    if (whole != nullptr && map.items.size() == 1 && map.items[0].key == whole->key)
      return std::move(map.items[0]);
    return map;
  }

  Codec<T> codec() const {
    return {[record = *this](const Value& value) { return record.read(value); },
            [record = *this](const T& object) { return record.write(object); }};
  }

 private:
  const Field<T>* shorthand_field() const {
    const auto found = std::ranges::find_if(fields_, &Field<T>::is_shorthand);
    return found == fields_.end() ? nullptr : &*found;
  }

  std::vector<Field<T>> fields_;
  Inlined<T> inlined_;
};

template <class T, class Member>
Inlined<T> inlined(Member T::* member, const Record<Member>& record) {
  return {[member, record](const Value& value, const Keys& others, T& object) {
            object.*member = record.read(value, others);
          },
          [member, record](const T& object) { return record.write(object.*member); }};
}

}  // namespace ksim::plan::schema
