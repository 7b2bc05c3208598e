#pragma once

#include <cstdint>
#include <optional>

#include "broker/log/log_types.hpp"
#include "broker/metadata/image.hpp"
#include "broker/protocol/ids.hpp"
#include "broker/releases/settings.hpp"
#include "sim/kernel/time.hpp"

namespace ksim {

/// What a leader knows of one follower. It knows only what the follower's fetches have said.
struct FollowerProgress {
  static constexpr sim::Time long_ago{-sim::forever};

  BrokerId id;
  /// The offset of its latest fetch; unknown (-1) until it has fetched from this leader.
  LogPosition log_end;
  Offset log_start;
  Offset leader_end_at_last_fetch;
  sim::Time last_fetch = long_ago;
  sim::Time last_caught_up = long_ago;
  std::optional<BrokerEpoch> broker_epoch;

  /// Kept only by releases in which a moved HW completes a long poll.
  Offset high_watermark_sent;

  void record_fetch(Offset fetch_offset, Offset leader_end, sim::Time now, const Switches& has);
};

/// A partition leader's rules for the high watermark and the ISR. It decides and never acts: offsets,
/// time and metadata come in, and verdicts go out.
class Leadership {
 public:
  /// At most one change is in flight.
  enum class Pending : std::uint8_t { nothing, expansion, shrink };

  Leadership(BrokerId self, const MetadataImage& metadata, const BrokerConfig& config)
      : self_(self), metadata_(metadata), config_(config) {}

  /// From metadata. Forgets any change in flight.
  void assign(BrokerSpan replicas, BrokerSpan isr);
  /// `following_since` is when this replica was created or last led, where old releases' lag clocks stand.
  void begin_epoch(Offset leader_end, sim::Time now, sim::Time following_since = {});
  /// From the reply to a proposal.
  void commit(BrokerSpan isr);

  const BrokerList& isr() const { return isr_; }
  Offset epoch_start() const { return epoch_start_; }
  /// Null if the broker is not an assigned follower.
  FollowerProgress* follower(BrokerId id);

  /// How many replicas the HW and acks=all must wait for: a newcomer counts as soon as it is proposed,
  /// and a leaver until its removal is committed.
  std::size_t maximal_isr_size() const { return isr_.size() + (joining_.valid() ? 1 : 0); }
  std::size_t effective_min_isr(std::int32_t configured) const;

  /// Before AlterPartition, a leader held the partition's lock until ZooKeeper had answered.
  bool locked_by_isr_write() const { return pending_ != Pending::nothing && !config_.has.alter_partition; }

  /// Null while the HW must stand still. The caller applies only increases.
  const LogPosition* high_watermark_candidate(const LogPosition& leader_end, std::int32_t min_isr,
                                              sim::Time now) const;
  /// The smallest log start among the leader and the live followers, in the ISR or not.
  Offset low_watermark(Offset leader_start) const;

  /// Whether the metadata knows a newer incarnation of the broker that sent a fetch.
  bool is_stale(BrokerId broker, BrokerEpoch fetch_epoch) const;
  bool may_join(const FollowerProgress& follower, Offset high_watermark) const;
  /// False if no ISR member can be out of sync, whatever the time.
  bool may_shrink(Offset leader_end) const;
  BrokerList out_of_sync(Offset leader_end, sim::Time now) const;

  void propose_expansion(BrokerId follower);
  void propose_shrink(const BrokerList& leavers);
  void withdraw_proposal();
  Pending pending() const { return pending_; }
  const BrokerList& proposed_isr() const { return proposed_isr_; }

 private:
  /// Under ZooKeeper, at the end of a reassignment, or for good if an ISR write has raced with one.
  BrokerList unassigned_members() const;
  bool is_caught_up(const FollowerProgress& follower, Offset leader_end, sim::Time now) const;
  bool is_about_to_join(const FollowerProgress& follower, Offset leader_end, sim::Time now) const;
  const BrokerImage* live_broker(BrokerId id) const;
  bool is_eligible(const FollowerProgress& follower) const;

  BrokerId self_;
  BrokerId joining_;
  Pending pending_ = Pending::nothing;
  const MetadataImage& metadata_;
  const BrokerConfig& config_;
  Offset epoch_start_;
  BrokerList isr_;
  sim::SmallVector<FollowerProgress, 2> followers_;
  BrokerList proposed_isr_;
};

}  // namespace ksim
