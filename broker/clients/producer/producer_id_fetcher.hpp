#pragma once

#include "broker/clients/cluster/cluster_client.hpp"
#include "broker/clients/producer/sequencer.hpp"

namespace ksim {

/// Asks any broker for a producer id, until one gives it to the sequencer.
class ProducerIdFetcher final : private ReplyHandler {
 public:
  ProducerIdFetcher(ClusterClient& client, Sequencer& sequencer) : client_(client), sequencer_(sequencer) {}

  /// Does what it can, and says when to call again if the client sees no activity before.
  sim::Time advance();
  /// Set when a broker has refused for good.
  ErrorCode fatal_error() const { return fatal_error_; }

 private:
  void on_reply(BrokerConnection& from, Reply reply) override;
  sim::Time pause();

  ClusterClient& client_;
  Sequencer& sequencer_;
  /// The broker whose connection is awaited.
  BrokerConnection* target_ = nullptr;
  sim::Time not_before_;
  ErrorCode fatal_error_ = ErrorCode::none;
  bool asking_ = false;
};

}  // namespace ksim
