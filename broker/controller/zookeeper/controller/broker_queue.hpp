#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

#include "broker/protocol/errors.hpp"
#include "broker/rpc/channel.hpp"

namespace ksim {

/// The controller's requests for one broker. They go in order over one connection, and each is repeated until
/// it is answered, whichever process then listens at the broker's address. Destroying it drops what is left.
class BrokerQueue {
 public:
  BrokerQueue(sim::Process& process, sim::Network& network, sim::HostId broker, sim::Duration timeout)
      : line_(new Line{process, {process, network, broker, {timeout, timeout, timeout}}}) {}
  BrokerQueue(const BrokerQueue&) = delete;
  BrokerQueue& operator=(const BrokerQueue&) = delete;
  ~BrokerQueue();

  /// `make` gives the request for each attempt, so that brokers can share its content meanwhile. `done` gets
  /// the response's error, and must not block.
  template <class Make>
  void send(Make make, std::function<void(ErrorCode)> done = nullptr) {
    push({[request = std::move(make)](Channel& channel) {
            const auto response = channel.call(make_packet(request()));
            return response != nullptr ? std::optional(response->body.error_code) : std::nullopt;
          },
          std::move(done)});
  }

 private:
  struct Item {
    std::function<std::optional<ErrorCode>(Channel&)> attempt;
    std::function<void(ErrorCode)> done;
  };

  // Shared with the sending fiber, which may outlive the queue.
  struct Line {
    sim::Process& process;
    Channel channel;
    std::deque<Item> items;
    bool closed = false;
  };

  void push(Item item);
  static void drain(Line& line);

  std::shared_ptr<Line> line_;
};

}  // namespace ksim
