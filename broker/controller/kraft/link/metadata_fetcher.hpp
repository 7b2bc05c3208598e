#pragma once

#include <functional>
#include <string>

#include "broker/controller/kraft/link/link_context.hpp"
#include "broker/controller/kraft/metadata_log.hpp"
#include "broker/protocol/messages/fetch.hpp"

namespace ksim {

/// Keeps a broker's copy of the metadata log up to date: an observer of the quorum. It never syncs the copy.
class MetadataFetcher {
 public:
  /// `on_progress` is called when the high watermark has been learnt or has moved.
  MetadataFetcher(const LinkContext& context, MetadataLog& log, std::function<void()> on_progress);

  /// Fetches until stop(). The log must be open. BLOCKS.
  void run();
  void stop();

  /// Once known, a leader is never forgotten.
  bool knows_leader() const { return quorum_.leader_id.valid(); }
  /// Whether the copy has at some time reached the leader's high watermark.
  bool has_caught_up() const { return caught_up_; }

 private:
  enum class Outcome { answered, refused, unreachable };

  Outcome fetch();
  Outcome fetch_snapshot(SnapshotId id);
  PacketPtr<FetchRequest> fetch_request() const;
  Outcome handle_error(ErrorCode error, LeaderIdAndEpoch leader);
  void append(const FetchResponse::Partition& result);
  void truncate(FetchResponse::DivergingEpoch divergence);
  void back_off(Outcome outcome);

  const LinkContext& context_;
  MetadataLog& log_;
  std::function<void()> on_progress_;
  Channel channel_;
  sim::Random jitter_;
  sim::Duration reconnect_backoff_;
  LeaderIdAndEpoch quorum_;
  // -1 until a leader has reported one.
  Offset high_watermark_;
  bool caught_up_ = false;
  bool stopped_ = false;
};

}  // namespace ksim
