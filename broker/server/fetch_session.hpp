#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <memory>

#include "broker/protocol/messages/fetch.hpp"
#include "broker/rpc/rpc_server.hpp"
#include "broker/server/server_context.hpp"

namespace ksim {

/// The broker's half of a fetch session (KIP-227), and the long poll that may be parked on it. A fetch
/// without a session gets one that lasts for that request.
///
/// Kafka reads every partition of the session for every fetch. Here a partition with nothing to report
/// comes to rest and is skipped until it changes. The outcome is the same, because all that such a read
/// does is to advance the follower's clock, and that is made up for before anybody looks.
class FetchSession {
 public:
  /// Id 0 is no session.
  FetchSession(ServerContext& context, std::int32_t id);

  std::int32_t id() const { return id_; }
  std::size_t size() const { return entries_.size(); }
  bool parked() const { return timeout_.pending(); }
  bool is_follower() const { return fetcher_.is_follower(); }
  sim::Time created() const { return created_; }
  sim::Time last_used() const { return last_fetch_; }

  /// Replies now, or parks the request.
  void fetch(const FetchRequest& request, const Responder& responder);
  /// Call before dropping the session.
  void catch_up();

 private:
  struct Entry;
  struct AwakeNode : sim::ListNode {
    Entry* entry = nullptr;
  };
  struct Entry final : PartitionWatcher {
    Entry(FetchSession& owner, const PartitionId& partition_id) : session(owner), id(partition_id) {
      awake.entry = this;
    }

    void catch_up() override;
    void partition_changed() override;

    FetchSession& session;
    PartitionId id;
    /// Null while this broker has no such replica.
    std::shared_ptr<Partition> partition;
    AwakeNode awake;
    bool at_rest = false;
    FetchPosition position;
    PartitionRead read;
    Offset reported_high_watermark;
    Offset reported_log_start;
  };

  template <class Visit>
  void for_each_awake(Visit visit);
  void update(const FetchRequest& request);
  void resolve(Entry& entry);
  void read_what_fits(Entry& entry);
  bool read(bool credit_follower);
  bool wakes_on_high_watermark() const { return !context_.config.has.lazy_follower_hw && is_follower(); }
  bool can_complete();
  void complete();
  void respond();
  void report(Entry& entry, FetchResponse& response);
  bool can_rest(const Entry& entry) const;

  ServerContext& context_;
  std::int32_t id_;
  Requester fetcher_;
  std::int64_t min_bytes_ = 0;
  std::int64_t max_bytes_ = 0;
  sim::Time created_;
  sim::Time last_fetch_;
  Responder responder_;
  sim::Timer timeout_;
  sim::ListNode awake_;
  boost::unordered_flat_map<PartitionId, std::unique_ptr<Entry>> entries_;
};

}  // namespace ksim
