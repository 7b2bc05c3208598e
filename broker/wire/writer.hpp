#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>

#include "broker/protocol/api_keys.hpp"
#include "broker/protocol/primitives.hpp"
#include "broker/wire/field_types.hpp"
#include "sim/kernel/assert.hpp"

// The wire format, written once. Over a sink that only counts, it gives sizes.
namespace ksim::wire {

struct CountingSink {
  size_t size = 0;

  void integer(std::integral auto value) { size += sizeof value; }
  void varint(uint64_t value) { size += unsigned_varint_size(value); }
  void bytes(const void*, size_t count) { size += count; }
};

// With a constant version, counting inlines to a few additions.
template <class Sink>
class Writer {
 public:
  Writer(Sink& sink, ApiVersion version, bool flexible)
      : sink_(sink), version_(version), flexible_(flexible) {}

  template <Scalar T>
  void write(T value) {
    sink_.integer(integer_of(value));
  }

  void write(const Uuid& id) {
    sink_.integer(id.high);
    sink_.integer(id.low);
  }

  void write(const std::string& text) {
    write_length<int16_t>(text.size());
    sink_.bytes(text.data(), text.size());
  }

  void write(const sim::ByteChain& records) {
    write_length<int32_t>(sim::total_size(records));
    for (const sim::Bytes& slice : records) sink_.bytes(slice.data(), slice.size());
  }

  template <Array T>
  void write(const T& array) {
    write_length<int32_t>(array.size());
    for (const auto& element : array) write(element);
  }

  template <Described S>
  void write(const S& object) {
    FixedFields<S> fixed{*this, object};
    S::describe(fixed);
    if (!flexible_) return;
    sink_.varint(fixed.tag_count);
    if (fixed.tag_count == 0) return;
    TaggedFields<S> tagged{*this, object};
    S::describe(tagged);
  }

  // In a version that has no null, a null field is sent empty.
  template <class T>
  void write_field(const T& value, Field field) {
    if constexpr (!Nullable<T>) {
      write(value);
    } else if (value) {
      write(*value);
    } else if (version_ < field.first_nullable) {
      write(typename T::value_type{});
    } else if (flexible_) {
      sink_.varint(0);
    } else {
      sink_.integer(std::conditional_t<Array<typename T::value_type>, int32_t, int16_t>{-1});
    }
  }

 private:
  template <class S>
  struct FixedFields {
    Writer& writer;
    const S& object;
    uint32_t tag_count = 0;

    template <class T>
    void operator()(const char*, T S::* member, Field field = {}) {
      if (field.is_in(writer.version_)) writer.write_field(object.*member, field);
    }
    template <class T>
    void operator()(const char*, T S::* member, TaggedField field) {
      if (field.is_in(writer.version_) && !is_default(object, member)) ++tag_count;
    }
  };

  template <class S>
  struct TaggedFields {
    Writer& writer;
    const S& object;

    template <class T>
    void operator()(const char*, T S::*, Field = {}) {}
    template <class T>
    void operator()(const char*, T S::* member, TaggedField field) {
      if (!field.is_in(writer.version_) || is_default(object, member)) return;
      CountingSink counter;
      Writer<CountingSink>(counter, writer.version_, true).write_field(object.*member, field);
      writer.sink_.varint(field.number);
      writer.sink_.varint(counter.size);
      writer.write_field(object.*member, field);
    }
  };

  template <class Fixed>
  void write_length(size_t length) {
    if (flexible_) return sink_.varint(length + 1);  // Zero stands for null.
    KSIM_ASSERT(length <= size_t{std::numeric_limits<Fixed>::max()});
    sink_.integer(static_cast<Fixed>(length));
  }

  Sink& sink_;
  const ApiVersion version_;
  const bool flexible_;
};

// A client reads the ApiVersions reply before it knows what the broker speaks, so that header never changes.
template <class M>
constexpr bool has_flexible_header(ApiVersion version) {
  return M::versions.is_flexible(version) && (Request<M> || M::api != ApiKey::api_versions);
}

template <Described M>
void write_body(auto& sink, const M& message, ApiVersion version) {
  Writer(sink, version, M::versions.is_flexible(version)).write(message);
}

// Everything in a frame but the length that precedes it. A response has no client id.
template <Described M>
void write_header_and_body(auto& sink, const M& message, ApiVersion version, int32_t correlation_id,
                           std::string_view client_id) {
  if constexpr (Request<M>) {
    sink.integer(integer_of(M::api));
    sink.integer(version);
    sink.integer(correlation_id);
    sink.integer(static_cast<int16_t>(client_id.size()));
    sink.bytes(client_id.data(), client_id.size());
  } else {
    sink.integer(correlation_id);
  }
  if (has_flexible_header<M>(version)) sink.varint(0);
  write_body(sink, message, version);
}

}  // namespace ksim::wire
