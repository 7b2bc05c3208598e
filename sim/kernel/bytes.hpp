#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <utility>

#include "sim/kernel/assert.hpp"
#include "sim/kernel/small_vector.hpp"

namespace ksim::sim {

using ByteSpan = std::span<const std::uint8_t>;

/// An immutable slice of a shared buffer. Copies are cheap and, like a Simulation, stay on one thread.
class Bytes {
 public:
  Bytes() = default;
  Bytes(const Bytes& other) noexcept : block_(other.block_), offset_(other.offset_), size_(other.size_) {
    if (block_ != nullptr) ++block_->references;
  }
  Bytes(Bytes&& other) noexcept
      : block_(std::exchange(other.block_, nullptr)),
        offset_(std::exchange(other.offset_, 0)),
        size_(std::exchange(other.size_, 0)) {}
  Bytes& operator=(Bytes other) noexcept {
    std::swap(block_, other.block_);
    offset_ = other.offset_;
    size_ = other.size_;
    return *this;
  }
  ~Bytes() {
    if (block_ != nullptr && --block_->references == 0) release(block_);
  }

  static Bytes copy_of(ByteSpan bytes);
  static Bytes copy_of(std::string_view text);

  const std::uint8_t* data() const { return block_ == nullptr ? nullptr : payload() + offset_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  ByteSpan span() const { return {data(), size_}; }
  std::string_view text() const { return {reinterpret_cast<const char*>(data()), size_}; }

  Bytes slice(std::size_t offset, std::size_t size) const {
    KSIM_ASSERT(offset <= size_ && size <= size_ - offset);
    Bytes part(*this);
    part.offset_ += static_cast<std::uint32_t>(offset);
    part.size_ = static_cast<std::uint32_t>(size);
    return part;
  }

  /// Compares contents.
  friend bool operator==(const Bytes& a, const Bytes& b) { return a.text() == b.text(); }

  /// Memory held by this thread's buffers, with an allowance for whatever refers to each. For memory
  /// limits only: nothing simulated may depend on it.
  static std::size_t live_bytes();

 private:
  friend class MutableBytes;

  struct Block {
    std::uint32_t references;
    std::uint32_t capacity;
  };

  static Block* allocate(std::size_t capacity);
  static void release(Block* block) noexcept;
  std::uint8_t* payload() const { return reinterpret_cast<std::uint8_t*>(block_ + 1); }

  Block* block_ = nullptr;
  std::uint32_t offset_ = 0;
  std::uint32_t size_ = 0;
};

/// A buffer with one owner, uninitialised at first, that becomes Bytes once filled.
class MutableBytes {
 public:
  MutableBytes() = default;
  explicit MutableBytes(std::size_t size) {
    bytes_.block_ = Bytes::allocate(size);
    bytes_.size_ = static_cast<std::uint32_t>(size);
  }
  MutableBytes(MutableBytes&&) = default;
  MutableBytes& operator=(MutableBytes&&) = default;

  static MutableBytes copy_of(ByteSpan bytes);

  std::uint8_t* data() const { return bytes_.block_ == nullptr ? nullptr : bytes_.payload(); }
  std::size_t size() const { return bytes_.size(); }
  std::span<std::uint8_t> span() const { return {data(), size()}; }

  /// Hands the buffer over, and leaves this object empty.
  Bytes freeze() { return std::move(bytes_); }

 private:
  Bytes bytes_;
};

using ByteChain = SmallVector<Bytes, 2>;

inline std::size_t total_size(const ByteChain& chain) {
  std::size_t size = 0;
  for (const Bytes& slice : chain) size += slice.size();
  return size;
}

}  // namespace ksim::sim
