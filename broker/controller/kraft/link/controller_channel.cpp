#include "broker/controller/kraft/link/controller_channel.hpp"

#include <algorithm>

namespace ksim {
namespace {

constexpr sim::Duration reconnect_backoff = std::chrono::milliseconds(50);
constexpr sim::Duration leader_poll_interval = std::chrono::milliseconds(100);

}  // namespace

ControllerChannel::ControllerChannel(const LinkContext& context, const RaftNode& quorum,
                                     std::string_view purpose, sim::Duration patience)
    : process_(context.process),
      quorum_(quorum),
      patience_(patience),
      news_(context.process),
      look_again_(process_, [this] { look_up_controller(); }) {
  const BrokerConfig& config = context.config;
  const sim::Duration request_timeout = config.has.short_heartbeat_timeout
                                            ? std::min(config.controller_socket_timeout, patience)
                                            : config.request_timeout;
  const VoterConnection::Options options{purpose, request_timeout, reconnect_backoff};
  for (const Voter& voter : context.voters) {
    voters_.emplace_back(process_, context.network, voter, config, options,
                         [this] { news_.notify_one_next(); });
  }
  look_again_.arm_after(leader_poll_interval);
}

void ControllerChannel::stop() {
  stopped_ = true;
  for (VoterConnection& voter : voters_) voter.disconnect();
  news_.notify();
}

void ControllerChannel::look_up_controller() {
  const auto leader = std::ranges::find(voters_, quorum_.leader_id(), &VoterConnection::voter);
  controller_ = leader == voters_.end() ? nullptr : &*leader;
  if (controller_ == nullptr && !stopped_) return look_again_.arm_after(leader_poll_interval);
  news_.notify();
}

bool ControllerChannel::find_controller(sim::Time deadline) {
  while (!stopped_ && process_.now() < deadline) {
    if (controller_ == nullptr) {
      news_.wait_until(deadline);
    } else if (controller_->reconnect_at() <= process_.now()) {
      return true;
    } else {
      process_.sleep_until(std::min(controller_->reconnect_at(), deadline));
      look_up_controller();
    }
  }
  return false;
}

sim::MessagePtr ControllerChannel::await_reply() {
  news_.wait([this] { return controller_->has_outcome(); });
  return controller_->take_reply();
}

}  // namespace ksim
