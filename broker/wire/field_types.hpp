#pragma once

#include <concepts>
#include <cstddef>
#include <optional>
#include <string>
#include <type_traits>

#include "broker/protocol/ids.hpp"
#include "broker/protocol/schema.hpp"
#include "sim/kernel/bytes.hpp"

// Sorts the C++ types of fields into the kinds that the wire knows.
namespace ksim::wire {

struct AnyField {
  void operator()(const auto&...) const {}
};

template <class T>
concept Described = requires(AnyField field) { T::describe(field); };

template <class T>
concept StrongInteger = std::integral<decltype(T::value)>;

// Sent as one fixed-width integer.
template <class T>
concept Scalar = std::integral<T> || std::is_enum_v<T> || (!Described<T> && StrongInteger<T>);

template <class T>
concept Nullable = std::same_as<T, std::optional<typename T::value_type>>;

template <class T>
concept Array = !std::same_as<T, std::string> && !std::same_as<T, sim::ByteChain> &&
                requires(T array) { array.emplace_back(); };

template <class M>
concept Request = requires { typename M::Response; };

template <Scalar T>
constexpr auto integer_of(T value) {
  if constexpr (std::same_as<T, bool>) {
    return static_cast<int8_t>(value);
  } else if constexpr (std::is_enum_v<T>) {
    return static_cast<std::underlying_type_t<T>>(value);
  } else if constexpr (std::integral<T>) {
    return value;
  } else {
    return value.value;
  }
}

template <Scalar T>
using IntegerOf = decltype(integer_of(std::declval<T>()));

// Whether a field has its default, in which case a tagged one is left out. Strings and arrays default to
// null or empty; a tagged struct needs an operator==.
template <class S, class T>
bool is_default(const S& object, T S::* member) {
  const T& value = object.*member;
  if constexpr (Nullable<T>) {
    return !value;
  } else if constexpr (requires { value.empty(); }) {
    return value.empty();
  } else {
    return value == S{}.*member;
  }
}

}  // namespace ksim::wire
