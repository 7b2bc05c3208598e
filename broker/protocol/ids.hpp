#pragma once

#include <algorithm>
#include <boost/describe/class.hpp>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <span>

#include "sim/kernel/small_vector.hpp"

namespace ksim {

/// An integer that cannot be mixed up with one of another meaning. As in Kafka, -1 stands for none.
template <class Tag, class Rep>
struct Strong {
  Rep value = -1;

  constexpr Strong() = default;
  constexpr explicit Strong(Rep initial) : value(initial) {}

  constexpr bool valid() const { return value >= 0; }

  friend constexpr auto operator<=>(Strong, Strong) = default;
  friend constexpr Strong operator+(Strong a, Rep b) { return Strong(static_cast<Rep>(a.value + b)); }
  friend constexpr Strong operator-(Strong a, Rep b) { return Strong(static_cast<Rep>(a.value - b)); }
  friend constexpr Rep operator-(Strong a, Strong b) { return static_cast<Rep>(a.value - b.value); }
  constexpr Strong& operator+=(Rep distance) { return *this = *this + distance; }
  constexpr Strong& operator++() { return *this += 1; }

  friend std::size_t hash_value(Strong a) { return static_cast<std::size_t>(a.value); }
};

using Offset = Strong<struct OffsetTag, std::int64_t>;
using LeaderEpoch = Strong<struct LeaderEpochTag, std::int32_t>;
using PartitionEpoch = Strong<struct PartitionEpochTag, std::int32_t>;
using BrokerEpoch = Strong<struct BrokerEpochTag, std::int64_t>;
using BrokerId = Strong<struct BrokerIdTag, std::int32_t>;
using ProducerId = Strong<struct ProducerIdTag, std::int64_t>;
using ProducerEpoch = Strong<struct ProducerEpochTag, std::int16_t>;

/// Wall-clock milliseconds since 1970.
using Timestamp = std::int64_t;

using BrokerList = sim::SmallVector<BrokerId, 4>;
using BrokerSpan = std::span<const BrokerId>;

inline BrokerSpan as_span(const BrokerList& brokers) { return {brokers.data(), brokers.size()}; }

template <class Brokers>
bool contains(const Brokers& brokers, BrokerId broker) {
  return std::find(brokers.begin(), brokers.end(), broker) != brokers.end();
}

/// Keeps the order.
inline BrokerList without_any(BrokerSpan brokers, const BrokerList& unwanted) {
  BrokerList rest;
  for (const BrokerId broker : brokers) {
    if (!contains(unwanted, broker)) rest.push_back(broker);
  }
  return rest;
}

struct Uuid {
  std::uint64_t high = 0;
  std::uint64_t low = 0;

  constexpr bool valid() const { return (high | low) != 0; }

  friend constexpr auto operator<=>(const Uuid&, const Uuid&) = default;
  friend std::size_t hash_value(const Uuid& id) { return id.high ^ id.low; }
};
BOOST_DESCRIBE_STRUCT(Uuid, (), (high, low))

/// By topic id, so that a re-created topic's partitions are new ones.
struct PartitionId {
  Uuid topic;
  std::int32_t index = -1;

  friend constexpr auto operator<=>(const PartitionId&, const PartitionId&) = default;
  friend std::size_t hash_value(const PartitionId& id) {
    return hash_value(id.topic) + static_cast<std::size_t>(id.index);
  }
};
BOOST_DESCRIBE_STRUCT(PartitionId, (), (topic, index))

}  // namespace ksim
