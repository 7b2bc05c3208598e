#include "sim/disk/file_content.hpp"

#include <algorithm>
#include <utility>

#include "sim/kernel/assert.hpp"

namespace ksim::sim {

void FileContent::append(Bytes bytes) {
  if (bytes.empty()) return;
  if (!tail_.empty()) seal_tail();
  extents_.push_back({sealed_size() + bytes.size(), std::move(bytes)});
}

void FileContent::append_copy(ByteSpan bytes) { tail_.insert(tail_.end(), bytes.begin(), bytes.end()); }

void FileContent::truncate(std::uint64_t size) {
  KSIM_ASSERT(size <= this->size());
  if (size >= sealed_size()) {
    tail_.resize(size - sealed_size());
    return;
  }
  tail_.clear();
  while (!extents_.empty() && extents_.back().begin() >= size) extents_.pop_back();
  if (sealed_size() > size) {
    Extent& last = extents_.back();
    last = {size, last.bytes.slice(0, size - last.begin())};
  }
}

void FileContent::overwrite(std::uint64_t position, Bytes bytes) {
  std::vector<Bytes> rest = extents_from(position + bytes.size());
  truncate(position);
  append(std::move(bytes));
  for (Bytes& extent : rest) append(std::move(extent));
}

Bytes FileContent::read(std::uint64_t position, std::size_t length) const {
  if (length == 0) return {};
  if (position < sealed_size()) {
    const Extent& extent = extents_[extent_at(position)];
    if (position + length <= extent.end) return extent.bytes.slice(position - extent.begin(), length);
  }
  MutableBytes copy(length);
  copy_to(position, copy.span());
  return copy.freeze();
}

Bytes FileContent::read_extent(std::uint64_t position) const {
  if (position >= sealed_size()) return Bytes::copy_of(run_at(position));
  const Extent& extent = extents_[extent_at(position)];
  return extent.bytes.slice(position - extent.begin(), extent.end - position);
}

void FileContent::copy_to(std::uint64_t position, std::span<std::uint8_t> target) const {
  while (!target.empty()) {
    const auto run = run_at(position);
    const std::size_t length = std::min(run.size(), target.size());
    std::copy_n(run.begin(), length, target.begin());
    target = target.subspan(length);
    position += length;
  }
}

std::vector<Bytes> FileContent::extents_from(std::uint64_t position) const {
  std::vector<Bytes> extents;
  while (position < size()) {
    extents.push_back(read_extent(position));
    position += extents.back().size();
  }
  return extents;
}

// Readers go through a file in order, or stay near its end, so the binary search is the last resort.
std::size_t FileContent::extent_at(std::uint64_t position) const {
  const auto holds = [&](std::size_t i) {
    return i < extents_.size() && position < extents_[i].end && position >= extents_[i].begin();
  };
  for (const std::size_t guess : {last_used_, last_used_ + 1, extents_.size() - 1, extents_.size() - 2}) {
    if (holds(guess)) return last_used_ = guess;
  }
  const auto found = std::partition_point(extents_.begin(), extents_.end(),
                                          [&](const Extent& extent) { return extent.end <= position; });
  return last_used_ = static_cast<std::size_t>(found - extents_.begin());
}

// The bytes from `position` to the end of the buffer that holds it.
ByteSpan FileContent::run_at(std::uint64_t position) const {
  KSIM_ASSERT(position < size());
  if (position >= sealed_size()) return std::span(tail_).subspan(position - sealed_size());
  const Extent& extent = extents_[extent_at(position)];
  return extent.bytes.span().subspan(position - extent.begin());
}

void FileContent::seal_tail() {
  extents_.push_back({size(), read(sealed_size(), tail_.size())});
  tail_.clear();
}

}  // namespace ksim::sim
