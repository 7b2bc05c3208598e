#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "broker/log/log.hpp"
#include "broker/protocol/messages/common.hpp"
#include "sim/kernel/timer.hpp"

namespace ksim {

inline constexpr std::string_view metadata_topic_name = "__cluster_metadata";
inline constexpr PartitionId metadata_partition{Uuid{0, 1}, 0};

/// One node's copy of the metadata log, with the snapshots that let it forget the beginning. An I/O error in
/// a fiber started by spawn() ends the process.
class MetadataLog {
 public:
  /// `config` must outlive this.
  MetadataLog(sim::Process& process, sim::Disk& disk, const BrokerConfig& config);

  sim::Process& process() const { return context_.process(); }
  sim::Disk& disk() const { return context_.disk(); }
  void spawn(std::function<void()> body);

  /// Recovers from the disk's bytes. Nothing below may be used before. BLOCKS.
  void open();
  bool is_open() const { return log_ != nullptr; }
  /// BLOCKS.
  void close();

  Log& log() const { return *log_; }
  sim::Directory& directory() const { return *directory_; }

  /// Of the last record, be that in a snapshot; 0 if there is none.
  LeaderEpoch last_epoch() const;
  /// The newest epoch up to `epoch`, and where it ends.
  EpochEnd end_of_epoch(LeaderEpoch epoch) const;
  /// Whether the record before that offset is of that epoch, or has gone into a snapshot.
  bool holds_record(EpochEnd last) const;

  /// Whether the record before that offset is in every snapshot. Its epoch may no longer be known.
  bool precedes_snapshots(Offset end) const {
    return !snapshots_.empty() && end <= snapshots_.front().id.end_offset;
  }

  std::optional<SnapshotId> latest_snapshot() const;
  /// Whether only a snapshot can help a follower whose log ends there.
  bool is_forgotten(Offset end_offset, LeaderEpoch last_epoch) const;
  /// Null if there is no such snapshot.
  sim::FileRef snapshot_file(SnapshotId id) const;
  void save_snapshot_in_background(SnapshotId id, sim::Bytes content);
  /// Saves a snapshot from the leader, and starts the log again where that ends. BLOCKS.
  void install_snapshot(SnapshotId id, sim::Bytes content);

 private:
  struct Snapshot {
    SnapshotId id;
    std::int64_t size = 0;
    Timestamp written = 0;
  };

  void save_snapshot(SnapshotId id, sim::Bytes content);
  void remember(SnapshotId id);
  void restart_at_latest_snapshot();
  void delete_oldest_snapshot();
  bool oldest_snapshot_expired() const;
  void apply_retention();

  LogContext context_;
  const BrokerConfig& config_;
  std::shared_ptr<Log> log_;
  sim::DirectoryRef directory_;
  // Oldest first.
  std::vector<Snapshot> snapshots_;
  sim::Timer retention_timer_;
};

}  // namespace ksim
