#include "broker/log/batch_cursor.hpp"

#include <algorithm>
#include <utility>

namespace ksim {

void BatchCursor::load() {
  batch_ = {};
  corrupt_ = position_ < 0;
  if (corrupt_ || std::cmp_greater_equal(position_, content_->size())) return;
  sim::Bytes bytes = content_->read_extent(static_cast<std::uint64_t>(position_));
  BatchError error = BatchView::check_frame(bytes.text());
  if (error == BatchError::truncated) {
    bytes = read_across_extents();
    error = BatchView::check_frame(bytes.text());
  }
  if (error == BatchError::none) {
    const std::size_t size = BatchView(bytes).size();
    batch_ = size == bytes.size() ? std::move(bytes) : bytes.slice(0, size);
  } else {
    corrupt_ = error != BatchError::truncated;
  }
}

// A batch is written as one extent, so only damage leads here.
sim::Bytes BatchCursor::read_across_extents() const {
  const auto position = static_cast<std::uint64_t>(position_);
  const std::uint64_t available = content_->size() - position;
  sim::Bytes header = content_->read(position, std::min<std::uint64_t>(available, batch_header_size));
  if (header.size() < batch_header_size) return header;
  const std::uint64_t size =
      batch_prefix_size + load_big_endian<std::uint32_t>(header.data() + batch_layout::length);
  return size > batch_header_size && size <= available ? content_->read(position, size) : header;
}

}  // namespace ksim
