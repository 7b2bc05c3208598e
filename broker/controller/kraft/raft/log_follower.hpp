#pragma once

#include <optional>
#include <string>

#include "broker/controller/kraft/metadata_log.hpp"
#include "broker/controller/kraft/raft/quorum_state.hpp"
#include "broker/controller/kraft/voter_connection.hpp"
#include "broker/protocol/messages/fetch.hpp"
#include "broker/protocol/messages/fetch_snapshot.hpp"

namespace ksim {

/// The quorum has contradicted what a node knows for certain, which in Kafka ends its Raft thread.
struct RaftFailure {
  std::string_view cause;
};

/// Makes a node's metadata log a copy of the leader's. A voter syncs what it gets before it asks for more,
/// since its next fetch is its acknowledgement. A broker never syncs.
class LogFollower {
 public:
  /// `on_commit` is called when the high watermark has been learnt or has moved.
  LogFollower(MetadataLog& log, const BrokerConfig& config, const QuorumState& state,
              std::function<void()> on_commit);

  /// Whether the copy has at some time reached a leader's high watermark.
  bool has_caught_up() const { return caught_up_; }

  /// Asks for the next records, or for the next part of a snapshot.
  void ask(VoterConnection& voter, Uuid directory) const;
  /// These take the leader's answer, and BLOCK. False if it was of no use. They may throw RaftFailure.
  bool take(const FetchResponse::Partition& result);
  bool take(const FetchSnapshotResponse::Partition& part);
  void abandon_snapshot() { download_.reset(); }

 private:
  struct Download {
    SnapshotId id;
    std::string content;
  };

  PacketPtr<FetchRequest> fetch_request(Uuid directory) const;
  bool append(const sim::ByteChain& records);
  void truncate(FetchResponse::DivergingEpoch divergence);
  void commit_up_to(Offset end);

  MetadataLog& log_;
  const BrokerConfig& config_;
  const QuorumState& state_;
  std::function<void()> on_commit_;
  std::optional<Download> download_;
  // Invalid until a leader has reported one.
  Offset high_watermark_;
  bool caught_up_ = false;
};

}  // namespace ksim
