#pragma once

#include <vector>

#include "broker/controller/kraft/quorum_leader.hpp"
#include "broker/protocol/messages/fetch.hpp"
#include "broker/protocol/messages/fetch_snapshot.hpp"
#include "broker/rpc/rpc_server.hpp"

namespace ksim {

/// Serves the metadata log and its snapshots to brokers. A fetch with nothing to tell waits for a commit.
class FetchService {
 public:
  FetchService(MetadataLog& log, const QuorumLeader& leader);

  void fetch(const FetchRequest& request, Responder responder);
  void fetch_snapshot(const FetchSnapshotRequest& request, Responder responder) const;
  void on_commit();

 private:
  struct Waiting {
    FetchRequest::Partition position;
    std::int32_t max_bytes = 0;
    sim::Time deadline;
    Responder responder;
  };

  ErrorCode epoch_error(LeaderEpoch epoch) const;
  bool has_news_for(const FetchRequest::Partition& position) const;
  void read(const Waiting& fetch, FetchResponse::Partition& result) const;
  void answer(Waiting& fetch) const;
  void answer_due();

  MetadataLog& log_;
  const QuorumLeader& leader_;
  std::vector<Waiting> waiting_;
  sim::Timer expiry_;
};

}  // namespace ksim
