#include <fmt/format.h>

#include <map>
#include <memory>
#include <string>
#include <utility>

#include "broker/events/controller_events.hpp"
#include "broker/events/log_events.hpp"
#include "broker/events/replication_events.hpp"
#include "broker/events/zookeeper_events.hpp"
#include "reports/text/wording.hpp"
#include "reports/timeline/narrators.hpp"
#include "sim/kernel/kernel_events.hpp"

namespace ksim {
namespace {

using sim::Stamp;

std::string explain(const TruncationDecided& decision) {
  const std::string leader = fmt::format("leader {}", decision.leader.value);
  switch (decision.reason) {
    case TruncationReason::epoch_unknown_to_leader:
      return fmt::format(", as {} does not know its last epoch, and it then trusts only its HW", leader);
    case TruncationReason::out_of_range:
      return fmt::format(", as it was out of range a moment ago, though {}'s log has its offset now", leader);
    case TruncationReason::epoch_ended:
    case TruncationReason::diverged: return fmt::format(", which {} does not share", leader);
    case TruncationReason::no_epoch_history: return ", as it has no leader epochs and trusts only its HW";
    case TruncationReason::beyond_leader_end: return fmt::format(", beyond the end of {}'s log", leader);
    case TruncationReason::before_leader_start: return fmt::format(", as {}'s log starts later", leader);
  }
  return {};
}

std::string_view explain(LogStartReason reason) {
  switch (reason) {
    case LogStartReason::delete_records: return "on request";
    case LogStartReason::retention: return "as retention has run out";
    case LogStartReason::leader: return "as its leader did";
    case LogStartReason::snapshot: return "as a snapshot covers them";
  }
  return {};
}

std::string describe_recovery(const LogOpened& log) {
  std::string text = "recovers its log";
  if (log.discarded_bytes > 0)
    text += fmt::format(", cutting off {}", wording::count(log.discarded_bytes, "damaged byte"));
  if (log.log_end == log.log_start) return text + ", and finds no records";
  text += ", and finds " + wording::offsets(log.log_start.value, log.log_end.value - 1);
  if (log.gaps.empty()) return text;
  const OffsetGap gap = log.gaps.front();
  return fmt::format("{}; unnoticed, it lacks {}{}", text,
                     wording::offsets(gap.begin.value, gap.end.value - 1),
                     log.gaps.size() > 1 ? " and more" : "");
}

class ReplicaNarrator {
 public:
  explicit ReplicaNarrator(Story& story) : story_(story) {}

  void on(const Stamp& stamp, const TopicCreated& event) { topic_created_[event.topic] = stamp.id; }
  void on(const Stamp& stamp, const sim::ProcessStarted&) { host_started_[stamp.host] = stamp.id; }
  void on(const Stamp& stamp, const TruncationDecided& decision) { decisions_[stamp.host] = decision; }

  void on(const Stamp& stamp, const LogOpened& log) {
    if (log.created) {
      if (host_started_[stamp.host] < topic_created_[log.partition.topic]) return;
      tell(stamp, "empty", log.partition, EntryKind::change, [] { return "starts with an empty log"; });
    } else if (log.discarded_bytes > 0 || !log.gaps.empty()) {
      tell(stamp, "damaged", log.partition, EntryKind::trouble, [&] { return describe_recovery(log); });
    } else if (log.recovered) {
      tell(stamp, "recovered", log.partition, EntryKind::change, [&] { return describe_recovery(log); });
    }
  }

  void on(const Stamp& stamp, const LogTruncated& log) {
    const TruncationDecided decision = std::exchange(decisions_[stamp.host], {});
    const auto why = [&] { return decision.partition == log.partition ? explain(decision) : ""; };
    if (log.fully) {
      tell(stamp, "reset", log.partition, EntryKind::change,
           [&] { return fmt::format("restarts its log at offset {}{}", log.log_end.value, why()); });
    } else if (log.log_end < log.old_log_end) {
      tell(stamp, "truncated", log.partition, EntryKind::trouble, [&] {
        return "discards " + wording::offsets(log.log_end.value, log.old_log_end.value - 1) + why();
      });
    }
  }

  void on(const Stamp& stamp, const LogStartMoved& log) {
    const auto what = [&] {
      return fmt::format("deletes the records below offset {}, {}", log.log_start.value, explain(log.reason));
    };
    if (log.reason != LogStartReason::leader && is_told(log.partition))
      deleting_on_request_ = log.reason == LogStartReason::delete_records;
    if (deleting_on_request_) {
      tell(stamp, "deleted", log.partition, EntryKind::change, what);
    } else {
      tell_recurring(stamp, {"expired", static_cast<std::int64_t>(log.reason), 0}, log.partition,
                     EntryKind::detail, what);
    }
  }

  void on(const Stamp& stamp, const IsrShrinkProposed& shrink) {
    if (!is_told(shrink.partition)) return;
    story_.tell_of_partition({"lagging", shrink.follower.value, 0}, shrink.partition, EntryKind::change, [&] {
      if (shrink.since_caught_up <= shrink.limit) {
        return sentence(
            stamp, shrink.partition,
            fmt::format("asks to evict broker {}, which is {} behind", shrink.follower.value,
                        wording::count(shrink.leader_log_end - shrink.follower_log_end, "record")));
      }
      return sentence(stamp, shrink.partition,
                      fmt::format("asks to evict broker {}, which last caught up {} ago; the limit is {}",
                                  shrink.follower.value, wording::duration(shrink.since_caught_up),
                                  wording::duration(shrink.limit)));
    });
  }

  void on(const Stamp& stamp, const IsrProposalRefused& refusal) {
    tell_recurring(
        stamp, {"refused", static_cast<std::int64_t>(refusal.error), 0}, refusal.partition, EntryKind::detail,
        [&] {
          const bool stale = under_zookeeper_ && refusal.error == ErrorCode::invalid_update_version;
          return fmt::format("is refused a change to the ISR: {}",
                             stale ? "its cached zkVersion is not ZooKeeper's" : error_name(refusal.error));
        });
  }

  void on(const Stamp& /*stamp*/, const ZkLeading& /*event*/) { under_zookeeper_ = true; }

  void on(const Stamp& stamp, const FollowerStopped& stop) {
    tell(stamp, "stopped", stop.partition, EntryKind::change, [&] {
      return fmt::format("stops fetching until the next leader epoch: {}", error_name(stop.error));
    });
  }

  void on(const Stamp& stamp, const FetcherDied& death) {
    tell(stamp, "died", death.partition, EntryKind::trouble, [&] {
      return fmt::format("fails to append ({}), and stops fetching anything from broker {}",
                         error_name(death.error), death.leader.value);
    });
  }

 private:
  bool is_told(PartitionId partition) const {
    return story_.has_begun() && partition.topic != metadata_log_topic;
  }

  std::string sentence(const Stamp& stamp, PartitionId partition, std::string_view what) const {
    return fmt::format("{}: {} {}", story_.names().partition(partition), story_.node(stamp.host), what);
  }

  void tell(const Stamp& stamp, std::string_view sort, PartitionId partition, EntryKind kind,
            const auto& what) {
    if (!is_told(partition)) return;
    story_.tell_of_partition({sort, stamp.host.value, 0}, partition, kind,
                             [&] { return sentence(stamp, partition, what()); });
  }

  void tell_recurring(const Stamp& stamp, const Story::Key& key, PartitionId partition, EntryKind kind,
                      const auto& what) {
    if (is_told(partition))
      story_.tell_recurring(key, kind, [&] { return sentence(stamp, partition, what()); });
  }

  Story& story_;
  bool under_zookeeper_ = false;
  // A log that is created for a topic older than its broker's process replaces one that is gone.
  std::map<Uuid, sim::EventId> topic_created_;
  std::map<sim::HostId, sim::EventId> host_started_;
  std::map<sim::HostId, TruncationDecided> decisions_;
  bool deleting_on_request_ = false;  // Then each follower's part is news; under retention it is routine.
};

template <class... Events>
void subscribe(sim::EventBus& events, const std::shared_ptr<ReplicaNarrator>& narrator) {
  (events.subscribe<Events>(
       [narrator](const Stamp& stamp, const Events& event) { narrator->on(stamp, event); }),
   ...);
}

}  // namespace

void narrate_replicas(Story& story, sim::EventBus& events) {
  subscribe<TopicCreated, sim::ProcessStarted, TruncationDecided, LogOpened, LogTruncated, LogStartMoved,
            IsrShrinkProposed, IsrProposalRefused, FollowerStopped, FetcherDied, ZkLeading>(
      events, std::make_shared<ReplicaNarrator>(story));
}

}  // namespace ksim
