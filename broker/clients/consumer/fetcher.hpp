#pragma once

#include <cstdint>
#include <vector>

#include "broker/clients/consumer/assignment.hpp"
#include "broker/protocol/records/batch_view.hpp"
#include "broker/rpc/fetch_session_client.hpp"

namespace ksim {

/// Keeps one fetch in flight to each leader, and holds the batches that come back until they are polled.
class Fetcher final : private ReplyHandler {
 public:
  Fetcher(ClusterClient& client, Assignment& assignment, const ConsumerConfig& config)
      : client_(client), assignment_(assignment), config_(config) {}

  /// Sends what it can, and says when to call again if the client sees no activity before.
  sim::Time send_requests();

  bool has_batches() const { return next_buffered_ < buffered_.size(); }
  /// Hands over up to max.poll.records, and moves the positions past them.
  void collect(std::vector<ConsumedBatch>& batches);

  /// Asks the brokers to free their sessions. True once none is left to ask or to wait for.
  bool close_sessions();

 private:
  struct Session {
    BrokerConnection* broker = nullptr;
    FetchSessionClient state;
    /// The next fetch waits until these have been polled, since it starts where they end.
    std::size_t buffered = 0;
    sim::Time sent_at;
    sim::Time not_before;
    bool in_flight = false;
    bool closed = false;
  };
  struct Buffered {
    AssignedPartition* partition = nullptr;
    std::uint32_t version = 0;
    std::size_t session = 0;
    sim::Bytes batch;
    bool crc_checked = false;
  };

  Session& session_with(BrokerConnection& broker);
  void update_session(AssignedPartition& partition);
  PacketPtr<FetchRequest> new_request() const;
  void on_reply(BrokerConnection& from, Reply reply) override;
  void buffer(AssignedPartition& partition, const sim::ByteChain& records, std::size_t session);
  void handle_error(AssignedPartition& partition, const FetchResponse::Partition& answer,
                    const FetchResponse& response);
  bool hand_over(Buffered& next, std::int64_t& allowance, std::vector<ConsumedBatch>& batches);

  ClusterClient& client_;
  Assignment& assignment_;
  const ConsumerConfig& config_;
  /// By connection slot.
  std::vector<Session> sessions_;
  std::vector<Buffered> buffered_;
  std::size_t next_buffered_ = 0;
};

}  // namespace ksim
