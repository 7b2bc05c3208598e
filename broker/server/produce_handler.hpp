#pragma once

#include "broker/protocol/messages/produce.hpp"
#include "broker/server/purgatory.hpp"
#include "broker/server/server_context.hpp"

namespace ksim {

/// Appends, and replies when the request's acks are met.
class ProduceHandler {
 public:
  using Response = ProduceResponse;
  using Row = ProduceResponse::Partition;

  explicit ProduceHandler(ServerContext& context) : context_(context), purgatory_(context.process, *this) {}

  void handle(const ProduceRequest& request, Responder responder);

  static bool settle(const Partition& partition, Offset offset, Row& row);
  void reply(Responder& responder, PacketPtr<Response> response);

 private:
  ServerContext& context_;
  Purgatory<ProduceHandler> purgatory_;
};

}  // namespace ksim
