// How a Log finds records, by offset and by timestamp.

#include <algorithm>

#include "broker/log/log.hpp"
#include "broker/protocol/messages/list_offsets.hpp"

namespace ksim {
namespace {

// The byte of `segment` at which a read must stop.
std::int64_t readable_end(const Segment& segment, const LogPosition& limit) {
  if (segment.base() < limit.segment_base) return segment.size();
  return segment.base() == limit.segment_base ? limit.byte : 0;
}

void collect_batches(BatchCursor& cursor, std::int64_t end, ReadResult& result) {
  while (cursor.valid() && cursor.end_position() <= end) {
    result.records.push_back(cursor.bytes());
    result.bytes = cursor.end_position() - result.position.byte;
    if (cursor.end_position() == end) break;
    cursor.next();
  }
}

}  // namespace

ReadResult Log::read(Offset offset, std::int64_t max_bytes, ReadLimit limit, bool min_one_batch) const {
  ReadResult result;
  const LogPosition& bound = limit == ReadLimit::log_end ? end_ : high_watermark_position();
  if (offset < start_offset_ || offset > end_.offset) {
    result.error = ErrorCode::offset_out_of_range;
    return result;
  }
  if (offset >= bound.offset) {
    result.position = offset == bound.offset ? bound : position_of(offset);
    return result;
  }
  result.position = end_;
  for (const Segment& segment : segments_.from(offset)) {
    BatchCursor cursor = segment.seek(offset);
    if (cursor.corrupt()) {
      result.error = ErrorCode::corrupt_message;
      break;
    }
    if (!cursor.valid()) continue;
    // Bounded by the log end, since damage can leave a batch with any base offset.
    result.position = {std::min(cursor.view().base_offset(), end_.offset), segment.base(), cursor.position()};
    const std::int64_t wanted_end = cursor.position() + std::min(max_bytes, segment.size());
    const std::int64_t end = min_one_batch ? std::max(wanted_end, cursor.end_position()) : wanted_end;
    collect_batches(cursor, std::min(end, readable_end(segment, bound)), result);
    break;
  }
  return result;
}

LogPosition Log::position_of(Offset offset) const {
  if (offset == end_.offset) return end_;
  if (offset > end_.offset || offset < first_segment_base()) return {offset, {}};
  for (const Segment& segment : segments_.from(offset)) {
    const BatchCursor cursor = segment.seek(offset);
    if (cursor.valid() || cursor.corrupt()) return {offset, segment.base(), cursor.position()};
  }
  return {offset, end_.segment_base, end_.byte};
}

std::optional<TimestampedOffset> Log::offset_for_timestamp(Timestamp timestamp) const {
  constexpr Timestamp earliest_local_timestamp = -4;
  const auto segments = segments_.all();
  switch (timestamp) {
    case ListOffsetsRequest::latest_timestamp:
      return TimestampedOffset{no_timestamp, end_.offset, latest_epoch()};
    case ListOffsetsRequest::earliest_timestamp:
    case earliest_local_timestamp:
      return TimestampedOffset{no_timestamp, start_offset_, epochs_.earliest_epoch_at(start_offset_)};
    case ListOffsetsRequest::max_timestamp: {
      const Segment& latest = *std::ranges::max_element(segments, {}, &Segment::max_timestamp);
      return latest.find_timestamp(latest.max_timestamp(), latest.base());
    }
    default: break;
  }
  if (timestamp < 0) return std::nullopt;  // The others ask about tiered storage.
  const auto segment = std::ranges::find_if(
      segments, [&](const Segment& each) { return largest_timestamp(each) >= timestamp; });
  return segment == segments.end() ? std::nullopt : segment->find_timestamp(timestamp, start_offset_);
}

// Without record timestamps, the file's modification time stands in.
Timestamp Log::largest_timestamp(const Segment& segment) const {
  if (segment.max_timestamp() >= 0) return segment.max_timestamp();
  return now() - sim::to_millis(context_.process().now() - segment.modified());
}

}  // namespace ksim
