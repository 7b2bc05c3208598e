#pragma once

#include <functional>
#include <optional>
#include <utility>

#include "broker/metadata/coordinator_link.hpp"
#include "broker/protocol/messages/allocate_producer_ids.hpp"

namespace ksim {

/// Hands out producer ids from blocks that the controller grants. The first block is asked for only when
/// it is needed, so a broker's first idempotent producer is always told to retry.
class ProducerIdSource {
 public:
  /// Must not block. The completion may get null.
  using Ask = std::function<void(CoordinatorLink::Completion<AllocateProducerIdsRequest>)>;

  ProducerIdSource(sim::Process& process, Ask ask) : process_(process), ask_(std::move(ask)) {}

  std::optional<ProducerId> next();
  void request_block();

 private:
  struct Block {
    ProducerId next;
    ProducerId end;
    ProducerId prefetch_at;
  };

  sim::Process& process_;
  Ask ask_;
  Block current_;
  std::optional<Block> spare_;
  bool requested_ = false;
  sim::Time retry_at_;
};

}  // namespace ksim
