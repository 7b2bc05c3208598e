#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "broker/controller/refusals.hpp"
#include "broker/controller/zookeeper/controller/reassignment.hpp"
#include "broker/controller/zookeeper/controller/requests.hpp"
#include "sim/kernel/timer.hpp"

namespace ksim {

/// The controller that every ZooKeeper-mode broker carries. It is active in the one that created /controller,
/// and for a while in any that has not yet heard of its successor. One fiber takes its events in order.
class ZkController {
 public:
  explicit ZkController(ZkBrokerContext& self);

  /// Once the broker has registered.
  void start();
  /// Takes no more events. The one in progress ends when the session does.
  void stop();
  bool is_active() const { return term_ != nullptr; }

  void on_watch(const std::string& path);
  /// BLOCKS until the controller is ready for a new session.
  void on_expiry();
  /// A topic's settings, or the brokers', have come to allow them.
  void on_unclean_election_enabled();

  /// `done` must not block. It gets NOT_CONTROLLER unless an active controller sees the request through.
  template <class Request>
  void submit(Request request, const CoordinatorLink::Completion<Request>& done) {
    const auto asked = std::make_shared<Request>(std::move(request));
    push({[this, asked, done] {
            if (is_active()) done(make_packet(decide(*term_, *asked)));
            return is_active();
          },
          [asked, done] { done(make_packet(refusal_of(*asked, ErrorCode::not_controller))); }});
  }

 private:
  struct Event {
    /// False, or an exception, if it was not carried out.
    std::function<bool()> run;
    std::function<void()> give_up;
  };

  void push(Event event);
  void push(ControllerTerm::Task task);
  void push_election();
  void run();
  bool attempt(const std::function<bool()>& work, bool& write_refused);
  void drop_events();
  void stand_for_election();
  BrokerId check_who_is_controller(bool write_refused = false);
  void resign(bool write_refused);

  ZkBrokerContext& self_;
  std::unique_ptr<ControllerTerm> term_;
  std::deque<Event> events_;
  sim::Signal changed_;
  sim::Timer rebalance_;
  bool started_ = false;
  bool stopped_ = false;
};

}  // namespace ksim
