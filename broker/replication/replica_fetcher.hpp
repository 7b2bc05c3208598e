#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "broker/events/replication_events.hpp"
#include "broker/replication/partition.hpp"
#include "broker/replication/truncation.hpp"
#include "broker/rpc/channel.hpp"
#include "broker/rpc/fetch_session_client.hpp"

namespace ksim {

/// One of Kafka's replica fetcher threads: it copies some partitions from one leader, over one connection.
class ReplicaFetcher {
 public:
  ReplicaFetcher(ReplicaContext& context, BrokerId leader, sim::HostId leader_host);

  /// Follows the partition in its current leader epoch. Blocks if it must truncate to the HW first.
  void add(const std::shared_ptr<Partition>& partition);
  /// Goes on as before in the partition's new epoch, as old releases do if the leader is the same.
  void carry_on(const PartitionId& id);
  void remove(const PartitionId& id);
  /// The partition's own log start has moved, which the leader must hear.
  void refresh(const PartitionId& id);
  /// The partition's quota has changed.
  void refresh_throttle(const PartitionId& id);
  /// Drops the connection and the session if no partition is left.
  void retire_if_idle();

 private:
  struct Following {
    std::shared_ptr<Partition> partition;
    LeaderEpoch leader_epoch;
    Offset fetch_offset;
    LeaderEpoch last_fetched_epoch;
    // Cleared on removal, which can happen whenever the fetcher blocks.
    bool current = true;
    bool delayed = false;
    /// It does not fetch until it knows where to truncate to; `fetch_offset` is where, failing an answer.
    bool truncating = false;
    bool reconciled = false;
    /// Whether it had all below the leader's HW when it last got records; empty before the first response.
    std::optional<bool> in_sync;
    /// Left out of fetches, as the quota is spent.
    bool throttled = false;
  };
  using FollowingPtr = std::shared_ptr<Following>;
  struct Delay {
    sim::Time until;
    FollowingPtr following;
  };

  void run();
  void admit_waiting();
  void apply_quota();
  void fetch();
  void process(const FollowingPtr& following, const FetchResponse::Partition& fetched);
  /// `outdated`: it answers a fetch of an earlier leader epoch.
  void append(const FollowingPtr& following, const FetchResponse::Partition& fetched, bool outdated);
  void on_error(const FollowingPtr& following, ErrorCode error);
  void give_up(Following& following, ErrorCode error);
  sim::Time after_backoff() const;
  void delay(const FollowingPtr& following);
  void delay_all();
  void fail(Following& following, ErrorCode error);
  void ask_for(const Following& following);
  /// As a request names it: -1 before KIP-320.
  LeaderEpoch epoch_to_send(const Following& following) const {
    return has_.fetch_fencing ? following.leader_epoch : LeaderEpoch{};
  }

  // In replica_fetcher_truncation.cpp.
  void begin_following(const FollowingPtr& following);
  void truncate_newcomers();
  void ask_epoch_ends(const std::vector<FollowingPtr>& asked);
  void on_epoch_end(const FollowingPtr& following, const EpochEnd& leader_end);
  void resume_fetching(Following& following);
  void on_divergence(Following& following, const FetchResponse::Partition& fetched);
  void truncate(Following& following, Offset target, TruncationReason reason);
  void recover_from_out_of_range(const FollowingPtr& following);
  std::optional<Offset> ask_offset(const FollowingPtr& following, Timestamp which);

  ReplicaContext& context_;
  const Switches has_;
  const TruncationProtocol protocol_;
  BrokerId leader_;
  Channel channel_;
  FetchSessionClient session_;
  sim::Signal work_added_;
  boost::unordered_flat_map<PartitionId, FollowingPtr> partitions_;
  std::vector<FollowingPtr> truncating_;
  std::deque<Delay> delays_;
  /// Those that a quota covers, or did at the last fetch.
  std::map<PartitionId, FollowingPtr> with_quota_;
  std::vector<std::shared_ptr<Partition>> to_notify_;
  bool running_ = false;
  bool retired_ = false;
  /// An error has ended the thread. Kafka replaces it only once it has no partitions.
  bool dead_ = false;
};

}  // namespace ksim
