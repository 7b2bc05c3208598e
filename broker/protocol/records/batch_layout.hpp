#pragma once

#include <cstddef>
#include <cstdint>

// Where a v2 batch keeps its header fields. The checksum covers everything from `attributes` on, so a leader
// can assign the base offset and leader epoch without computing it again.
namespace ksim::batch_layout {

inline constexpr size_t base_offset = 0;
inline constexpr size_t length = 8;  // Counts the bytes after itself.
inline constexpr size_t leader_epoch = 12;
inline constexpr size_t magic = 16;
inline constexpr size_t crc = 17;
inline constexpr size_t attributes = 21;
inline constexpr size_t last_offset_delta = 23;
inline constexpr size_t base_timestamp = 27;
inline constexpr size_t max_timestamp = 35;
inline constexpr size_t producer_id = 43;
inline constexpr size_t producer_epoch = 51;
inline constexpr size_t base_sequence = 53;
inline constexpr size_t record_count = 57;
inline constexpr size_t records = 61;

inline constexpr int8_t magic_value = 2;

inline constexpr uint16_t compression_bits = 0x07;
inline constexpr uint16_t log_append_time_bit = 0x08;
inline constexpr uint16_t transactional_bit = 0x10;
inline constexpr uint16_t control_bit = 0x20;
inline constexpr uint16_t delete_horizon_bit = 0x40;

}  // namespace ksim::batch_layout
