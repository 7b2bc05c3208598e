#include "broker/log/segment.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "broker/log/file_names.hpp"
#include "broker/protocol/records/record_reader.hpp"
#include "sim/disk/disk.hpp"

namespace ksim {
namespace {

[[noreturn]] void fail_as_corrupt(Offset base) {
  throw sim::IoError("Corrupt record in " + offset_file_name(base, log_suffix));
}

}  // namespace

Segment::Segment(sim::Directory& directory, Offset base, Timestamp now, std::int64_t roll_jitter)
    : base_(base),
      log_(directory.open_or_create_file(offset_file_name(base, log_suffix))),
      offset_index_(directory.open_or_create_file(offset_file_name(base, index_suffix))),
      time_index_(directory.open_or_create_file(offset_file_name(base, time_index_suffix))),
      created_(now),
      roll_jitter_(roll_jitter) {
  load_timestamps();
}

BatchCursor Segment::seek(Offset offset) const {
  BatchCursor cursor(*log_, scan_start(offset));
  while (cursor.valid() && cursor.view().last_offset() < offset) cursor.next();
  return cursor;
}

std::int64_t Segment::scan_start(Offset offset) const {
  const std::size_t marks = has_stray_bytes_ ? 0 : std::min<std::size_t>(mark_count_, marks_.size());
  for (std::size_t age = 1; age <= marks; ++age) {
    const Mark& mark = marks_[(mark_count_ - age) % marks_.size()];
    if (mark.relative_base_offset <= offset - base_) return mark.position;
  }
  const auto entry = offset_index_.floor(offset - base_);
  return entry ? entry->value : 0;
}

std::optional<TimestampedOffset> Segment::find_timestamp(Timestamp timestamp, Offset from) const {
  const auto entry = time_index_.floor(timestamp);
  const Offset start = std::max(from, base_ + (entry ? entry->value : 0));
  for (BatchCursor cursor = seek(start); cursor.valid(); cursor.next()) {
    const BatchView batch = cursor.view();
    if (batch.max_timestamp() < timestamp) continue;
    RecordReader records(batch);
    for (const RecordView& record : records) {
      if (record.timestamp >= timestamp && record.offset >= from) {
        return TimestampedOffset{record.timestamp, record.offset, batch.leader_epoch()};
      }
    }
  }
  return std::nullopt;
}

Offset Segment::read_next_offset() {
  const auto entry = offset_index_.last();
  Offset next = base_;
  BatchCursor cursor(*log_, entry ? entry->value : 0);
  for (; cursor.valid(); cursor.next()) next = cursor.view().next_offset();
  if (cursor.corrupt() || next < base_) fail_as_corrupt(base_);
  has_stray_bytes_ = cursor.position() != size();
  return next;
}

bool Segment::should_roll(const TopicConfig& config, std::int64_t bytes, Offset last, Timestamp timestamp,
                          Timestamp now) const {
  const std::int64_t age =
      first_timestamp_ >= 0 ? wrapping_add(timestamp, -first_timestamp_) : now - created_;
  const std::int64_t used = size();
  // The time index keeps its last slot for the entry that a roll adds.
  return used + bytes > config.segment_bytes ||
         (used > 0 && age > sim::to_millis(config.segment) - roll_jitter_) ||
         offset_index_.count() >= config.segment_index_bytes / OffsetIndex::entry_size ||
         time_index_.count() >= config.segment_index_bytes / TimeIndex::entry_size - 1 || !can_hold(last);
}

// The batch is written last, so that a full disk never leaves one behind that nobody was told of.
void Segment::append(sim::Bytes batch, const TopicConfig& config) {
  index(BatchView(batch), size(), config);
  log_->append(std::move(batch));
}

void Segment::index(BatchView batch, std::int64_t position, const TopicConfig& config) {
  if (position == 0) first_timestamp_ = batch.max_timestamp();
  note_timestamp(batch);
  if (bytes_since_index_entry_ > config.index_interval_bytes) {
    offset_index_.append({relative(batch.last_offset()), static_cast<std::int32_t>(position)});
    index_max_timestamp();
    bytes_since_index_entry_ = 0;
  }
  bytes_since_index_entry_ += static_cast<std::int64_t>(batch.size());
  marks_[mark_count_++ % marks_.size()] = {relative(batch.base_offset()),
                                           static_cast<std::int32_t>(position)};
}

void Segment::note_timestamp(BatchView batch) {
  if (batch.max_timestamp() <= max_timestamp_) return;
  max_timestamp_ = batch.max_timestamp();
  offset_of_max_timestamp_ = batch.last_offset();
}

void Segment::index_max_timestamp() {
  const auto last = time_index_.last();
  if (max_timestamp_ > (last ? last->key : no_timestamp)) {
    time_index_.append({max_timestamp_, relative(offset_of_max_timestamp_)});
  }
}

void Segment::load_timestamps() {
  const BatchCursor first(*log_, 0);
  first_timestamp_ = first.valid() ? first.view().max_timestamp() : no_timestamp;
  const auto last = time_index_.last().value_or(TimeIndex::Entry{no_timestamp, 0});
  max_timestamp_ = last.key;
  offset_of_max_timestamp_ = base_ + last.value;
}

void Segment::truncate_to(Offset offset, Timestamp now) {
  const BatchCursor cut = seek(offset);
  if (cut.corrupt()) fail_as_corrupt(base_);
  offset_index_.keep_while([&](OffsetIndex::Entry entry) { return entry.key < offset - base_; });
  time_index_.keep_while([&](TimeIndex::Entry entry) { return entry.value < offset - base_; });
  if (cut.valid()) log_->truncate(static_cast<std::uint64_t>(cut.position()));
  if (size() == 0) created_ = now;
  bytes_since_index_entry_ = 0;
  mark_count_ = 0;
  load_timestamps();
  for (BatchCursor cursor = seek(offset_of_max_timestamp_); cursor.valid(); cursor.next()) {
    note_timestamp(cursor.view());
  }
}

std::optional<std::int64_t> Segment::recover(const TopicConfig& config, bool old_format,
                                             const std::function<void(BatchView)>& visit) {
  offset_index_.clear();
  time_index_.clear();
  first_timestamp_ = max_timestamp_ = no_timestamp;
  bytes_since_index_entry_ = 0;
  Offset next = base_;
  Offset last_indexed;
  BatchCursor cursor(*log_, 0);
  for (; cursor.valid(); cursor.next()) {
    const BatchView batch = cursor.view();
    // The checksum does not cover the base offset.
    const Offset stated = old_format ? batch.last_offset() : batch.base_offset();
    if (!batch.has_valid_crc() || stated < next || !can_hold(batch.last_offset())) break;
    if (bytes_since_index_entry_ > config.index_interval_bytes &&
        batch.base_offset() <= std::exchange(last_indexed, batch.base_offset())) {
      return std::nullopt;
    }
    index(batch, cursor.position(), config);
    visit(batch);
    next = batch.next_offset();
  }
  const std::int64_t discarded = size() - cursor.position();
  log_->truncate(static_cast<std::uint64_t>(cursor.position()));
  index_max_timestamp();
  bytes_since_index_entry_ = 0;
  return discarded;
}

bool Segment::can_hold(Offset offset) const {
  return offset >= base_ && offset - base_ <= std::numeric_limits<std::int32_t>::max();
}

}  // namespace ksim
