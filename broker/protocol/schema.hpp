#pragma once

#include <cstdint>
#include <limits>

// The vocabulary in which a struct declares its wire format. broker/wire derives sizes and codecs from it.
//
//   struct Partition {
//     int32_t index = 0;                 // A field's default is its initialiser.
//     std::optional<std::string> note;   // A nullable field is an optional.
//
//     static void describe(auto& field) {  // Fields in wire order; tagged ones in the order of their tags.
//       using S = Partition;
//       field("index", &S::index);
//       field("note", &S::note, since(3).tag(0));
//     }
//   };
//
// Fields may be bool, integers, enums, strong types, Uuid, std::string, sim::ByteChain (records), described
// structs, and vectors of those. A top-level struct also has `static constexpr Versions versions`.
namespace ksim {

using ApiVersion = int16_t;

struct Versions {
  ApiVersion oldest;
  ApiVersion newest;
  ApiVersion flexible_since;  // From here on, lengths are varints and structs end in tagged fields.

  constexpr bool contains(ApiVersion version) const { return oldest <= version && version <= newest; }
  constexpr bool is_flexible(ApiVersion version) const { return version >= flexible_since; }
};

struct TaggedField;

// The versions that have a field, and those in which it may be null.
struct Field {
  ApiVersion first = 0;
  ApiVersion last = std::numeric_limits<ApiVersion>::max();
  ApiVersion first_nullable = 0;

  constexpr bool is_in(ApiVersion version) const { return first <= version && version <= last; }
  constexpr Field until(ApiVersion version) const { return {first, version, first_nullable}; }
  constexpr Field nullable_since(ApiVersion version) const { return {first, last, version}; }
  constexpr TaggedField tag(uint32_t number) const;
};

// Sent only when it differs from its default.
struct TaggedField : Field {
  uint32_t number = 0;
};

constexpr TaggedField Field::tag(uint32_t number) const { return {*this, number}; }
constexpr Field since(ApiVersion version) { return {version}; }

}  // namespace ksim
