#pragma once

#include <boost/container/flat_map.hpp>
#include <optional>
#include <utility>

#include "broker/controller/cluster_state.hpp"
#include "broker/controller/decision.hpp"
#include "broker/protocol/messages/broker_heartbeat.hpp"
#include "broker/protocol/messages/broker_registration.hpp"
#include "sim/kernel/time.hpp"

namespace ksim {

/// Registration, heartbeats, fencing and controlled shutdown, with the elections that they cause. Its own
/// state is not in the log, and starts afresh with each controller. `next_offset` is where a decision's first
/// record will go.
class Membership {
 public:
  /// Every unfenced broker gets a whole session from `now`.
  Membership(const ClusterState& cluster, sim::Time now);

  Decision register_broker(const BrokerRegistrationRequest& request, sim::Time now, Offset next_offset,
                           BrokerRegistrationResponse& response);
  Decision heartbeat(const BrokerHeartbeatRequest& request, sim::Time now, Offset next_offset,
                     BrokerHeartbeatResponse& response);
  /// Ends one expired session, if there is any.
  std::optional<Decision> expire_one_session(sim::Time now);
  /// When to call that again, given whether the last call found one.
  sim::Duration time_to_next_check(sim::Time now, bool expired_one) const;

 private:
  enum class Status { fenced, unfenced, shutting_down, shut_down };
  using Session = std::pair<BrokerId, BrokerEpoch>;

  struct Progress {
    /// Of its registration record.
    Offset registered_at;
    /// As of its last heartbeat.
    Offset applied;
    /// Valid during a controlled shutdown: what every active broker must apply before this one may exit.
    Offset handed_over_at;
  };

  const Switches& has() const { return cluster_.config().has; }
  void amend(const BrokerImage& existing, RegisterBrokerRecord& record);
  bool expires_before(Session a, Session b) const;
  bool has_expired(sim::Time last_contact, sim::Time now) const;
  bool has_live_session(const BrokerImage& broker, sim::Time now) const;
  Status status_of(const BrokerImage& broker) const;
  Status next_status(Status current, const BrokerHeartbeatRequest& request) const;
  bool all_active_brokers_applied(Offset offset) const;
  Decision enter(Status status, const BrokerImage& broker);
  Decision fence(const BrokerImage& broker, ChangeReason reason);
  Decision retire_previous_life(const BrokerImage& broker, BrokerEpoch clean_shutdown_epoch) const;
  void remove_from_isrs(BrokerId broker, MetadataRecords& records) const;

  const ClusterState& cluster_;
  // A broker cannot register again while its previous life has a session here.
  boost::container::flat_map<Session, sim::Time> last_contact_;
  boost::container::flat_map<BrokerId, Progress> progress_;
};

}  // namespace ksim
