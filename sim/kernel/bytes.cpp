#include "sim/kernel/bytes.hpp"

#include <algorithm>
#include <limits>

#include "sim/kernel/recycler.hpp"

namespace ksim::sim {
namespace {

// Roughly the allocator's header, plus the file extents and history entries that track one buffer.
constexpr std::size_t allowance_per_buffer = 256;

thread_local std::size_t live = 0;

}  // namespace

Bytes::Block* Bytes::allocate(std::size_t capacity) {
  KSIM_ASSERT(capacity <= std::numeric_limits<std::uint32_t>::max());
  live += capacity + allowance_per_buffer;
  return new (Recycler::allocate(sizeof(Block) + capacity)) Block{1, static_cast<std::uint32_t>(capacity)};
}

void Bytes::release(Block* block) noexcept {
  live -= block->capacity + allowance_per_buffer;
  Recycler::release(block, sizeof(Block) + block->capacity);
}

std::size_t Bytes::live_bytes() { return live; }

Bytes Bytes::copy_of(ByteSpan bytes) { return MutableBytes::copy_of(bytes).freeze(); }

Bytes Bytes::copy_of(std::string_view text) {
  return copy_of(ByteSpan(reinterpret_cast<const std::uint8_t*>(text.data()), text.size()));
}

MutableBytes MutableBytes::copy_of(ByteSpan bytes) {
  MutableBytes copy(bytes.size());
  std::copy(bytes.begin(), bytes.end(), copy.data());
  return copy;
}

}  // namespace ksim::sim
