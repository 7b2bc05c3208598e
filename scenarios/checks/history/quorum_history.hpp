#pragma once

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "scenarios/checks/quorum_view.hpp"

namespace ksim::checks {

/// One voter's lead of one epoch. After a wipe an epoch can have two.
struct Reign {
  LeaderEpoch epoch;
  sim::HostId leader;
};

/// A position in QuorumHistory::reigns.
using ReignId = std::int32_t;
inline constexpr ReignId unknown_reign = -1;

/// A metadata log, as who wrote each part of it.
struct Authorship {
  struct Part {
    Offset begin;
    ReignId reign = unknown_reign;
  };

  std::vector<Part> parts;
  Offset end{0};

  /// Of the record before `offset`, which must not be past the end.
  ReignId reign_before(Offset offset) const {
    if (!parts.empty() && parts.back().begin < offset) [[likely]]
      return parts.back().reign;
    const auto next = std::ranges::lower_bound(parts, offset, {}, &Part::begin);
    return next == parts.begin() ? unknown_reign : std::prev(next)->reign;
  }
  void extend(Offset to, ReignId reign) {
    if (to <= end) return;
    if (parts.empty() || parts.back().reign != reign) parts.push_back({end, reign});
    end = to;
  }
  void cut(Offset at) {
    while (!parts.empty() && parts.back().begin >= at) parts.pop_back();
    end = std::min(end, at);
  }
};

/// What a voter or a broker has of the metadata log, and what a voter has promised.
struct QuorumMember {
  static constexpr Offset nowhere{std::numeric_limits<std::int64_t>::max()};

  /// Null for a broker.
  VoterView* voter = nullptr;
  Authorship log;
  Offset synced{0};
  /// The lowest truncation that a power loss could still undo.
  Offset unsynced_cut = nowhere;
  /// A difference from the committed log has been reported, and has not been truncated since.
  bool differs = false;
  /// Its last, which it may have lost since.
  ReignId reign = unknown_reign;
  LeaderEpoch voted_in;
  BrokerId voted_for;
  /// Its disk has been wiped or damaged since it last started.
  bool may_forget = false;
};

struct QuorumHistory {
  /// What voters had when their disks were wiped or damaged. Raft promises nothing that rests on it.
  struct Forgotten {
    LeaderEpoch epoch;
    Offset log_end;
    /// "controller-1's disk was wiped at 9.210s".
    std::string how;
  };
  struct WrittenBatch {
    Offset base_offset;
    ReignId reign = unknown_reign;
    std::uint32_t crc = 0;
  };
  /// Copies of older batches are known by their epoch alone, which keeps a long run's memory flat.
  static constexpr std::size_t remembered_batches = 1024;

  std::vector<QuorumMember> members;  // By host.
  std::vector<Reign> reigns;
  boost::unordered_flat_map<LeaderEpoch, ReignId> last_reign_of;
  /// For each epoch and candidate.
  boost::unordered_flat_map<std::pair<LeaderEpoch, BrokerId>, BrokerList> votes;
  Authorship committed;
  std::vector<WrittenBatch> written;  // By base offset, modulo remembered_batches.
  Forgotten forgotten;

  QuorumMember& member(sim::HostId host) {
    if (host.value >= members.size()) members.resize(std::size_t{host.value} + 1);
    return members[host.value];
  }
};

}  // namespace ksim::checks
