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

std::string list(BrokerSpan brokers) {
  std::vector<std::int32_t> ids;
  for (const BrokerId broker : brokers) ids.push_back(broker.value);
  std::ranges::sort(ids);
  return fmt::format("[{}]", fmt::join(ids, ", "));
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

std::string because(const PartitionCommitted& change) {
  const auto broker_is = [&](std::string_view what) {
    return fmt::format(", as broker {} {}", change.broker.value, what);
  };
  switch (change.reason) {
    case ChangeReason::broker_fenced: return broker_is("is fenced");
    case ChangeReason::controlled_shutdown: return broker_is("is shutting down");
    case ChangeReason::unclean_restart: return broker_is("restarted uncleanly");
    case ChangeReason::clean_restart: return broker_is("restarted");
    case ChangeReason::preferred_election: return ", as it is the preferred replica";
    default: return "";
  }
}

std::string describe_election(const PartitionCommitted& change) {
  const std::string leads =
      fmt::format("broker {} becomes leader in epoch {}", change.leader.value, change.leader_epoch.value);
  switch (change.election) {
    case Election::unclean: return leads + " by unclean election, though it may lack committed records";
    case Election::last_known_leader:
      return leads + " only because it led last, though it may have lost committed records";
    case Election::from_elr: return leads + ", chosen from the ELR";
    default: return leads + because(change);
  }
}

std::string describe(const BrokerCommitted& event) {
  const auto with_id = [&](std::string_view before, std::string_view after) {
    return fmt::format("{}broker {}{}", before, event.broker.value, after);
  };
  switch (event.change) {
    case BrokerChange::registered: return with_id("", " registers after a clean shutdown");
    case BrokerChange::registered_unclean:
      return with_id("", " registers after an unclean shutdown, so it may have lost data");
    case BrokerChange::unfenced:
      return with_id("the controller unfences ", ": it sends heartbeats and has current metadata");
    case BrokerChange::session_expired:
      return with_id("the controller fences ", ": no heartbeat came within the session timeout");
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
    state.isr.assign(change.isr.begin(), change.isr.end());
    state.elr.assign(change.elr.begin(), change.elr.end());
  }

 private:
  static constexpr size_t max_introduced = 3;

  struct State {
    BrokerId leader;
    BrokerList isr;
    BrokerList elr;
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
    if (change.leader != before.leader) return narrate_leadership(change);
    const auto reason = static_cast<std::int64_t>(change.reason);
    if (const BrokerId left = first_missing(as_span(before.isr), change.isr); left.valid()) {
      tell({"shrank", reason, left.value}, EntryKind::change, change,
           [&] { return "the ISR shrinks" + because(change); });
    } else if (const BrokerId joined = first_missing(change.isr, as_span(before.isr)); joined.valid()) {
      tell({"grew", reason, joined.value}, EntryKind::change, change,
           [&] { return fmt::format("broker {} has caught up and rejoins", joined.value); });
    } else if (const BrokerId barred = first_missing(as_span(before.elr), change.elr); barred.valid()) {
      tell({"barred", reason, barred.value}, EntryKind::change, change,
           [&] { return "the ELR shrinks" + because(change); });
    }
  }

  void narrate_leadership(const PartitionCommitted& change) {
    story_.next_chapter();
    if (!change.leader.valid()) {
      tell({"offline", 0, change.broker.value}, EntryKind::trouble, change,
           [&] { return "offline" + because(change) + " and no other replica may lead"; });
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
  story.on<ControllerActive>([&story](const Stamp&, const ControllerActive& event) {
    if (event.lost_metadata) {
      story.tell(EntryKind::trouble, "the controller is active again, but has lost committed metadata");
    } else {
      story.tell(EntryKind::change, "the controller has replayed its metadata log, and is active again");
    }
  });
  story.on<TopicDeleted>([&story](const Stamp&, const TopicDeleted& event) {
    story.tell(EntryKind::change, fmt::format("the controller deletes topic {}", event.name));
  });
  story.on<BrokerCommitted>([&story](const Stamp&, const BrokerCommitted& event) {
    std::string text = describe(event);
    if (text.empty()) return;
    const EntryKind kind = event.change == BrokerChange::registered ? EntryKind::detail : EntryKind::change;
    story.tell_of_broker({"broker", static_cast<std::int64_t>(event.change), 0}, kind, std::move(text));
  });
}

}  // namespace ksim
