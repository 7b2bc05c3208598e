#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "broker/events/log_events.hpp"
#include "broker/log/epoch_cache.hpp"
#include "broker/log/log_context.hpp"
#include "broker/log/log_types.hpp"
#include "broker/log/producer_state.hpp"
#include "broker/log/segments.hpp"
#include "broker/releases/settings.hpp"
#include "sim/kernel/signal.hpp"

namespace ksim {

// One replica's log: Kafka's UnifiedLog.
//
// Calls marked BLOCKS may wait for fsync and may throw sim::IoError; make them in a fiber that holds
// mutex(). No other call blocks, and each may be made while another fiber waits inside one that does.
class Log : public std::enable_shared_from_this<Log> {
  struct Passkey {
    explicit Passkey() = default;
  };

 public:
  // Recovers the directory "<topic>-<index>" from its bytes, or creates it. BLOCKS unless it is new.
  static std::shared_ptr<Log> open(LogContext& context, std::string_view topic, PartitionId id,
                                   std::shared_ptr<const TopicConfig> config,
                                   const RecoveryHints& hints = {});

  Log(Passkey, LogContext& context, sim::DirectoryRef directory, PartitionId id,
      std::shared_ptr<const TopicConfig> config);

  PartitionId id() const { return id_; }
  const TopicConfig& config() const { return *config_; }
  void set_config(std::shared_ptr<const TopicConfig> config) { config_ = std::move(config); }
  sim::Mutex& mutex() { return mutex_; }

  Offset start_offset() const { return start_offset_; }
  Offset end_offset() const { return end_.offset; }
  Offset high_watermark() const { return high_watermark_.offset; }
  // Everything below it is known to be flushed.
  Offset recovery_point() const { return recovery_point_; }
  const LogPosition& end_position() const { return end_; }
  const LogPosition& high_watermark_position() const;
  std::int64_t size_in_bytes() const { return segments_.size_in_bytes(); }
  std::size_t segment_count() const { return segments_.count(); }
  Offset first_segment_base() const { return segments_.all().front().base(); }

  // Validates one batch, and appends a copy stamped with its offsets and `epoch`. BLOCKS.
  AppendResult append_as_leader(const sim::ByteChain& records, LeaderEpoch epoch,
                                AppendOrigin origin = AppendOrigin::client);
  // Appends the leader's batches as they are, up to the first one that is newer than `epoch`. Errors:
  // corrupt_message for a bad CRC; offset_out_of_range, with the batches' offsets, if they begin below
  // the end of the log (but see take_overlap()); record_list_too_large; unknown_server_error if the offsets
  // do not rise. BLOCKS.
  AppendResult append_as_follower(const sim::ByteChain& records, LeaderEpoch epoch);

  // `min_one_batch` lets the first batch exceed `max_bytes`.
  ReadResult read(Offset offset, std::int64_t max_bytes, ReadLimit limit, bool min_one_batch) const;
  // Offset-only if `offset` is outside the log.
  LogPosition position_of(Offset offset) const;
  // Also takes ListOffsets' special timestamps. "Latest" is the log end: the caller applies the HW.
  std::optional<TimestampedOffset> offset_for_timestamp(Timestamp timestamp) const;

  // For a leader. True if the HW moved forward, be it only to the start of a newer segment.
  bool maybe_increment_high_watermark(const LogPosition& candidate);
  // For a follower: clamps to [log start, log end], and may lower it. True if it changed.
  bool update_high_watermark(Offset offset);

  // -1 if the epoch cache is empty.
  LeaderEpoch latest_epoch() const { return epochs_.latest_epoch(); }
  std::optional<EpochEnd> end_offset_for_epoch(LeaderEpoch epoch) const {
    if (!context_.has().epoch_entry_on_election && epoch < epochs_.earliest_epoch()) return std::nullopt;
    return epochs_.end_of(epoch, end_.offset);
  }
  // BLOCKS.
  void assign_epoch(LeaderEpoch epoch, Offset start_offset);

  // Brokers truncate through LogManager, which then writes a checkpoint. True if records were cut. BLOCKS.
  bool truncate_to(Offset offset);
  // BLOCKS.
  void truncate_fully_and_start_at(Offset offset);
  // True if the start moved; an offset above the HW is refused.
  bool raise_start_offset(Offset offset, LogStartReason reason);
  // Retention by log start, size and time. Returns the number of segments deleted. BLOCKS.
  std::size_t delete_old_segments();

  // Starts a new segment, and flushes the older ones in the background. BLOCKS.
  void roll();
  // BLOCKS, but needs no mutex.
  void flush();
  // Flushes if flush.ms has passed since the last flush. BLOCKS, but needs no mutex.
  void flush_if_due();
  void remove_expired_producers();
  // For a clean shutdown: completes the indexes, flushes, and saves the producer state. BLOCKS.
  void close();

 private:
  friend class LogManager;

  template <class Event>
  void emit(const Event& event) {
    if (!deleted_) context_.process().emit(event);
  }
  Timestamp now() const { return context_.process().wall_clock(); }

  void load(const RecoveryHints& hints, bool created);
  void save_topic_id();
  void save_epochs();
  void run_in_background_locked(void (Log::*job)());
  void note_epochs_truncated(bool changed);

  sim::Bytes cut_batch(const sim::Bytes& whole, Offset from, Offset to);
  void take_overlap(sim::Bytes& batch);
  bool make_room(const AppendResult& append, Timestamp max_timestamp);
  void write_batch(sim::Bytes bytes, bool as_leader);
  void flush_if_enough_records();
  void roll_at(Offset base);
  void flush_segments(Offset end, bool including_segment_at_end);

  Timestamp largest_timestamp(const Segment& segment) const;
  void set_end(Offset offset);
  bool set_high_watermark(const LogPosition& position);
  template <class Predicate>
  std::size_t delete_oldest_segments_while(Predicate is_expired);

  LogContext& context_;
  PartitionId id_;
  std::shared_ptr<const TopicConfig> config_;
  // start_offset_ <= high_watermark_.offset <= end_.offset, and recovery_point_ <= end_.offset.
  LogPosition end_;
  mutable LogPosition high_watermark_;  // Its place in a segment is looked up on first use.
  Offset start_offset_;
  Offset recovery_point_;
  sim::Mutex mutex_;
  sim::DirectoryRef directory_;
  Segments segments_;
  EpochCache epochs_;
  ProducerState producers_;
  Timestamp last_flush_;
  std::uint32_t truncations_ = 0;
  bool topic_id_unsaved_ = false;
  bool epochs_unsaved_ = false;
  bool deleted_ = false;
};

}  // namespace ksim
