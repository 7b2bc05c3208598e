#pragma once

#include <optional>

#include "broker/controller/kraft/link/broker_lifecycle.hpp"
#include "broker/controller/kraft/link/forwarder.hpp"

namespace ksim {

/// Hands out producer ids from blocks that the controller grants. The first block is asked for only when
/// it is needed, so a broker's first idempotent producer is always told to retry.
class ProducerIdSource {
 public:
  ProducerIdSource(const LinkContext& context, const BrokerLifecycle& lifecycle, Forwarder& forwarder)
      : context_(context), lifecycle_(lifecycle), forwarder_(forwarder) {}

  std::optional<ProducerId> next();

 private:
  struct Block {
    ProducerId next;
    ProducerId end;
    ProducerId prefetch_at;
  };

  void request_block();

  const LinkContext& context_;
  const BrokerLifecycle& lifecycle_;
  Forwarder& forwarder_;
  Block current_;
  std::optional<Block> spare_;
  bool requested_ = false;
  sim::Time retry_at_;
};

}  // namespace ksim
