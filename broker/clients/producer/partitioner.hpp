#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "sim/kernel/random.hpp"

namespace ksim {

/// MurmurHash2 with Kafka's seed.
std::uint32_t murmur2(std::string_view bytes);

inline std::int32_t partition_for_key(std::string_view key, std::int32_t partitions) {
  return static_cast<std::int32_t>(murmur2(key) & 0x7fffffff) % partitions;
}

struct PartitionLoad {
  std::int32_t partition = 0;
  std::size_t queued_batches = 0;
};

/// Draws a partition, the likelier the shorter its queue (KIP-794). `loads` must not be empty.
std::int32_t draw_partition(std::span<const PartitionLoad> loads, sim::Random& random);

}  // namespace ksim
