#include "broker/clients/producer/producer_id_fetcher.hpp"

#include <limits>
#include <utility>

#include "broker/protocol/messages/init_producer_id.hpp"

namespace ksim {

sim::Time ProducerIdFetcher::advance() {
  if (asking_) return sim::never;
  if (client_.now() < not_before_) return not_before_;
  if (target_ != nullptr && target_->disconnected()) return pause();
  if (target_ == nullptr) target_ = client_.least_loaded();
  if (target_ == nullptr) return pause();
  if (!target_->prepare()) return sim::never;
  auto request = make_packet<InitProducerIdRequest>();
  request->body.transaction_timeout_ms = std::numeric_limits<std::int32_t>::max();
  asking_ = true;
  std::exchange(target_, nullptr)->send(std::move(request), *this);
  return sim::never;
}

sim::Time ProducerIdFetcher::pause() {
  target_ = nullptr;
  return not_before_ = client_.now() + client_.retry_pause();
}

void ProducerIdFetcher::on_reply(BrokerConnection& /*from*/, Reply reply) {
  asking_ = false;
  const auto response = packet_cast<InitProducerIdResponse>(std::move(reply.message));
  const ErrorCode error = response != nullptr ? response->body.error_code : reply.error;
  if (error == ErrorCode::none) {
    sequencer_.set_identity(response->body.producer_id, response->body.producer_epoch);
    client_.process().emit(ProducerIdentityChanged{sequencer_.id(), sequencer_.epoch()});
  } else if (is_retriable(error)) {
    pause();
  } else {
    fatal_error_ = error;
  }
}

}  // namespace ksim
