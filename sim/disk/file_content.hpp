#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/kernel/bytes.hpp"

namespace ksim::sim {

// A sequence of bytes kept as extents. Extents share their buffers with whoever supplied them, so
// replicas of one record cost its bytes once; a change replaces an extent and never edits it.
// Every range passed in must lie inside the content.
class FileContent {
 public:
  std::uint64_t size() const { return sealed_size() + tail_.size(); }

  void append(Bytes bytes);
  // For writes too small to deserve an extent each.
  void append_copy(ByteSpan bytes);
  void truncate(std::uint64_t size);
  void overwrite(std::uint64_t position, Bytes bytes);

  // Shares the buffer when the range lies inside one extent, and copies otherwise.
  Bytes read(std::uint64_t position, std::size_t length) const;
  // As much from `position` on as one extent holds.
  Bytes read_extent(std::uint64_t position) const;
  void copy_to(std::uint64_t position, std::span<std::uint8_t> target) const;
  // Everything from `position` on, sharing the buffers.
  std::vector<Bytes> extents_from(std::uint64_t position) const;

 private:
  struct Extent {
    std::uint64_t end;
    Bytes bytes;
    std::uint64_t begin() const { return end - bytes.size(); }
  };

  std::uint64_t sealed_size() const { return extents_.empty() ? 0 : extents_.back().end; }
  std::size_t extent_at(std::uint64_t position) const;
  ByteSpan run_at(std::uint64_t position) const;
  void seal_tail();

  std::vector<Extent> extents_;
  std::vector<std::uint8_t> tail_;  // Follows the last extent.
  mutable std::size_t last_used_ = 0;
};

}  // namespace ksim::sim
