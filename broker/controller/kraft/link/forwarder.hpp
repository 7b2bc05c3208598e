#pragma once

#include <deque>
#include <functional>
#include <utility>

#include "broker/controller/kraft/link/controller_channel.hpp"
#include "broker/metadata/coordinator_link.hpp"

namespace ksim {

/// Queues requests that are not urgent for one connection to the controller.
class Forwarder {
 public:
  Forwarder(const LinkContext& context, const RaftNode& quorum)
      : process_(context.process), channel_(context, quorum, "forwarding", std::chrono::minutes(1)) {}

  /// `done` gets null if a minute passes without an answer.
  template <class Request>
  void send(Request request, CoordinatorLink::Completion<Request> done) {
    queue_.emplace_back([this, queued = std::move(request), finish = std::move(done),
                         created = process_.now()] { finish(channel_.call(queued, created)); });
    if (queue_.size() == 1) process_.spawn([this] { drain(); });
  }

  void stop() { channel_.stop(); }

 private:
  void drain() {
    for (; !queue_.empty(); queue_.pop_front()) queue_.front()();
  }

  sim::Process& process_;
  ControllerChannel channel_;
  // The first is in progress.
  std::deque<std::function<void()>> queue_;
};

}  // namespace ksim
