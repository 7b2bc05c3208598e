#include <fmt/format.h>

#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>

#include "broker/events/controller_events.hpp"
#include "broker/events/log_events.hpp"
#include "broker/events/quorum_events.hpp"
#include "reports/text/wording.hpp"
#include "reports/timeline/narrators.hpp"

namespace ksim {
namespace {

/// Says nothing of a lone controller's elections, which it always wins.
class QuorumNarrator {
 public:
  explicit QuorumNarrator(Story& story) : story_(story) {}

  void on(const sim::Stamp& stamp, const QuorumRoleChanged& event) {
    if (event.is_voter) voters_.insert(event.node);
    Member& member = members_[stamp.host];
    const bool led = std::exchange(member.role, event.role) == QuorumRole::leader;
    const bool new_leader =
        event.role == QuorumRole::follower && std::exchange(member.followed, event.epoch) != event.epoch;
    if (!story_.has_begun() || voters_.size() < 2 || event.reason == RoleReason::started) return;
    const std::string node = story_.node(stamp.host);
    if (led) narrate_fall(node, event);
    if (new_leader)
      story_.tell_of_node(EntryKind::detail, "word of the quorum's new leader reaches {}", node);
    if (event.reason == RoleReason::vote_cast) return;
    if (event.role == QuorumRole::prospective) {
      story_.tell_recurring({"pre-vote", stamp.host.value, 0}, EntryKind::detail, [&] {
        return fmt::format("{} {}asks the other voters whether it could win an election", node,
                           motive(event));
      });
    } else if (event.role == QuorumRole::candidate) {
      story_.tell_recurring({"candidate", stamp.host.value, 0}, EntryKind::change, [&] {
        return fmt::format("{} {}raises its epoch to {} and asks for votes", node, motive(event),
                           event.epoch.value);
      });
    }
  }

  void on(const sim::Stamp& stamp, const ControllerActive& event) {
    if (!story_.has_begun() || !members_.contains(stamp.host)) return;
    const bool alone = voters_.size() == 1;
    if (!alone) story_.next_chapter();
    std::string text =
        alone ? "the controller has replayed its metadata log, and is active again"
              : fmt::format("{} has won epoch {} of the quorum, and is now the active controller",
                            story_.node(stamp.host), event.epoch.value);
    if (event.lost_metadata) {
      text = (alone ? "the controller is active again" : text) + ", but has lost committed metadata";
    }
    story_.tell(event.lost_metadata ? EntryKind::trouble : EntryKind::change, std::move(text));
  }

  void on(const sim::Stamp& stamp, const LogTruncated& event) {
    if (!story_.has_begun() || event.partition.topic != metadata_log_topic || event.fully) return;
    story_.tell(EntryKind::detail,
                fmt::format("{} drops {} that the quorum's leader does not have", story_.node(stamp.host),
                            wording::count(event.old_log_end - event.log_end, "metadata record")));
  }

 private:
  struct Member {
    QuorumRole role = QuorumRole::unattached;
    LeaderEpoch followed;
  };

  static std::string_view motive(const QuorumRoleChanged& event) {
    if (event.reason == RoleReason::leader_silent) return "hears nothing from the quorum's leader, so it ";
    return event.reason == RoleReason::leader_resigned
               ? "learns that the quorum's leader has resigned, so it "
               : "";
  }

  void narrate_fall(const std::string& node, const QuorumRoleChanged& event) {
    if (event.reason == RoleReason::shutdown) {
      story_.tell(EntryKind::change, node + " resigns as the quorum's leader before it stops");
    } else if (event.reason == RoleReason::no_majority) {
      story_.tell(EntryKind::trouble, node + " resigns as the quorum's leader: no majority fetches from it");
    } else {
      story_.tell(EntryKind::trouble, fmt::format("{} hears of epoch {}, and so stops leading the quorum",
                                                  node, event.epoch.value));
    }
  }

  Story& story_;
  std::set<BrokerId> voters_;
  std::map<sim::HostId, Member> members_;
};

}  // namespace

void narrate_quorum(Story& story, sim::EventBus& events) {
  const auto forward = [narrator = std::make_shared<QuorumNarrator>(story)](
                           const sim::Stamp& stamp, const auto& event) { narrator->on(stamp, event); };
  events.subscribe<QuorumRoleChanged>(forward);
  events.subscribe<ControllerActive>(forward);
  events.subscribe<LogTruncated>(forward);
  story.on<RaftThreadDied>([&story](const sim::Stamp& stamp, const RaftThreadDied& death) {
    story.tell(EntryKind::trouble,
               fmt::format("{} runs on with frozen metadata, as its Raft thread fails: {}",
                           story.node(stamp.host), death.cause));
  });
}

}  // namespace ksim
