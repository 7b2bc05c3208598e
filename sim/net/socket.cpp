#include "sim/net/socket.hpp"

#include "sim/net/connection.hpp"

namespace ksim::sim {

Socket::State Socket::state() const { return endpoint_ != nullptr ? endpoint_->state : State::closed; }

HostId Socket::peer() const {
  return endpoint_ != nullptr ? endpoint_->connection.peer_of(*endpoint_).host.id() : HostId{};
}

void Socket::send(MessagePtr message) {
  KSIM_ASSERT(state() != State::connecting);
  if (is_open()) endpoint_->connection.network.send(*endpoint_, std::move(message));
}

MessagePtr Socket::try_receive() { return endpoint_ != nullptr ? endpoint_->inbox.pop() : nullptr; }

void Socket::on_activity(std::function<void()> callback) {
  KSIM_ASSERT(endpoint_ != nullptr);
  endpoint_->on_activity = std::move(callback);
}

bool Socket::wait_open(Time deadline) {
  while (state() == State::connecting && endpoint_->activity.wait_until(deadline)) {
  }
  return is_open();
}

[[gnu::flatten]] MessagePtr Socket::receive(Time deadline) {
  while (!is_closed() && endpoint_->inbox.empty() && endpoint_->activity.wait_until(deadline)) {
  }
  return try_receive();
}

void Socket::close() noexcept {
  if (endpoint_ != nullptr) std::exchange(endpoint_, nullptr)->release();
}

}  // namespace ksim::sim
