#include "broker/log/segments.hpp"

#include <algorithm>

#include "broker/log/file_names.hpp"

namespace ksim {

std::int64_t Segments::size_in_bytes() const {
  std::int64_t size = 0;
  for (const Segment& segment : segments_) size += segment.size();
  return size;
}

std::size_t Segments::index_of(Offset offset) const {
  if (!segments_.empty() && segments_.back().base() <= offset) return segments_.size() - 1;
  const auto next = std::ranges::upper_bound(segments_, offset, {}, &Segment::base);
  return next == segments_.begin() ? 0 : static_cast<std::size_t>(next - segments_.begin()) - 1;
}

Segment& Segments::add(Offset base, const TopicConfig& config) {
  KSIM_ASSERT(segments_.empty() || segments_.back().base() < base);
  const std::int64_t jitter_limit = sim::to_millis(std::min(config.segment_jitter, config.segment));
  const std::int64_t jitter = jitter_limit > 0 ? context_.random().between(0, jitter_limit - 1) : 0;
  return segments_.emplace_back(directory_, base, context_.process().wall_clock(), jitter);
}

std::int64_t Segments::remove(std::size_t first, std::size_t last) {
  std::int64_t bytes = 0;
  for (const Segment& segment : all().subspan(first, last - first)) {
    bytes += segment.size();
    for (const auto suffix : {log_suffix, index_suffix, time_index_suffix, producer_snapshot_suffix}) {
      directory_.remove(offset_file_name(segment.base(), suffix));
    }
  }
  segments_.erase(segments_.begin() + static_cast<std::ptrdiff_t>(first),
                  segments_.begin() + static_cast<std::ptrdiff_t>(last));
  return bytes;
}

}  // namespace ksim
