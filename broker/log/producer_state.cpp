#include "broker/log/producer_state.hpp"

#include <algorithm>
#include <utility>

#include "broker/log/file_names.hpp"

namespace ksim {
namespace {

// A truncation most likely ends in one of these, so a rebuild leaves a snapshot at the base of each.
std::span<const Segment> newest_two(const Segments& segments) {
  return segments.all().last(std::min<std::size_t>(segments.count(), 2));
}

}  // namespace

void ProducerState::remove_expired() {
  table_.remove_last_seen_by(context_.process().wall_clock() -
                             sim::to_millis(context_.producer_id_expiration()));
}

void ProducerState::forget_deleted(Offset log_start) {
  if (!context_.has().producers_outlive_records) table_.remove_last_stored_below(log_start);
}

void ProducerState::on_log_start_raised(Offset log_start) {
  forget_deleted(log_start);
  end_ = std::max(end_, log_start);
  const auto offsets = snapshots();
  last_snapshot_ = offsets.empty() ? log_start : offsets.back();
}

void ProducerState::reset_to(Offset offset) {
  table_ = {};
  for (const Offset snapshot : snapshots()) remove_snapshot(snapshot);
  last_snapshot_ = Offset{0};
  end_ = offset;
}

sim::FileRef ProducerState::write_snapshot() {
  if (end_ <= last_snapshot_) return nullptr;
  sim::FileRef file = directory_.create_file(offset_file_name(end_, producer_snapshot_suffix));
  file->append(table_.encode());
  last_snapshot_ = end_;
  return file;
}

void ProducerState::take_snapshot() {
  if (const sim::FileRef file = write_snapshot()) file->sync();
}

void ProducerState::remove_stray_snapshots(const Segments& segments) {
  const auto offsets = snapshots();
  for (const Offset offset : offsets) {
    const bool at_base = segments.from(offset).front().base() == offset;
    const bool newest = offset == offsets.back() && offset > segments.all().back().base();
    if (!at_base && !newest) remove_snapshot(offset);
  }
}

void ProducerState::rebuild(const Segments& segments, Offset log_start, Offset end,
                            bool after_clean_shutdown) {
  const auto offsets = snapshots();
  if (after_clean_shutdown && offsets.empty()) {
    // A clean shutdown always saves its state, so Kafka takes this for a log from before idempotence.
    for (const Segment& segment : newest_two(segments)) {
      advance_to(segment.base());
      take_snapshot();
    }
  } else {
    const bool known_empty = table_.empty() && end_ >= end;
    for (const Offset offset : offsets) {
      if (offset <= log_start || offset > end) remove_snapshot(offset);
    }
    if (end == end_) {
      on_log_start_raised(log_start);
    } else {
      load_newest_snapshot(log_start);
    }
    if (end > end_ && !known_empty) replay(segments, log_start, end);
  }
  advance_to(end);
  take_snapshot();
}

void ProducerState::load_newest_snapshot(Offset log_start) {
  for (auto offsets = snapshots(); !offsets.empty(); offsets.pop_back()) {
    const sim::FileRef file =
        directory_.find_file(offset_file_name(offsets.back(), producer_snapshot_suffix));
    if (auto table = ProducerTable::decode(file->read_all())) {
      table_ = std::move(*table);
      remove_expired();
      forget_deleted(log_start);
      end_ = last_snapshot_ = offsets.back();
      return;
    }
    remove_snapshot(offsets.back());
  }
  table_ = {};
  end_ = last_snapshot_ = log_start;
}

void ProducerState::replay(const Segments& segments, Offset log_start, Offset end) {
  const Offset first = std::max(end_, log_start);
  for (const Segment& segment : segments.from(end_)) {
    if (segment.base() >= end) break;
    advance_to(std::max(segment.base(), first));
    if (segment.base() >= newest_two(segments).front().base()) take_snapshot();
    for (auto cursor = segment.seek(end_); cursor.valid() && cursor.view().last_offset() < end;
         cursor.next()) {
      table_.apply(cursor.view());
    }
  }
}

std::vector<Offset> ProducerState::snapshots() const {
  return offsets_of_files(directory_, producer_snapshot_suffix);
}

void ProducerState::remove_snapshot(Offset offset) {
  directory_.remove(offset_file_name(offset, producer_snapshot_suffix));
}

}  // namespace ksim
