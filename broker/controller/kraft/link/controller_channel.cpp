#include "broker/controller/kraft/link/controller_channel.hpp"

#include <algorithm>

namespace ksim {
namespace {

constexpr sim::Duration reconnect_backoff = std::chrono::milliseconds(50);
constexpr sim::Duration leader_poll_interval = std::chrono::milliseconds(100);

}  // namespace

ControllerChannel::ControllerChannel(const LinkContext& context, const RaftNode& quorum,
                                     std::string_view purpose, sim::Duration patience)
    : process_(context.process), quorum_(quorum), patience_(patience), answered_(context.process) {
  const BrokerConfig& config = context.config;
  const sim::Duration request_timeout = config.has.short_heartbeat_timeout
                                            ? std::min(config.controller_socket_timeout, patience)
                                            : config.request_timeout;
  const VoterConnection::Options options{purpose, request_timeout, reconnect_backoff};
  for (const Voter& voter : context.voters) {
    voters_.emplace_back(process_, context.network, voter, config, options,
                         [this] { answered_.notify_one_next(); });
  }
}

void ControllerChannel::stop() {
  stopped_ = true;
  for (VoterConnection& voter : voters_) voter.disconnect();
  answered_.notify();
}

bool ControllerChannel::find_controller(sim::Time deadline) {
  while (!stopped_ && process_.now() < deadline) {
    if (controller_ == nullptr) {
      const auto leader = std::ranges::find(voters_, quorum_.leader_id(), &VoterConnection::voter);
      if (leader != voters_.end()) controller_ = &*leader;
    }
    if (controller_ != nullptr && controller_->reconnect_at() <= process_.now()) return true;
    const sim::Time look_again =
        controller_ == nullptr ? process_.now() + leader_poll_interval : controller_->reconnect_at();
    controller_ = nullptr;
    process_.sleep_until(std::min(look_again, deadline));
  }
  return false;
}

sim::MessagePtr ControllerChannel::await_reply() {
  answered_.wait([this] { return controller_->has_outcome(); });
  return controller_->take_reply();
}

}  // namespace ksim
