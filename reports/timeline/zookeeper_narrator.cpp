#include <fmt/format.h>

#include "broker/events/zookeeper_events.hpp"
#include "reports/text/wording.hpp"
#include "reports/timeline/narrators.hpp"

namespace ksim {
namespace {

void narrate_ensemble(Story& story) {
  story.on<ZkLeading>([&story](const sim::Stamp& stamp, const ZkLeading& event) {
    story.tell(EntryKind::change,
               event.epoch == 0 ? "ZooKeeper serves again"
                                : fmt::format("ZooKeeper has a majority, led by {}", story.node(stamp.host)));
  });
  story.on<ZkStoppedServing>([&story](const sim::Stamp& stamp, const ZkStoppedServing&) {
    story.tell_of_node(EntryKind::change, "ZooKeeper stops serving on {}, for want of a leader or a majority",
                       story.node(stamp.host));
  });
  story.on<ZkHistoryLost>([&story](const sim::Stamp&, const ZkHistoryLost&) {
    story.tell(EntryKind::trouble, "ZooKeeper has lost data that it had committed");
  });
  story.on<ZkSessionLost>([&story](const sim::Stamp& stamp, const ZkSessionLost&) {
    story.tell(EntryKind::change,
               story.node(stamp.host) + " learns that its ZooKeeper session has expired, and opens another");
  });
  story.on<ZkOldRegistrationFound>([&story](const sim::Stamp& stamp, const ZkOldRegistrationFound&) {
    story.tell(EntryKind::detail, story.node(stamp.host) +
                                      " cannot start until its last process's ZooKeeper session has expired");
  });
}

void narrate_elected_controller(Story& story) {
  story.on<ZkControllerChanged>([&story](const sim::Stamp&, const ZkControllerChanged& event) {
    if (!event.broker.valid())
      story.tell(EntryKind::change, "the controller's session has ended, so the brokers race to succeed it");
  });
  story.on<ZkControllerStarted>([&story](const sim::Stamp& stamp, const ZkControllerStarted& event) {
    story.tell(EntryKind::change, fmt::format("{} is the controller, in controller epoch {}",
                                              story.node(stamp.host), event.epoch));
  });
  story.on<ZkControllerResigned>([&story](const sim::Stamp& stamp, const ZkControllerResigned& event) {
    story.tell(EntryKind::change,
               fmt::format(
                   "{} resigns as controller{}", story.node(stamp.host),
                   event.write_refused ? ": ZooKeeper refused its write, for its old controller epoch" : ""));
  });
}

void narrate_control_requests(Story& story) {
  story.on<ControlRequestRefused>([&story](const sim::Stamp& stamp, const ControlRequestRefused& event) {
    story.tell_recurring({"control refused", stamp.host.value, static_cast<std::int64_t>(event.error)},
                         EntryKind::change, [&] {
                           return fmt::format("{} refuses {} from broker {}: {}", story.node(stamp.host),
                                              event.api, event.sender.value,
                                              event.error == ErrorCode::stale_broker_epoch
                                                  ? "it was meant for an earlier registration"
                                                  : "a later controller has been elected");
                         });
  });
  story.on<ReplicaStopped>([&story](const sim::Stamp& stamp, const ReplicaStopped& event) {
    story.tell_of_partition(
        {"replica stopped", stamp.host.value, 0}, event.partition, EntryKind::change, [&] {
          return fmt::format("{}: {} obeys StopReplica, and fetches no more",
                             story.names().partition(event.partition), story.node(stamp.host));
        });
  });
  story.on<ControlledShutdownAbandoned>(
      [&story](const sim::Stamp& stamp, const ControlledShutdownAbandoned& event) {
        story.tell(EntryKind::trouble,
                   fmt::format("{} could not hand over its leaderships in {}, and stops anyway",
                               story.node(stamp.host), wording::count(event.attempts, "attempt")));
      });
}

}  // namespace

void narrate_zookeeper(Story& story) {
  narrate_ensemble(story);
  narrate_elected_controller(story);
  narrate_control_requests(story);
}

}  // namespace ksim
