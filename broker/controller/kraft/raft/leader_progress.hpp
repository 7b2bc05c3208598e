#pragma once

#include <vector>

#include "broker/protocol/ids.hpp"
#include "broker/releases/settings.hpp"

namespace ksim {

/// What the leader of one epoch knows of the voters, and the rules that follow from it: the high watermark,
/// check-quorum, and who must be told of the epoch. It does no I/O and never waits.
class LeaderProgress {
 public:
  /// `config` must outlive this.
  LeaderProgress(BrokerId self, const BrokerList& voters, Offset epoch_start, const BrokerConfig& config,
                 sim::Time now);

  /// Invalid until a majority has the epoch's first record.
  Offset high_watermark() const { return high_watermark_; }
  bool is_only_voter() const { return voters_.size() == 1; }

  /// The node, which may be the leader itself, has the log up to `end`. True if that moves the high
  /// watermark.
  bool note_log_end(BrokerId node, Offset end);
  void note_fetch(BrokerId node, sim::Time now);
  /// When it must resign, unless a majority fetches before.
  sim::Time resign_at() const { return resign_at_; }
  /// The other voters, those with the longest logs first.
  BrokerList successors() const;

  /// Those that need a BeginQuorumEpoch now.
  BrokerList take_uninformed(sim::Time now);
  sim::Time next_heartbeat() const { return next_heartbeat_; }
  void note_informed(BrokerId voter);

 private:
  struct Progress {
    BrokerId id;
    Offset log_end;
    bool informed = false;
    // Since the last time that a majority had.
    bool has_fetched = false;
    sim::Time silent_from{};
  };

  Progress* find(BrokerId node);
  void restart_check(sim::Time now);

  BrokerId self_;
  Offset epoch_start_;
  const BrokerConfig& config_;
  // The longest log first.
  std::vector<Progress> voters_;
  Offset high_watermark_;
  sim::Time resign_at_ = sim::never;
  sim::Time next_heartbeat_ = sim::never;
};

}  // namespace ksim
