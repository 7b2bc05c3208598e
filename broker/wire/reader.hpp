#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "broker/protocol/primitives.hpp"
#include "broker/wire/field_types.hpp"

namespace ksim::wire {

// Reads untrusted bytes. After the first fault it gives zeros and empty values, so callers ask ok() once.
class Reader {
 public:
  Reader(std::string_view bytes, ApiVersion version, bool flexible)
      : rest_(bytes), version_(version), flexible_(flexible) {}

  bool ok() const { return ok_; }
  bool finished() const { return ok_ && rest_.empty(); }
  std::string_view rest() const { return rest_; }

  std::string_view take(uint64_t count);
  uint64_t varint();
  void skip_tagged_fields();

  template <std::integral T>
  T integer() {
    const std::string_view bytes = take(sizeof(T));
    return bytes.empty() ? T{} : load_big_endian<T>(bytes.data());
  }

  template <Scalar T>
  void read(T& value) {
    value = static_cast<T>(integer<IntegerOf<T>>());
  }
  void read(Uuid& id);
  void read(std::string& text) { read_contents(text, length_of(text)); }
  // Null records read as empty.
  void read(sim::ByteChain& records);

  template <Array T>
  void read(T& array) {
    read_contents(array, length_of(array));
  }

  // Fields that the bytes do not have keep their values.
  template <Described S>
  void read(S& object) {
    FixedFields<S> fixed{*this, object};
    S::describe(fixed);
    if (!flexible_) return;
    for (uint64_t count = varint(); count > 0 && ok_; --count) {
      const uint64_t number = varint();
      OneTaggedField<S> tagged{*this, object, number, take(varint())};
      S::describe(tagged);
    }
  }

  template <class T>
  void read_field(T& value, Field field) {
    if constexpr (Nullable<T>) {
      const int64_t length = length_of(value.emplace());
      if (length < 0 && version_ >= field.first_nullable) return value.reset();
      read_contents(*value, length);
    } else {
      read(value);
    }
  }

 private:
  template <class S>
  struct FixedFields {
    Reader& reader;
    S& object;

    template <class T>
    void operator()(const char*, T S::* member, Field field = {}) {
      if (field.is_in(reader.version_)) reader.read_field(object.*member, field);
    }
    template <class T>
    void operator()(const char*, T S::*, TaggedField) {}
  };

  // An unknown tag matches no field, and so is skipped.
  template <class S>
  struct OneTaggedField {
    Reader& reader;
    S& object;
    uint64_t number;
    std::string_view bytes;

    template <class T>
    void operator()(const char*, T S::*, Field = {}) {}
    template <class T>
    void operator()(const char*, T S::* member, TaggedField field) {
      if (field.number != number) return;
      Reader inner(bytes, reader.version_, true);
      inner.read_field(object.*member, field);
      if (!inner.finished() || !field.is_in(reader.version_)) reader.fail();
    }
  };

  void fail();

  // Negative for null.
  template <class T>
  int64_t length_of(const T&) {
    if (flexible_) return static_cast<int64_t>(varint()) - 1;
    return integer<std::conditional_t<std::same_as<T, std::string>, int16_t, int32_t>>();
  }

  void read_contents(std::string& text, int64_t length) { text = take(static_cast<uint64_t>(length)); }

  // The array grows only as elements arrive, so a false length allocates nothing.
  template <Array T>
  void read_contents(T& array, int64_t length) {
    array.clear();
    if (static_cast<uint64_t>(length) > rest_.size()) return fail();
    for (; length > 0 && ok_; --length) read(array.emplace_back());
  }

  std::string_view rest_;
  ApiVersion version_;
  bool flexible_;
  bool ok_ = true;
};

}  // namespace ksim::wire
