#include "broker/controller/link/producer_id_source.hpp"

#include <utility>

namespace ksim {
namespace {

constexpr sim::Duration allocation_backoff = std::chrono::milliseconds(50);

}  // namespace

std::optional<ProducerId> ProducerIdSource::next() {
  if (current_.next == current_.end && spare_) current_ = *std::exchange(spare_, std::nullopt);
  if (current_.next == current_.end) {
    request_block();
    return std::nullopt;
  }
  if (current_.next == current_.prefetch_at) request_block();
  return std::exchange(current_.next, current_.next + 1);
}

void ProducerIdSource::request_block() {
  if (process_.now() < retry_at_ || std::exchange(requested_, true)) return;
  ask_([this](const PacketPtr<AllocateProducerIdsResponse>& response) {
    requested_ = false;
    if (response == nullptr || response->body.error_code != ErrorCode::none) {
      retry_at_ = process_.now() + allocation_backoff;
      return;
    }
    const ProducerId start = response->body.producer_id_start;
    const std::int64_t size = response->body.producer_id_len;
    spare_ = Block{start, start + size, start + size * 9 / 10};
  });
}

}  // namespace ksim
