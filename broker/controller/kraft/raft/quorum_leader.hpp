#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "broker/controller/kraft/metadata_log.hpp"
#include "broker/controller/kraft/raft/leader_progress.hpp"
#include "broker/controller/kraft/raft/quorum_state.hpp"
#include "broker/metadata/records.hpp"
#include "broker/protocol/records/batch_builder.hpp"

namespace ksim {

/// Writes the metadata log for one epoch, and commits what a majority has.
class QuorumLeader {
 public:
  struct Hooks {
    /// Something will be due at that time.
    std::function<void(sim::Time)> wake_at;
    std::function<void()> on_append;
    std::function<void()> on_commit;
  };

  /// The epoch's first record, which names the leader, is due at once. `hooks` must outlive this.
  QuorumLeader(MetadataLog& log, const BrokerConfig& config, const QuorumState& state, const Hooks& hooks);

  LeaderEpoch epoch() const { return epoch_; }
  LeaderProgress& progress() { return progress_; }
  /// Invalid until the epoch's first record has committed.
  Offset committed_end() const { return progress_.high_watermark(); }
  Offset next_offset() const { return next_offset_; }

  /// The records go in one batch, with whatever else comes within the linger time.
  void append(std::span<const MetadataRecord> records);
  sim::Time write_at() const { return write_at_; }
  /// For writing, resigning or a heartbeat.
  sim::Time next_deadline() const {
    return std::min({write_at_, progress_.resign_at(), progress_.next_heartbeat()});
  }
  /// Writes what append() has collected, and syncs it. BLOCKS.
  void write();

  /// The node has the log up to `end`.
  void note_log_end(BrokerId node, Offset end);

 private:
  void seal();

  MetadataLog& log_;
  const BrokerConfig& config_;
  const Hooks& hooks_;
  BrokerId self_;
  LeaderEpoch epoch_;
  LeaderProgress progress_;
  Offset next_offset_;
  sim::Time write_at_;
  BatchBuilder builder_;
  std::string value_;
  std::vector<sim::Bytes> sealed_;
  std::vector<sim::Bytes> writing_;
};

}  // namespace ksim
