#pragma once

#include <optional>
#include <vector>

#include "broker/controller/kraft/raft/quorum_leader.hpp"
#include "broker/protocol/messages/fetch.hpp"
#include "broker/protocol/messages/fetch_snapshot.hpp"
#include "broker/rpc/rpc_server.hpp"

namespace ksim {

/// Serves the metadata log and its snapshots. A fetch with nothing to tell waits, and a voter that does not
/// lead answers with what it knows of the leader. Nothing here blocks.
class FetchService {
 public:
  /// `election` and `leader` are the node's, as they change.
  FetchService(MetadataLog& log, const BrokerConfig& config, const ElectionState& election,
               std::optional<QuorumLeader>& leader);

  void fetch(const FetchRequest& request, Responder responder);
  void fetch_snapshot(const FetchSnapshotRequest& request, Responder responder);
  /// Answers every fetch that waits.
  void release();

 private:
  struct Waiting {
    BrokerId node;
    FetchRequest::Partition position;
    std::int32_t max_bytes = 0;
    sim::Time deadline;
    Responder responder;
  };

  ErrorCode refusal(LeaderEpoch epoch) const;
  bool continues_the_log(const FetchRequest::Partition& position) const;
  void redirect(const FetchRequest::Partition& position, FetchResponse::Partition& result) const;
  template <class Fill>
  void answer(Waiting& fetch, const Fill& fill) const;
  void answer_with_records(Waiting& fetch) const;
  void expire();

  MetadataLog& log_;
  const BrokerConfig& config_;
  const ElectionState& election_;
  std::optional<QuorumLeader>& leader_;
  std::vector<Waiting> waiting_;
  sim::Timer expiry_;
};

}  // namespace ksim
