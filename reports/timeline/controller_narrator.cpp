#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <memory>
#include <string>
#include <vector>

#include "broker/events/controller_events.hpp"
#include "reports/run_events.hpp"
#include "reports/text/wording.hpp"
#include "reports/timeline/narrators.hpp"

namespace ksim {
namespace {

using sim::Stamp;

std::string list_in_order(BrokerSpan brokers) {
  std::vector<std::int32_t> ids;
  for (const BrokerId broker : brokers) ids.push_back(broker.value);
  return fmt::format("[{}]", fmt::join(ids, ", "));
}

std::string list(BrokerSpan brokers) {
  BrokerList sorted(brokers.begin(), brokers.end());
  std::ranges::sort(sorted);
  return list_in_order(as_span(sorted));
}

// Invalid if there is none.
BrokerId first_missing(BrokerSpan brokers, BrokerSpan from) {
  const auto found = std::ranges::find_if(brokers, [&](BrokerId broker) { return !contains(from, broker); });
  return found == brokers.end() ? BrokerId{} : *found;
}

std::string sets_of(const PartitionCommitted& change) {
  std::string text = "ISR " + list(change.isr);
  if (!change.elr.empty()) text += ", ELR " + list(change.elr);
  if (change.leader.valid() && std::ssize(change.isr) < change.min_isr) {
    text += fmt::format(", below min.insync.replicas={}", change.min_isr);
  }
  return text;
}

// `subject` is a broker that the sentence has just named.
std::string because(const PartitionCommitted& change, BrokerId subject = {}) {
  const auto broker_is = [&](std::string_view what) {
    return change.broker == subject ? fmt::format(", as it {}", what)
                                    : fmt::format(", as broker {} {}", change.broker.value, what);
  };
  switch (change.reason) {
    case ChangeReason::broker_fenced: return broker_is("is fenced");
    case ChangeReason::broker_gone: return change.broker.valid() ? broker_is("is gone from ZooKeeper") : "";
    case ChangeReason::controlled_shutdown: return broker_is("is shutting down");
    case ChangeReason::unclean_restart: return broker_is("restarted uncleanly");
    case ChangeReason::clean_restart: return broker_is("restarted");
    case ChangeReason::preferred_election: return ", as the preferred replica";
    case ChangeReason::settings_changed: return ", as min.insync.replicas has changed";
    default: return "";
  }
}

bool is_moving(const PartitionCommitted& change) {
  return !change.adding.empty() || !change.removing.empty();
}

std::string describe_move(const PartitionCommitted& change) {
  std::vector<std::string> parts;
  if (!change.adding.empty()) parts.push_back("adding " + list(change.adding));
  if (!change.removing.empty()) parts.push_back("removing " + list(change.removing));
  return fmt::format("a reassignment begins, {}", fmt::join(parts, " and "));
}

std::string leaves(BrokerId broker, std::string_view set, const PartitionCommitted& change) {
  return fmt::format("broker {} leaves the {}{}", broker.value, set, because(change, broker));
}

std::string describe_election(const PartitionCommitted& change) {
  const std::string leads =
      fmt::format("broker {} leads in epoch {}", change.leader.value, change.leader_epoch.value);
  switch (change.election) {
    case Election::unclean: return leads + " by unclean election, and may lack records";
    case Election::last_known_leader: return leads + " as the last known leader, and may lack records";
    case Election::from_elr: return leads + ", chosen from the ELR";
    default: return leads + because(change);
  }
}

std::string_view pattern_of(BrokerChange change) {
  switch (change) {
    case BrokerChange::registered: return "the controller registers {}, back from a clean shutdown";
    case BrokerChange::registered_unclean:
      return "the controller registers {}, back from an unclean shutdown";
    case BrokerChange::unfenced: return "the controller unfences {}, now alive and up to date with metadata";
    case BrokerChange::session_expired:
      return "the controller fences {}: no heartbeat within the session timeout";
    case BrokerChange::znode_created: return "ZooKeeper registers {}";
    case BrokerChange::znode_expired: return "ZooKeeper drops {}: no ping within the session timeout";
    case BrokerChange::znode_closed:
    case BrokerChange::shutting_down:
    case BrokerChange::shut_down: break;  // The step says so.
  }
  return {};
}

class ControllerNarrator {
 public:
  explicit ControllerNarrator(Story& story) : story_(story) {}

  void introduce_partitions() {
    if (partitions_.size() > max_introduced) {
      story_.tell(EntryKind::change, fmt::format("{} start with their preferred leaders and full ISRs",
                                                 wording::count(std::ssize(partitions_), "partition")));
      return;
    }
    for (const PartitionId id : first_partitions_) {
      const State& state = partitions_.at(id);
      story_.tell(EntryKind::change,
                  fmt::format("{}: broker {} is the leader; ISR {}", story_.names().partition(id),
                              state.leader.value, list(as_span(state.isr))));
    }
  }

  void on(const PartitionCommitted& change) {
    const auto [found, is_new] = partitions_.try_emplace(change.partition);
    State& state = found->second;
    if (is_new && first_partitions_.size() < max_introduced) first_partitions_.push_back(change.partition);
    if (story_.has_begun()) is_new ? narrate_creation(change) : narrate(state, change);
    state.leader = change.leader;
    state.replicas.assign(change.replicas.begin(), change.replicas.end());
    state.adding.assign(change.adding.begin(), change.adding.end());
    state.moving = is_moving(change);
    state.isr.assign(change.isr.begin(), change.isr.end());
    state.elr.assign(change.elr.begin(), change.elr.end());
  }

 private:
  static constexpr size_t max_introduced = 3;

  struct State {
    BrokerId leader;
    BrokerList isr;
    BrokerList elr;
    BrokerList replicas;
    BrokerList adding;
    bool moving = false;
  };

  void tell(const Story::Key& key, EntryKind kind, const PartitionCommitted& change, const auto& what) {
    story_.tell_of_partition(key, change.partition, kind, [&] {
      return fmt::format("{}: {}; {}", story_.names().partition(change.partition), what(), sets_of(change));
    });
  }

  void narrate_creation(const PartitionCommitted& change) {
    tell({"created", 0, 0}, EntryKind::change, change,
         [&] { return fmt::format("created, with broker {} as leader", change.leader.value); });
  }

  void narrate(const State& before, const PartitionCommitted& change) {
    const bool reassigned =
        before.moving != is_moving(change) || !std::ranges::equal(before.replicas, change.replicas);
    if (reassigned) narrate_reassignment(before, change);
    if (change.leader != before.leader) return narrate_leadership(change);
    if (reassigned) return;
    const auto reason = static_cast<std::int64_t>(change.reason);
    if (const BrokerId left = first_missing(as_span(before.isr), change.isr); left.valid()) {
      tell({"shrank", reason, left.value}, EntryKind::change, change, [&] {
        return before.isr.size() == change.isr.size() + 1 ? leaves(left, "ISR", change)
                                                          : "the ISR shrinks" + because(change);
      });
    } else if (const BrokerId joined = first_missing(change.isr, as_span(before.isr)); joined.valid()) {
      tell({"grew", reason, joined.value}, EntryKind::change, change, [&] {
        return fmt::format("broker {} has caught up and {}", joined.value,
                           contains(change.adding, joined) ? "joins" : "rejoins");
      });
    } else if (const BrokerId barred = first_missing(as_span(before.elr), change.elr); barred.valid()) {
      tell({"barred", reason, barred.value}, EntryKind::change, change,
           [&] { return leaves(barred, "ELR", change); });
    }
  }

  void narrate_reassignment(const State& before, const PartitionCommitted& change) {
    if (is_moving(change))
      return tell({"moving", 0, 0}, EntryKind::change, change, [&] { return describe_move(change); });
    const bool cancelled = first_missing(as_span(before.adding), change.replicas).valid();
    tell({"moved", cancelled, 0}, EntryKind::change, change, [&] {
      return fmt::format("the reassignment is {}, leaving the replicas {}",
                         cancelled ? "cancelled" : "complete", list_in_order(change.replicas));
    });
  }

  void narrate_leadership(const PartitionCommitted& change) {
    story_.next_chapter();
    if (!change.leader.valid()) {
      tell({"offline", 0, change.broker.value}, EntryKind::trouble, change, [&] {
        // A new controller in ZooKeeper mode drops a dead leader first, and elects afterwards.
        const bool others_left = change.reason == ChangeReason::broker_gone && !change.isr.empty() &&
                                 !contains(change.isr, change.broker);
        return others_left ? "leaderless" + because(change)
                           : "offline" + because(change) + " and no other may lead";
      });
      return;
    }
    const bool risky = change.election == Election::unclean || change.election == Election::last_known_leader;
    tell({"elected", static_cast<std::int64_t>(change.election), change.broker.value},
         risky ? EntryKind::trouble : EntryKind::change, change, [&] { return describe_election(change); });
  }

  Story& story_;
  boost::unordered_flat_map<PartitionId, State> partitions_;
  std::vector<PartitionId> first_partitions_;
};

}  // namespace

void narrate_controller(Story& story, sim::EventBus& events) {
  const auto narrator = std::make_shared<ControllerNarrator>(story);
  events.subscribe<PartitionCommitted>(
      [narrator](const Stamp&, const PartitionCommitted& change) { narrator->on(change); });
  story.on<RunStarted>([narrator](const Stamp&, const RunStarted&) { narrator->introduce_partitions(); });
  story.on<MetadataCommitted>([&story](const Stamp&, const MetadataCommitted&) { story.end_decision(); });
  story.on<TopicDeleted>([&story](const Stamp&, const TopicDeleted& event) {
    story.tell(EntryKind::change, fmt::format("the controller deletes topic {}", event.name));
  });
  story.on<BrokerCommitted>([&story](const Stamp&, const BrokerCommitted& event) {
    const std::string_view pattern =
        event.shutdown_judged ? pattern_of(event.change) : "the controller registers {}";
    if (pattern.empty()) return;
    const EntryKind kind = event.change == BrokerChange::registered ? EntryKind::detail : EntryKind::change;
    story.tell_of_node(kind, pattern, fmt::format("broker {}", event.broker.value));
  });
}

}  // namespace ksim
