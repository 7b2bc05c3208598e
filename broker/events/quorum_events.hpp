#pragma once

// The KRaft quorum's elections. What happens to the metadata log is told by the events of any log.

#include <string_view>

#include "broker/protocol/ids.hpp"
#include "sim/trace/event.hpp"

namespace ksim {

/// A prospective voter asks whether it could win, and a candidate asks for votes in an epoch of its own. A
/// broker is only ever unattached or a follower.
BOOST_DEFINE_ENUM_CLASS(QuorumRole, unattached, prospective, candidate, leader, resigned, follower)

BOOST_DEFINE_ENUM_CLASS(RoleReason, started, leader_silent, leader_resigned, timeout, votes, vote_cast, news,
                        no_majority, shutdown)

/// A voter or a broker has taken a role or cast a vote. What Kafka keeps of that is on the disk already.
struct QuorumRoleChanged {
  BrokerId node;
  bool is_voter = true;
  QuorumRole role = QuorumRole::unattached;
  LeaderEpoch epoch{0};
  BrokerId leader;
  BrokerId voted_for;
  RoleReason reason = RoleReason::started;
};
KSIM_EVENT(QuorumRoleChanged, node, is_voter, role, epoch, leader, voted_for, reason)

/// The process runs on, but neither fetches metadata nor answers the quorum again.
struct RaftThreadDied {
  std::string_view cause;
};
KSIM_EVENT(RaftThreadDied, cause)

}  // namespace ksim
