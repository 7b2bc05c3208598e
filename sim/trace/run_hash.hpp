#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>

namespace ksim::sim {

/// Folds event fields into 64 bits. It detects diverging runs; it is not cryptographic. Each step is a
/// bijection of the state, so one differing field always changes the result.
class RunHash {
 public:
  std::uint64_t value() const { return state_; }

  void integer(std::int64_t value) {
    state_ = (std::rotl(state_, 29) ^ static_cast<std::uint64_t>(value)) * 0x9e3779b97f4a7c15;
  }
  void boolean(bool value) { integer(value ? 1 : 0); }
  void text(std::string_view value) { fold(value.data(), value.size(), value.size()); }
  /// Payloads count by length and head: the formats that we carry have a checksum there.
  void bytes(std::span<const std::uint8_t> value) {
    fold(value.data(), std::min<std::size_t>(value.size(), 24), value.size());
  }
  void begin_list(std::size_t size) { integer(static_cast<std::int64_t>(size)); }

  void key(const char* /*name*/) {}
  void end_list() {}
  void begin_object() {}
  void end_object() {}

 private:
  static_assert(std::endian::native == std::endian::little);

  void fold(const void* data, std::size_t used, std::size_t size) {
    const auto* next = static_cast<const std::uint8_t*>(data);
    std::int64_t word = 0;
    for (; used >= sizeof word; used -= sizeof word, next += sizeof word) {
      std::memcpy(&word, next, sizeof word);
      integer(word);
    }
    std::uint64_t tail = size;
    for (; used > 0; --used) tail = tail << 8 | *next++;
    integer(static_cast<std::int64_t>(tail));
  }

  std::uint64_t state_ = 0x6b73696d;
};

}  // namespace ksim::sim
