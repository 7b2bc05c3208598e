#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "broker/protocol/records/batch_error.hpp"

namespace ksim {

// The values are those of a batch's attribute bits.
enum class Compression : uint8_t { none = 0, gzip = 1, snappy = 2, lz4 = 3, zstd = 4 };

// As in compression.type.
std::string_view compression_name(Compression codec);
std::optional<Compression> compression_by_name(std::string_view name);

// A few hostile bytes can expand to gigabytes, so no batch may decompress to more than this.
inline constexpr size_t max_decompressed_size = size_t{256} << 20;

// Framed as by Kafka's Java client, at its default levels.
std::string compress(Compression codec, std::string_view plain);

// Replaces the contents of `plain`, which are unspecified after an error.
BatchError decompress(Compression codec, std::string_view packed, std::string& plain,
                      size_t limit = max_decompressed_size);

}  // namespace ksim
