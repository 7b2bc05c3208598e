#pragma once

#include "broker/protocol/messages/delete_records.hpp"
#include "broker/server/purgatory.hpp"
#include "broker/server/server_context.hpp"

namespace ksim {

/// Raises the leader's log start, and replies when the low watermark has followed.
class DeleteRecordsHandler {
 public:
  using Response = DeleteRecordsResponse;
  using Row = DeleteRecordsResponse::Partition;

  explicit DeleteRecordsHandler(ServerContext& context)
      : context_(context), purgatory_(context.process, *this) {}

  void handle(const DeleteRecordsRequest& request, const Responder& responder);

  static bool settle(const Partition& partition, Offset offset, Row& row);
  static void reply(Responder& responder, PacketPtr<Response> response) {
    responder.reply(std::move(response));
  }

 private:
  ServerContext& context_;
  Purgatory<DeleteRecordsHandler> purgatory_;
};

}  // namespace ksim
