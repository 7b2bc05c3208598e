#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "broker/log/log_context.hpp"
#include "broker/log/segment.hpp"

namespace ksim {

// A log's segments, oldest first. Nothing here blocks, and every change voids references and spans.
class Segments {
 public:
  Segments(LogContext& context, sim::Directory& directory) : context_(context), directory_(directory) {}

  std::size_t count() const { return segments_.size(); }
  std::int64_t size_in_bytes() const;
  std::span<Segment> all() { return segments_; }
  std::span<const Segment> all() const { return segments_; }
  Segment& active() { return segments_.back(); }

  // Of the last segment that starts at or before `offset`, or 0 if there is none.
  std::size_t index_of(Offset offset) const;
  // From that segment on.
  std::span<const Segment> from(Offset offset) const { return all().subspan(index_of(offset)); }

  // Opens or creates the newest segment.
  Segment& add(Offset base, const TopicConfig& config);
  // Deletes segments [first, last) with their producer snapshots. Returns the bytes that they held.
  std::int64_t remove(std::size_t first, std::size_t last);

 private:
  LogContext& context_;
  sim::Directory& directory_;
  std::vector<Segment> segments_;
};

}  // namespace ksim
