#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "broker/replication/leadership.hpp"
#include "broker/replication/replica_context.hpp"
#include "broker/replication/replication_quota.hpp"

namespace ksim {

/// A parked request, or a fetch session's interest, that waits on one partition.
class PartitionWatcher : public sim::ListNode {
 public:
  virtual ~PartitionWatcher() = default;

  /// The followers' progress is about to be read or reset: report any that was put off.
  virtual void catch_up() {}
  /// An offset, the ISR or the role may have changed.
  virtual void partition_changed() = 0;
};

struct FetchPosition {
  LeaderEpoch current_leader_epoch;
  Offset offset;
  LeaderEpoch last_fetched_epoch;
  /// The follower's own.
  Offset log_start;
  std::int32_t max_bytes = 0;
};

/// Who fetches; a consumer has no broker id.
struct Requester {
  BrokerId broker;
  BrokerEpoch broker_epoch;

  bool is_follower() const { return broker.valid(); }
};

/// The offsets are those from before the fetch was credited to the follower.
struct PartitionRead {
  ReadResult data;
  std::optional<EpochEnd> diverging;
  Offset high_watermark;
  Offset log_start;
};

/// This broker's replica of one partition: its log, its role and whoever waits on it.
class Partition : public std::enable_shared_from_this<Partition> {
 public:
  Partition(ReplicaContext& context, std::string topic, std::shared_ptr<Log> log);

  PartitionId id() const { return id_; }
  const std::string& topic() const { return topic_; }
  Log& log() const { return *log_; }
  /// False once the replica has been deleted from this broker.
  bool hosted() const { return hosted_; }
  bool is_leader() const { return leadership_.has_value(); }
  BrokerId leader() const { return leader_; }
  LeaderEpoch leader_epoch() const { return leader_epoch_; }

  /// Takes the role that the metadata gives this broker. Blocks.
  void apply(const PartitionState& state);
  void unhost();

  /// The quotas that this replica counts against; null where it is not throttled.
  void set_quotas(ReplicationQuota* as_leader, ReplicationQuota* as_follower) {
    leader_quota_ = as_leader;
    follower_quota_ = as_follower;
  }
  ReplicationQuota* leader_quota() const { return leader_quota_; }
  ReplicationQuota* follower_quota() const { return follower_quota_; }
  /// Whether the leader sends this fetcher nothing for now. It never holds back a member of the ISR.
  bool throttles(const Requester& fetcher) const {
    return leader_quota_ != nullptr && fetcher.is_follower() && is_leader() &&
           !contains(leadership_->isr(), fetcher.broker) && leader_quota_->exceeded(context_.process.now());
  }

  void watch(PartitionWatcher& watcher) { watchers_.push_back(watcher); }
  bool is_watched() const { return watchers_.linked(); }
  /// Completes parked requests. Whoever changes the log calls this once it has changed all that it will.
  void notify_watchers();

  /// Checks the epoch that a request expects, if it gives one, and the role.
  ErrorCode check(LeaderEpoch expected, bool leader_only) const {
    if (expected.valid() && expected != leader_epoch_) [[unlikely]] {
      return expected < leader_epoch_ ? ErrorCode::fenced_leader_epoch : ErrorCode::unknown_leader_epoch;
    }
    return hosted_ && (is_leader() || !leader_only) ? ErrorCode::none : ErrorCode::not_leader_or_follower;
  }

  /// Blocks.
  AppendResult append_as_leader(const sim::ByteChain& records, bool needs_whole_isr);
  /// The verdict on an acks=all write that ends at `offset`; empty while it must wait.
  std::optional<ErrorCode> acknowledgement(Offset offset) const;

  void read(const Requester& fetcher, const FetchPosition& position, std::int64_t max_bytes,
            bool min_one_batch, PartitionRead& result);
  /// Takes a successful read as news of the follower's progress. True if the watchers need notifying.
  bool credit_follower(const Requester& fetcher, const FetchPosition& position, PartitionRead& read);
  /// Whether another fetch at this offset would change nothing but the follower's clock.
  bool follower_is_at_rest(BrokerId follower, Offset offset);
  /// For releases in which a moved HW completes a follower's long poll. Only on a leader.
  bool owes_high_watermark(BrokerId follower);
  void note_high_watermark_sent(BrokerId follower, Offset high_watermark);
  /// The follower went on fetching at rest, until `time`.
  void credit_fetches_at_rest(BrokerId follower, sim::Time time);

  /// Only on a leader.
  Offset low_watermark() const { return leadership_->low_watermark(log_->start_offset()); }
  /// A new leader's HW can be below what its predecessor already showed to clients.
  bool high_watermark_may_be_stale() const { return leadership_->epoch_start() > log_->high_watermark(); }

  void shrink_isr_if_lagging();
  void on_isr_result(const IsrProposal& proposal, const IsrResult& result);

 private:
  bool advance_high_watermark();
  void catch_up_watchers();
  void submit_proposal();
  void await_isr_write();
  void end_isr_write();
  void announce_state(BrokerSpan isr);

  ReplicaContext& context_;
  std::shared_ptr<Log> log_;
  PartitionId id_;
  bool hosted_ = true;
  BrokerId leader_;
  LeaderEpoch leader_epoch_;
  PartitionEpoch partition_epoch_;
  sim::ListNode watchers_;
  ReplicationQuota* leader_quota_ = nullptr;
  ReplicationQuota* follower_quota_ = nullptr;
  std::optional<Leadership> leadership_;
  BrokerList replicas_;
  sim::Time following_since_;
  /// Made when an append first has to wait for an ISR write to ZooKeeper.
  std::unique_ptr<sim::Signal> isr_written_;
  std::string topic_;
};

}  // namespace ksim
