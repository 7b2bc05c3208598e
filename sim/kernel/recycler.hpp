#pragma once

#include <array>
#include <cstddef>
#include <new>
#include <utility>

namespace ksim::sim {

/// Keeps small freed blocks for reuse by the same thread. Nearly every message and batch is one
/// allocation, and retention frees them by the thousand, which is more than malloc's own cache holds.
class Recycler {
 public:
  static void* allocate(std::size_t size) {
    if (!is_kept(size)) return ::operator new(size);
    Free*& first = free_[size_class(size)];
    if (first == nullptr) return allocate_fresh(size);
    Free* block = first;
    first = block->next;
    return block;
  }

  static void release(void* block, std::size_t size) noexcept {
    if (!is_kept(size)) return ::operator delete(block);
    Free*& first = free_[size_class(size)];
    first = new (block) Free{first};
  }

  /// Gives what is kept back to the system's allocator.
  static void drain() noexcept;

 private:
  struct Free {
    Free* next;
  };

  static constexpr std::size_t granule = 16;
  static constexpr std::size_t largest = 1024;

  static constexpr bool is_kept([[maybe_unused]] std::size_t size) {
#ifdef KSIM_SANITIZE
    return false;  // Reuse would hide a use after free.
#else
    return size <= largest;
#endif
  }
  // malloc's own sizes are 8 more than a multiple of 16.
  static constexpr std::size_t size_class(std::size_t size) { return (size + 7) / granule; }
  static void* allocate_fresh(std::size_t size) { return ::operator new(size_class(size) * granule + 8); }

  static constinit inline thread_local std::array<Free*, largest / granule + 1> free_{};
};

inline void Recycler::drain() noexcept {
  for (Free*& first : free_) {
    while (first != nullptr) ::operator delete(std::exchange(first, first->next));
  }
}

}  // namespace ksim::sim
