#include "broker/clients/producer/partitioner.hpp"

#include <algorithm>

namespace ksim {
namespace {

std::uint32_t little_endian(std::string_view bytes) {
  std::uint32_t word = 0;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    word |= std::uint32_t{static_cast<std::uint8_t>(bytes[at])} << (8 * at);
  }
  return word;
}

}  // namespace

std::uint32_t murmur2(std::string_view bytes) {
  constexpr std::uint32_t seed = 0x9747b28c;
  constexpr std::uint32_t multiplier = 0x5bd1e995;
  std::uint32_t hash = seed ^ static_cast<std::uint32_t>(bytes.size());
  for (; bytes.size() >= 4; bytes.remove_prefix(4)) {
    const std::uint32_t word = little_endian(bytes.substr(0, 4)) * multiplier;
    hash = (hash * multiplier) ^ ((word ^ (word >> 24)) * multiplier);
  }
  if (!bytes.empty()) hash = (hash ^ little_endian(bytes)) * multiplier;
  hash = (hash ^ (hash >> 13)) * multiplier;
  return hash ^ (hash >> 15);
}

std::int32_t draw_partition(std::span<const PartitionLoad> loads, sim::Random& random) {
  const std::size_t ceiling = std::ranges::max(loads, {}, &PartitionLoad::queued_batches).queued_batches + 1;
  std::uint64_t total = 0;
  for (const PartitionLoad& load : loads) total += ceiling - load.queued_batches;
  std::uint64_t ticket = random.below(total);
  for (const PartitionLoad& load : loads) {
    const std::size_t weight = ceiling - load.queued_batches;
    if (ticket < weight) return load.partition;
    ticket -= weight;
  }
  return loads.back().partition;
}

}  // namespace ksim
