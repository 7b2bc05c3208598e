// How a Log shrinks: truncation at its end, and retention at its start.

#include <algorithm>

#include "broker/log/log.hpp"

namespace ksim {

bool Log::truncate_to(Offset offset) {
  KSIM_ASSERT(offset.valid());
  const Offset old_end = end_.offset;
  if (offset >= old_end) {
    // An epoch that began here has no records, and the new leader may never have heard of it.
    note_epochs_truncated(epochs_.truncate_from_end(old_end));
    return false;
  }
  if (offset < first_segment_base()) {
    truncate_fully_and_start_at(offset);
    return true;
  }
  ++truncations_;
  segments_.remove(segments_.index_of(offset) + 1, segments_.count());
  sim::Bytes kept;
  if (!context_.has().record_batches) {
    const BatchCursor cursor = segments_.active().seek(offset);
    if (cursor.valid() && cursor.view().base_offset() < offset &&
        cursor.view().compression() == Compression::none) {
      kept = cut_batch(cursor.bytes(), cursor.view().base_offset(), offset);
    }
  }
  segments_.active().truncate_to(offset, now());
  if (!kept.empty()) segments_.active().append(std::move(kept), *config_);
  // As in Kafka, even if `offset` lay inside a batch and so more than that was cut.
  set_end(offset);
  start_offset_ = std::min(start_offset_, offset);
  high_watermark_ = high_watermark_.offset >= offset ? end_ : LogPosition{high_watermark_.offset, {}};
  note_epochs_truncated(epochs_.truncate_from_end(offset));
  emit(LogTruncated{id_, old_end, start_offset_, high_watermark(), offset, false});
  producers_.rebuild(segments_, start_offset_, offset, false);
  return true;
}

void Log::truncate_fully_and_start_at(Offset offset) {
  KSIM_ASSERT(offset.valid());
  const Offset old_end = end_.offset;
  ++truncations_;
  segments_.remove(0, segments_.count());
  segments_.add(offset, *config_);
  set_end(offset);
  start_offset_ = offset;
  high_watermark_ = end_;
  producers_.reset_to(offset);
  epochs_ = {};
  epochs_unsaved_ = true;
  emit(LogTruncated{id_, old_end, offset, offset, offset, true});
  save_epochs();
  producers_.rebuild(segments_, offset, offset, false);
}

bool Log::raise_start_offset(Offset offset, LogStartReason reason) {
  if (offset <= start_offset_ || offset > high_watermark()) return false;
  start_offset_ = offset;
  recovery_point_ = std::max(recovery_point_, offset);
  note_epochs_truncated(epochs_.truncate_from_start(offset));
  producers_.on_log_start_raised(offset);
  emit(LogStartMoved{id_, offset, reason});
  return true;
}

// `is_expired` gets a segment and the offset at which it ends.
template <class Predicate>
std::size_t Log::delete_oldest_segments_while(Predicate is_expired) {
  const auto segments = segments_.all();
  std::size_t count = 0;
  for (; count < segments.size(); ++count) {
    const bool active = count + 1 == segments.size();
    const Offset end = active ? end_.offset : segments[count + 1].base();
    const bool empty_and_active = active && end == segments[count].base();
    if (end > high_watermark() || empty_and_active || !is_expired(segments[count], end)) break;
  }
  if (count == 0) return 0;
  if (count == segments.size()) roll();
  raise_start_offset(segments_.all()[count].base(), LogStartReason::retention);
  segments_.remove(0, count);
  return count;
}

std::size_t Log::delete_old_segments() {
  const Offset active_base = segments_.active().base();
  std::size_t deleted = delete_oldest_segments_while([&](const Segment& segment, Offset end) {
    return segment.base() != active_base && end <= start_offset_;
  });

  if (config_->retention_bytes >= 0) {
    std::int64_t excess = size_in_bytes() - config_->retention_bytes;
    deleted += delete_oldest_segments_while(
        [&](const Segment& segment, Offset /*end*/) { return (excess -= segment.size()) >= 0; });
  }

  const Timestamp oldest_kept = now() - sim::to_millis(config_->retention);
  return deleted + delete_oldest_segments_while([&](const Segment& segment, Offset /*end*/) {
           return largest_timestamp(segment) < oldest_kept;
         });
}

}  // namespace ksim
