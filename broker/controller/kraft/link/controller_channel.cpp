#include "broker/controller/kraft/link/controller_channel.hpp"

#include <algorithm>

namespace ksim {
namespace {

constexpr sim::Duration reconnect_backoff = std::chrono::milliseconds(50);
constexpr sim::Duration leader_poll_interval = std::chrono::milliseconds(100);

}  // namespace

ControllerChannel::ControllerChannel(const LinkContext& context, const MetadataFetcher& quorum,
                                     sim::Duration patience)
    : process_(context.process),
      quorum_(quorum),
      patience_(patience),
      channel_(context.channel(std::min(context.config.controller_socket_timeout, patience))) {}

void ControllerChannel::stop() {
  stopped_ = true;
  channel_.close();
}

bool ControllerChannel::denies_being_controller(const AlterPartitionResponse& response) {
  return std::ranges::any_of(response.topics, [](const AlterPartitionResponse::Topic& topic) {
    return std::ranges::count(topic.partitions, ErrorCode::not_controller,
                              &AlterPartitionResponse::Partition::error_code) > 0;
  });
}

bool ControllerChannel::connect(sim::Time deadline) {
  gave_up_at_ = std::max(deadline, process_.now());
  while (!stopped_ && process_.now() < deadline) {
    if (!quorum_.knows_leader()) {
      process_.sleep(leader_poll_interval);
    } else if (process_.now() < reconnect_at_) {
      process_.sleep_until(reconnect_at_);
    } else if (channel_.connect()) {
      return !stopped_ && process_.now() < deadline;
    } else {
      disconnect();
    }
  }
  return false;
}

void ControllerChannel::disconnect() {
  channel_.close();
  reconnect_at_ = process_.now() + reconnect_backoff;
}

}  // namespace ksim
