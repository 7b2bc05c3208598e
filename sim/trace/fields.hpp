#pragma once

#include <boost/describe/enum_to_string.hpp>
#include <boost/describe/members.hpp>
#include <boost/mp11/algorithm.hpp>
#include <cstdint>
#include <span>
#include <string_view>
#include <type_traits>
#include <typeinfo>

#include "sim/trace/event.hpp"

namespace ksim::sim {

/// Receives an event's fields when somebody wants them as text.
class FieldWriter {
 public:
  virtual ~FieldWriter() = default;

  /// Offered every value that is not a plain number first; true if the writer has dealt with it. This is
  /// how a writer that knows more than sim/ names hosts, partitions or error codes.
  virtual bool custom(const std::type_info& type, const void* value) = 0;

  virtual void key(std::string_view name) = 0;
  virtual void integer(std::int64_t value) = 0;
  virtual void boolean(bool value) = 0;
  virtual void text(std::string_view value) = 0;
  virtual void bytes(std::span<const std::uint8_t> value) = 0;
  virtual void begin_list(std::size_t size) = 0;
  virtual void end_list() = 0;
  virtual void begin_object() = 0;
  virtual void end_object() = 0;
};

template <class Sink, class T>
void write_fields(Sink& sink, const T& object);

/// Integers, enums, text, byte spans, times (as nanoseconds), wrappers with a `value`, ranges of any of
/// these, and structs declared with BOOST_DESCRIBE_STRUCT.
template <class Sink, class T>
[[gnu::always_inline]] inline void write_value(Sink& sink, const T& value) {
  constexpr bool readable = std::is_same_v<Sink, FieldWriter>;
  if constexpr (readable && !std::is_integral_v<T>) {
    if (sink.custom(typeid(T), &value)) return;
  }
  if constexpr (std::is_same_v<T, bool>) {
    sink.boolean(value);
  } else if constexpr (readable && boost::describe::has_describe_enumerators<T>::value) {
    sink.text(boost::describe::enum_to_string(value, "?"));
  } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    sink.integer(static_cast<std::int64_t>(value));
  } else if constexpr (std::is_same_v<T, Duration>) {
    sink.integer(value.count());
  } else if constexpr (std::is_same_v<T, Time>) {
    sink.integer(value.time_since_epoch().count());
  } else if constexpr (std::is_convertible_v<T, std::string_view>) {
    sink.text(value);
  } else if constexpr (std::is_same_v<T, std::span<const std::uint8_t>>) {
    sink.bytes(value);
  } else if constexpr (boost::describe::has_describe_members<T>::value) {
    sink.begin_object();
    write_fields(sink, value);
    sink.end_object();
  } else if constexpr (requires { value.begin(); }) {
    sink.begin_list(value.size());
    for (const auto& item : value) write_value(sink, item);
    sink.end_list();
  } else {
    write_value(sink, value.value);
  }
}

template <class Sink, class T, template <class...> class List, class... Members>
[[gnu::always_inline]] inline void write_members([[maybe_unused]] Sink& sink,
                                                 [[maybe_unused]] const T& object,
                                                 List<Members...> /*members*/) {
  ((sink.key(Members::name), write_value(sink, object.*Members::pointer)), ...);
}

template <class Sink, class T>
inline void write_fields(Sink& sink, const T& object) {
  write_members(sink, object, boost::describe::describe_members<T, boost::describe::mod_public>{});
}

}  // namespace ksim::sim
