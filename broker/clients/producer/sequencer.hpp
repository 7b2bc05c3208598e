#pragma once

#include <span>
#include <vector>

#include "broker/clients/producer/queues.hpp"

namespace ksim {

/// The idempotent producer's rules: which sequence a batch gets, what may be sent while others are in doubt,
/// and when to start the sequences again: under a new epoch (KIP-360), or before that under a new id. It
/// neither waits nor sends.
class Sequencer {
 public:
  explicit Sequencer(const Switches& has) : bumps_epoch_(has.producer_epoch_bump) {}

  /// False at first, and again once it has given up its id.
  bool has_identity() const { return id_.valid(); }
  ProducerId id() const { return id_; }
  ProducerEpoch epoch() const { return epoch_; }
  void set_identity(ProducerId id, ProducerEpoch epoch);

  /// Acts on what failures have left open. Call it before sending. True if the epoch was bumped.
  bool reconcile() { return (!unresolved_.empty() || !to_restart_.empty()) && resolve_and_bump(); }

  /// Whether the first batch of a queue may go now.
  bool may_send(const ProducerBatch& batch) const;
  /// Gives a batch its sequence, unless it has one.
  void stamp(ProducerBatch& batch) const;

  static void acknowledged(ProducerBatch& batch, Offset base_offset);
  /// Whether a batch that is refused with this error may be sent again.
  bool prepare_retry(ProducerBatch& batch, ErrorCode error, Offset log_start);
  /// Its id has been given up, so that it can never be sent again.
  bool is_orphaned(const ProducerBatch& batch) const { return !bumps_epoch_ && !is_current(batch.stamp); }
  /// It failed for good: by an error that is final (`definite`), or by running out of retries.
  void refused(ProducerBatch& batch, ErrorCode error, bool definite);
  void expired(ProducerBatch& batch);
  static void replace(ProducerBatch& batch, std::span<ProducerBatch* const> parts);

 private:
  bool is_current(const ProducerStamp& stamp) const { return stamp.id == id_ && stamp.epoch == epoch_; }
  bool resolve_and_bump();
  void request_restart(PartitionQueue& queue);
  void restart(Sequences& sequences) const;
  void restart_requested();
  bool prepare_retry_in_same_epoch(ProducerBatch& batch, ErrorCode error, Offset log_start) const;
  static void close_gap(const ProducerBatch& refused);

  bool bumps_epoch_;
  ProducerId id_;
  ProducerEpoch epoch_;
  std::vector<PartitionQueue*> unresolved_;
  std::vector<PartitionQueue*> to_restart_;
};

}  // namespace ksim
