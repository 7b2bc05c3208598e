#pragma once

#include <cstdint>
#include <deque>
#include <utility>
#include <vector>

#include "broker/clients/cluster/cluster_client.hpp"
#include "broker/clients/producer/accumulator.hpp"
#include "broker/clients/producer/producer_id_fetcher.hpp"
#include "broker/clients/producer/sequencer.hpp"
#include "broker/protocol/messages/produce.hpp"

namespace ksim {

/// Decides which batches go to which broker and when, and what each reply means for them.
class Sender final : private ReplyHandler {
 public:
  Sender(ClusterClient& client, Accumulator& accumulator, const ProducerConfig& config);

  /// Sends all that can be sent and fails what has expired, at a cost that follows the partitions with data.
  /// With `hurry`, no batch lingers. Says when to call again if nothing happens before.
  sim::Time run(bool hurry);

 private:
  /// A topic's slot and a partition: the order in which a request is filled.
  using DrainOrder = std::pair<std::uint32_t, std::int32_t>;

  struct Destination {
    /// The batches of all requests in flight, in order.
    std::deque<ProducerBatch*> sent;
    /// Where the last request stopped short, and so where the next begins.
    DrainOrder resume_at;
  };

  sim::Time await_identity();
  sim::Time expire_batches();
  sim::Time expire_queued_batches();
  void fail_unanswered(ProducerBatch& batch, ErrorCode error);
  sim::Time find_ready_brokers(bool hurry);
  bool backing_off(const ProducerBatch& batch, const PartitionRoute& route) const;
  bool serve(BrokerConnection& broker);
  void select_batches(BrokerConnection& broker, Destination& destination);
  void send_request(BrokerConnection& broker, Destination& destination);

  void on_reply(BrokerConnection& from, Reply reply) override;
  void handle_answer(ProducerBatch& batch, const ProduceResponse::Partition& answer, BrokerId broker);
  void handle_error(ProducerBatch& batch, const ProduceResponse::Partition& answer, BrokerId broker);

  ClusterClient& client_;
  Accumulator& accumulator_;
  const ProducerConfig& config_;
  Sequencer sequencer_;
  ProducerIdFetcher id_fetcher_;
  /// By connection slot.
  std::vector<Destination> destinations_;
  // Scratch space of one run.
  std::vector<BrokerConnection*> ready_;
  std::vector<ProducerBatch*> selected_;
};

}  // namespace ksim
