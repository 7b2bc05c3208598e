#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "broker/protocol/ids.hpp"
#include "sim/kernel/bytes.hpp"

// A .snapshot file is a version, a checksum of the rest, a count, and that many entries.
namespace ksim::producer_snapshot {

inline constexpr std::size_t header_size = 10;
inline constexpr std::size_t entry_size = 46;

// A producer and its last batch.
struct Entry {
  ProducerId id;
  ProducerEpoch epoch;
  std::int32_t last_sequence = 0;
  Offset last_offset;
  std::int32_t offset_delta = 0;
  Timestamp timestamp = 0;
  std::int32_t coordinator_epoch = -1;
  Offset transaction_first_offset;  // -1 unless one is open.
};

sim::Bytes encode(std::span<const Entry> entries);
// Nothing if the file is damaged.
std::optional<std::vector<Entry>> decode(std::string_view file);

}  // namespace ksim::producer_snapshot
