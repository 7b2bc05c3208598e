#include "broker/controller/membership.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>

#include "broker/controller/partition_change.hpp"
#include "broker/metadata/coordinator_link.hpp"

namespace ksim {
namespace {

using Change = BrokerRegistrationChangeRecord;

// Kafka finds expired sessions in the order of a hash table, so which broker goes first depends on epochs.
std::int64_t hash_order(BrokerId broker, BrokerEpoch epoch) {
  constexpr std::int64_t bucket_mask = 15;
  return (std::int64_t{31} * broker.value + epoch.value) & bucket_mask;
}

Offset last_offset(const Decision& decision, Offset next_offset) {
  return next_offset + (std::ssize(decision.records) - 1);
}

}  // namespace

Membership::Membership(const ClusterState& cluster, sim::Time now) : cluster_(cluster) {
  for (const BrokerImage& broker : cluster.image().brokers()) {
    progress_[broker.id].registered_at = Offset(broker.epoch.value);
    if (!broker.fenced) last_contact_[{broker.id, broker.epoch}] = now;
  }
}

Decision Membership::register_broker(const BrokerRegistrationRequest& request, sim::Time now,
                                     Offset next_offset, BrokerRegistrationResponse& response) {
  const BrokerImage* existing = cluster_.image().broker(request.broker_id);
  const bool repeated = existing != nullptr && existing->incarnation == request.incarnation_id;
  if (request.cluster_id != cluster_id) {
    response.error_code = ErrorCode::inconsistent_cluster_id;
  } else if (existing != nullptr && !repeated && has_live_session(*existing, now)) {
    response.error_code = ErrorCode::duplicate_broker_registration;
  } else if (request.log_dirs.size() > 1 || request.listeners.empty()) {
    response.error_code = ErrorCode::invalid_registration;
  }
  if (response.error_code != ErrorCode::none) return {};

  RegisterBrokerRecord record{.broker_id = request.broker_id,
                              .incarnation_id = request.incarnation_id,
                              .broker_epoch = BrokerEpoch(next_offset.value),
                              .end_points = request.listeners,
                              .features = request.features,
                              .rack = request.rack};
  if (has().directory_ids) record.log_dirs = request.log_dirs;
  Decision decision;
  if (repeated) {
    amend(*existing, record);
  } else if (existing != nullptr) {
    decision = retire_previous_life(*existing, request.previous_broker_epoch);
  }
  response.broker_epoch = record.broker_epoch;
  decision.records.emplace_back(std::move(record));
  progress_[request.broker_id] = {.registered_at = last_offset(decision, next_offset)};
  return decision;
}

// Old releases give a new epoch, which the broker never hears of if this request is a late copy.
void Membership::amend(const BrokerImage& existing, RegisterBrokerRecord& record) {
  if (has().registration_keeps_epoch) record.broker_epoch = existing.epoch;
  if (!has().registration_keeps_fencing) return;
  record.fenced = existing.fenced;
  record.in_controlled_shutdown = existing.in_controlled_shutdown;
  if (const auto found = last_contact_.find({existing.id, existing.epoch}); found != last_contact_.end())
    last_contact_[{existing.id, record.broker_epoch}] = sim::Time(found->second);
}

Decision Membership::heartbeat(const BrokerHeartbeatRequest& request, sim::Time now, Offset next_offset,
                               BrokerHeartbeatResponse& response) {
  const Session session{request.broker_id, request.broker_epoch};
  last_contact_[session] = now;
  if (!cluster_.has_epoch(request.broker_id, request.broker_epoch)) {
    response.error_code = ErrorCode::stale_broker_epoch;
    return {};
  }
  const BrokerImage& broker = *cluster_.image().broker(request.broker_id);
  const Status current = status_of(broker);
  const Status next = next_status(current, request);
  Decision decision = next == current ? Decision{} : enter(next, broker);

  Progress& progress = progress_.at(broker.id);
  progress.applied = request.current_metadata_offset;
  if (next == Status::shutting_down && (next != current || !has().shutdown_offset_fixed)) {
    progress.handed_over_at = last_offset(decision, next_offset);
  }
  response.is_caught_up = progress.applied >= progress.registered_at;
  response.is_fenced = next == Status::fenced || next == Status::shut_down;
  response.should_shut_down = next == Status::shut_down;
  if (response.is_fenced && !has().session_outlasts_fencing) last_contact_.erase(session);
  return decision;
}

std::optional<Decision> Membership::expire_one_session(sim::Time now) {
  std::optional<Session> first;
  for (const auto& [session, contact] : last_contact_) {
    if (!has_expired(contact, now)) continue;
    if (!first || expires_before(session, *first)) first = session;
  }
  if (!first) return std::nullopt;
  last_contact_.erase(*first);
  const auto [broker, epoch] = *first;
  if (!cluster_.has_epoch(broker, epoch)) return Decision{};
  return fence(*cluster_.image().broker(broker), ChangeReason::broker_fenced);
}

sim::Duration Membership::time_to_next_check(sim::Time now, bool expired_one) const {
  const sim::Duration timeout = cluster_.config().broker_session_timeout;
  if (has().session_outlasts_fencing) {
    return expired_one ? std::chrono::milliseconds(10)
                       : std::max<sim::Duration>(timeout / 8, std::chrono::milliseconds(1));
  }
  sim::Time oldest = now;
  for (const auto& [session, contact] : last_contact_) oldest = std::min(oldest, contact);
  return std::max(oldest + timeout - now, sim::Duration::zero()) + sim::Duration(1);
}

bool Membership::expires_before(Session a, Session b) const {
  return has().session_outlasts_fencing ? std::apply(hash_order, a) < std::apply(hash_order, b)
                                        : last_contact_.at(a) < last_contact_.at(b);
}

bool Membership::has_expired(sim::Time last_contact, sim::Time now) const {
  return now - last_contact > cluster_.config().broker_session_timeout;
}

bool Membership::has_live_session(const BrokerImage& broker, sim::Time now) const {
  const auto found = last_contact_.find({broker.id, broker.epoch});
  return found != last_contact_.end() && !has_expired(found->second, now);
}

Membership::Status Membership::status_of(const BrokerImage& broker) const {
  if (broker.fenced) return Status::fenced;
  return progress_.at(broker.id).handed_over_at.valid() ? Status::shutting_down : Status::unfenced;
}

Membership::Status Membership::next_status(Status current, const BrokerHeartbeatRequest& request) const {
  const Progress& progress = progress_.at(request.broker_id);
  if (current == Status::shutting_down) {
    const bool done =
        !cluster_.leads_anything(request.broker_id) && all_active_brokers_applied(progress.handed_over_at);
    return done ? Status::shut_down : current;
  }
  if (request.want_shut_down) {
    const bool must_hand_over =
        current == Status::unfenced && !request.want_fence && cluster_.leads_anything(request.broker_id);
    return must_hand_over ? Status::shutting_down : Status::shut_down;
  }
  if (request.want_fence) return Status::fenced;
  return request.current_metadata_offset >= progress.registered_at ? Status::unfenced : current;
}

bool Membership::all_active_brokers_applied(Offset offset) const {
  return std::ranges::all_of(cluster_.image().brokers(), [&](const BrokerImage& broker) {
    return status_of(broker) != Status::unfenced || progress_.at(broker.id).applied >= offset;
  });
}

Decision Membership::enter(Status status, const BrokerImage& broker) {
  if (status == Status::fenced) return fence(broker, ChangeReason::broker_fenced);
  if (status == Status::shut_down) return fence(broker, ChangeReason::controlled_shutdown);
  if (status == Status::unfenced) {
    Decision decision{{ChangeReason::broker_unfenced, broker.id},
                      {Change{broker.id, broker.epoch, Change::Fencing::unfence}}};
    // Any leaderless partition may gain from this election, even one that the broker does not hold.
    for (const PartitionId id : cluster_.leaderless()) {
      PartitionChange(cluster_, id).with_active(broker.id).build_into(decision.records);
    }
    return decision;
  }
  Decision decision{{ChangeReason::controlled_shutdown, broker.id}};
  // Before KIP-841 no record says so, and the broker can rejoin an ISR, or be elected, on its way out.
  if (!broker.in_controlled_shutdown && has().fenced_brokers_leave_isr) {
    decision.records.emplace_back(
        Change{.broker_id = broker.id, .broker_epoch = broker.epoch, .in_controlled_shutdown = true});
  }
  remove_from_isrs(broker.id, decision.records);
  return decision;
}

Decision Membership::fence(const BrokerImage& broker, ChangeReason reason) {
  Decision decision{{reason, broker.id}};
  remove_from_isrs(broker.id, decision.records);
  decision.records.emplace_back(Change{broker.id, broker.epoch, Change::Fencing::fence});
  progress_.at(broker.id).handed_over_at = Offset();
  return decision;
}

// Only now does the controller learn whether the broker stopped cleanly, and so may have lost data.
Decision Membership::retire_previous_life(const BrokerImage& broker, BrokerEpoch clean_shutdown_epoch) const {
  // Without ELR it does not ask.
  const bool clean = clean_shutdown_epoch == broker.epoch || !cluster_.elr_enabled();
  Decision decision{{clean ? ChangeReason::clean_restart : ChangeReason::unclean_restart, broker.id}};
  if (clean) {
    if (has().session_outlasts_fencing) remove_from_isrs(broker.id, decision.records);
    return decision;
  }
  for (const PartitionId id : cluster_.assigned_to(broker.id)) {
    const PartitionState& partition = *cluster_.image().partition(id);
    if (contains(partition.isr, broker.id) || contains(partition.elr, broker.id)) {
      PartitionChange(cluster_, id).without_unclean(broker.id).build_into(decision.records);
    }
  }
  return decision;
}

void Membership::remove_from_isrs(BrokerId broker, MetadataRecords& records) const {
  for (const PartitionId id : cluster_.assigned_to(broker)) {
    if (contains(cluster_.image().partition(id)->isr, broker)) {
      PartitionChange(cluster_, id).without(broker).build_into(records);
    }
  }
}

}  // namespace ksim
