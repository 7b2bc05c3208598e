#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "broker/controller/kraft/metadata_log.hpp"
#include "broker/metadata/records.hpp"
#include "broker/protocol/records/batch_builder.hpp"
#include "sim/kernel/signal.hpp"

namespace ksim {

/// The writing side of a quorum of one: it wins each election unopposed, and a record is committed once it
/// is on this node's disk.
class QuorumLeader {
 public:
  QuorumLeader(MetadataLog& log, const BrokerConfig& config, BrokerId id);

  /// Starts a new epoch, which commits everything in the recovered log. BLOCKS.
  void win_election();
  /// Commits whatever append() collects, and calls `on_commit` each time. Never returns.
  void run(const std::function<void()>& on_commit);

  LeaderIdAndEpoch leadership() const { return leadership_; }
  Offset next_offset() const { return next_offset_; }
  Offset committed_end() const { return committed_end_; }
  /// True while it waits for its disk. Kafka's one Raft thread answers no fetch meanwhile.
  bool busy() const { return busy_; }

  /// The records go in one batch, with whatever else comes within the linger time.
  void append(std::span<const MetadataRecord> records);

 private:
  void seal();
  void commit(const std::vector<sim::Bytes>& batches);

  MetadataLog& log_;
  const BrokerConfig& config_;
  LeaderIdAndEpoch leadership_;
  Offset next_offset_;
  Offset committed_end_;
  BatchBuilder builder_;
  std::string value_;
  std::vector<sim::Bytes> sealed_;
  sim::Timer linger_;
  sim::Signal wake_;
  bool due_ = false;
  bool busy_ = false;
};

}  // namespace ksim
