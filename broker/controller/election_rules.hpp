#pragma once

// The choice of a leader, which is the same under ZooKeeper and KRaft.

#include <cstdint>

#include "broker/protocol/ids.hpp"

namespace ksim {

enum class ElectionMode : std::uint8_t {
  /// Keep the leader if it may stay, or else elect a replica that is known to be complete.
  online,
  /// The same, but the first replica comes before the current leader.
  preferred,
  /// As `online`, but any replica is better than none.
  unclean,
};

struct Candidates {
  /// In assignment order.
  BrokerSpan replicas;
  BrokerSpan isr;
  /// Leave it out to give the current leader no advantage.
  BrokerId leader;
  /// These two count only once the ISR is empty, and exist only with KIP-966.
  BrokerSpan elr;
  BrokerId last_known_leader;
};

struct ChosenLeader {
  /// None if nobody can lead.
  BrokerId broker;
  /// It is not known to hold all that was committed.
  bool unclean = false;
};

/// Candidates are taken in assignment order: a controller does not know whose log is longest.
/// `may_lead(BrokerId)` says whether a broker is alive and willing.
template <class MayLead>
ChosenLeader choose_leader(const Candidates& candidates, ElectionMode mode, const MayLead& may_lead) {
  const BrokerSpan complete = candidates.isr.empty() ? candidates.elr : candidates.isr;
  const auto may_lead_cleanly = [&](BrokerId broker) {
    return contains(complete, broker) && may_lead(broker);
  };
  const BrokerSpan replicas = candidates.replicas;
  if (mode == ElectionMode::preferred && may_lead_cleanly(replicas.front())) return {replicas.front()};
  if (may_lead_cleanly(candidates.leader)) return {candidates.leader};
  for (const BrokerId replica : replicas) {
    if (may_lead_cleanly(replica)) return {replica};
  }
  const BrokerId last = candidates.last_known_leader;
  if (complete.empty() && contains(replicas, last) && may_lead(last)) return {last, true};
  for (const BrokerId replica : replicas) {
    if (mode == ElectionMode::unclean && may_lead(replica)) return {replica, true};
  }
  return {};
}

}  // namespace ksim
