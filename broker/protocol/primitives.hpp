#pragma once

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

// Kafka's integers: big-endian when fixed, base 128 when variable.
namespace ksim {

// Converts in either direction.
template <std::integral T>
constexpr T big_endian(T value) {
  if constexpr (sizeof(T) == 1 || std::endian::native == std::endian::big) {
    return value;
  } else if constexpr (sizeof(T) == 2) {
    return static_cast<T>(__builtin_bswap16(static_cast<uint16_t>(value)));
  } else if constexpr (sizeof(T) == 4) {
    return static_cast<T>(__builtin_bswap32(static_cast<uint32_t>(value)));
  } else {
    return static_cast<T>(__builtin_bswap64(static_cast<uint64_t>(value)));
  }
}

template <std::integral T>
T load_big_endian(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return big_endian(value);
}

template <std::integral T>
void store_big_endian(void* to, T value) {
  value = big_endian(value);
  std::memcpy(to, &value, sizeof value);
}

// Zigzag keeps small negative numbers short.
constexpr uint64_t to_zigzag(int64_t value) {
  return (static_cast<uint64_t>(value) << 1) ^ static_cast<uint64_t>(value >> 63);
}

constexpr int64_t from_zigzag(uint64_t value) {
  return static_cast<int64_t>(value >> 1) ^ -static_cast<int64_t>(value & 1);
}

inline constexpr size_t max_varint_size = 10;

constexpr size_t unsigned_varint_size(uint64_t value) {
  if (value < 0x4000) return value < 0x80 ? 1 : 2;
  return (static_cast<size_t>(std::bit_width(value)) + 6) / 7;
}

constexpr size_t varint_size(int64_t value) { return unsigned_varint_size(to_zigzag(value)); }

// The writers return the end of what they wrote.
inline char* write_unsigned_varint(char* to, uint64_t value) {
  for (; value >= 0x80; value >>= 7) *to++ = static_cast<char>(value | 0x80);
  *to++ = static_cast<char>(value);
  return to;
}

inline char* write_varint(char* to, int64_t value) { return write_unsigned_varint(to, to_zigzag(value)); }

// The readers advance `from`, and fail if the number does not end before `end` or is too long.
[[gnu::always_inline]] inline bool read_unsigned_varint(const char*& from, const char* end, uint64_t& value) {
  if (from == end) return false;
  value = static_cast<uint8_t>(*from++);
  if (value < 0x80) [[likely]]
    return true;
  value &= 0x7f;
  for (unsigned shift = 7; from != end && shift < 64; shift += 7) {
    const auto byte = static_cast<uint8_t>(*from++);
    value |= static_cast<uint64_t>(byte & 0x7f) << shift;
    if (byte < 0x80) return true;
  }
  return false;
}

[[gnu::always_inline]] inline bool read_varint(const char*& from, const char* end, int64_t& value) {
  uint64_t zigzag = 0;
  const bool ok = read_unsigned_varint(from, end, zigzag);
  value = from_zigzag(zigzag);
  return ok;
}

// Java's addition, which wraps. Sums of numbers from untrusted bytes need it.
constexpr int64_t wrapping_add(int64_t a, int64_t b) {
  return static_cast<int64_t>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
}

}  // namespace ksim
