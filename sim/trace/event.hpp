#pragma once

#include <boost/describe/class.hpp>
#include <boost/describe/enum.hpp>
#include <compare>
#include <cstdint>
#include <string_view>

#include "sim/kernel/time.hpp"

namespace ksim::sim {

/// Counts from 1; 0 is no event.
using EventId = std::uint64_t;

struct HostId {
  static constexpr std::uint32_t none = 0xffffffff;

  std::uint32_t value = none;

  bool valid() const { return value != none; }
  friend auto operator<=>(HostId, HostId) = default;
};

/// What every event has.
struct Stamp {
  EventId id = 0;
  EventId cause = 0;
  Time at{};
  HostId host;
};

/// A plain struct followed by KSIM_EVENT. It may hold views, so subscribers copy what they keep.
template <class E>
concept Event = requires(const E* event) { ksim_event_name(event); };

template <Event E>
inline constexpr std::string_view event_name = ksim_event_name(static_cast<const E*>(nullptr));

}  // namespace ksim::sim

/// Makes the struct an event, with these fields hashed and traced. fields.hpp lists the possible types.
#define KSIM_EVENT(Type, ...)                    \
  BOOST_DESCRIBE_STRUCT(Type, (), (__VA_ARGS__)) \
  constexpr std::string_view ksim_event_name(const Type*) { return #Type; }
