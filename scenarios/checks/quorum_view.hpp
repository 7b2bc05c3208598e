#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "broker/events/quorum_events.hpp"

namespace ksim {

struct VoterView {
  BrokerId id;
  sim::HostId host;
  bool running = false;
  /// Empty while it is down, or still reads its disk. The rest is then the last that it had.
  std::optional<QuorumRole> role;
  LeaderEpoch epoch{0};
  /// Whom it takes for the leader of `epoch`.
  BrokerId leader;
  Offset hw{0};
  Offset leo{0};
};

/// The KRaft quorum, observed from events alone. It has no voters in ZooKeeper mode.
struct QuorumView {
  std::vector<VoterView> voters;
  /// Of the controller that became active last.
  LeaderEpoch epoch{0};
  BrokerId activated;
  /// Where the committed metadata ends.
  Offset hw{0};

  /// Null if there is no such voter.
  const VoterView* voter(BrokerId id) const { return find(id, &VoterView::id); }
  const VoterView* voter_on(sim::HostId host) const { return find(host, &VoterView::host); }
  /// Null once that controller has died or stepped down.
  const VoterView* leader() const {
    const VoterView* last = voter(activated);
    return last != nullptr && last->role == QuorumRole::leader && last->epoch == epoch ? last : nullptr;
  }
  std::size_t majority() const { return voters.size() / 2 + 1; }

 private:
  template <class Key>
  const VoterView* find(Key key, Key VoterView::* field) const {
    const auto found = std::ranges::find(voters, key, field);
    return found == voters.end() ? nullptr : &*found;
  }
};

}  // namespace ksim
