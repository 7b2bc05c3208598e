#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

namespace ksim {

/// An immutable list of 32-bit values in 16 bytes, with up to three of them inline. Every broker holds
/// several for every partition of the cluster, where a small vector would take 40 bytes each.
template <class T>
class CompactList {
  static_assert(sizeof(T) == 4);

 public:
  using value_type = T;

  CompactList() = default;
  explicit CompactList(std::span<const T> items) : size_(static_cast<std::uint32_t>(items.size())) {
    T* storage = inline_.data();
    if (spilled()) {
      storage = new T[size_];
      std::memcpy(static_cast<void*>(inline_.data()), static_cast<const void*>(&storage), sizeof(T*));
    }
    std::ranges::copy(items, storage);
  }
  CompactList(const CompactList& other) : CompactList(other.span()) {}
  CompactList(CompactList&& other) noexcept : size_(std::exchange(other.size_, 0)), inline_(other.inline_) {}
  CompactList& operator=(CompactList other) noexcept {
    std::swap(size_, other.size_);
    std::swap(inline_, other.inline_);
    return *this;
  }
  ~CompactList() {
    if (spilled()) delete[] data();
  }

  const T* data() const {
    const T* storage = inline_.data();
    if (spilled()) std::memcpy(static_cast<void*>(&storage), inline_.data(), sizeof(T*));
    return storage;
  }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const T* begin() const { return data(); }
  const T* end() const { return data() + size_; }
  const T& operator[](std::size_t index) const { return data()[index]; }
  std::span<const T> span() const { return {data(), size_}; }

  friend bool operator==(const CompactList& a, const CompactList& b) { return std::ranges::equal(a, b); }

 private:
  bool spilled() const { return size_ > inline_.size(); }

  std::uint32_t size_ = 0;
  // Holds a pointer once the list has spilled.
  std::array<T, 3> inline_{};
};

}  // namespace ksim
