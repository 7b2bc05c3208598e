#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>

#include "broker/log/batch_cursor.hpp"
#include "broker/log/index_file.hpp"
#include "broker/log/log_types.hpp"
#include "broker/releases/settings.hpp"

namespace ksim {

// A .log file and its two indexes. Nothing here blocks.
class Segment {
 public:
  // Opens the files, and creates those that are missing. `roll_jitter` is in milliseconds.
  Segment(sim::Directory& directory, Offset base, Timestamp now, std::int64_t roll_jitter);

  Offset base() const { return base_; }
  std::int64_t size() const { return static_cast<std::int64_t>(log_->size()); }
  Timestamp max_timestamp() const { return max_timestamp_; }
  sim::Time modified() const { return log_->modified(); }
  std::array<sim::FileRef, 3> files() const { return {log_, offset_index_.file(), time_index_.file()}; }

  // At the first batch that ends at or after `offset`.
  BatchCursor seek(Offset offset) const;
  // The first record from `from` on whose timestamp is at least `timestamp`.
  std::optional<TimestampedOffset> find_timestamp(Timestamp timestamp, Offset from) const;
  // The offset after the last whole batch, trusting the index. Throws sim::IoError if the batches
  // cannot be told apart.
  Offset read_next_offset();

  bool should_roll(const TopicConfig& config, std::int64_t bytes, Offset last, Timestamp timestamp,
                   Timestamp now) const;
  void append(sim::Bytes batch, const TopicConfig& config);
  // Brings the time index up to date, which is due when no more appends are expected.
  void index_max_timestamp();
  // Removes the batch that holds `offset`, and all later ones.
  void truncate_to(Offset offset, Timestamp now);
  // Rebuilds the indexes, and cuts the file at the first bad batch. `visit` sees the good ones.
  // Returns the number of bytes cut. The old formats let batches overlap, and index their first offsets
  // here: it returns nothing if those do not rise.
  std::optional<std::int64_t> recover(const TopicConfig& config, bool old_format,
                                      const std::function<void(BatchView)>& visit);

 private:
  // Where a batch starts. The newest few spare reads near the tail a scan from the last index entry.
  struct Mark {
    std::int32_t relative_base_offset;
    std::int32_t position;
  };

  bool can_hold(Offset offset) const;
  std::int32_t relative(Offset offset) const { return static_cast<std::int32_t>(offset - base_); }
  std::int64_t scan_start(Offset offset) const;
  void index(BatchView batch, std::int64_t position, const TopicConfig& config);
  void note_timestamp(BatchView batch);
  void load_timestamps();

  Offset base_;
  sim::FileRef log_;
  OffsetIndex offset_index_;
  TimeIndex time_index_;
  std::int64_t bytes_since_index_entry_ = 0;
  Timestamp first_timestamp_ = no_timestamp;
  Timestamp max_timestamp_ = no_timestamp;
  Offset offset_of_max_timestamp_;
  Timestamp created_;
  std::int64_t roll_jitter_;
  // The file was loaded with stray bytes after its last batch. Kafka's reads run into them, so no
  // mark may lead past them.
  bool has_stray_bytes_ = false;
  std::uint32_t mark_count_ = 0;
  std::array<Mark, 16> marks_{};  // A ring.
};

}  // namespace ksim
