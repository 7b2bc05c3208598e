#include "broker/clients/consumer/assignment.hpp"

#include <algorithm>
#include <utility>

namespace ksim {

using State = AssignedPartition::State;

Assignment::Assignment(ClusterClient& client, OffsetReset reset_policy,
                       const std::vector<std::string>& topics)
    : client_(client), reset_policy_(reset_policy) {
  for (const std::string& name : topics) {
    TopicRoutes& routes = client.metadata().topic(name);
    if (routes.tracked) continue;
    client.track(routes);
    topics_.push_back({routes});
  }
}

const AssignedPartition* Assignment::find(std::string_view topic, std::int32_t index) const {
  for (const Topic& candidate : topics_) {
    if (candidate.routes.name == topic) return find({candidate.routes.id, index});
  }
  return nullptr;
}

void Assignment::follow_metadata() {
  for (Topic& topic : topics_) {
    while (topic.partitions.size() < topic.routes.partitions.size()) {
      topic.partitions.push_back({topic.routes, {{}, static_cast<std::int32_t>(topic.partitions.size())}});
    }
    for (AssignedPartition& partition : topic.partitions) {
      const bool exists = partition.id.index < std::ssize(topic.routes.partitions);
      if (exists && partition.id.topic != topic.routes.id) adopt(partition);
      if (std::exchange(partition.parked, false)) mark_changed(partition);
      follow_leader(partition);
    }
  }
}

// Positions go by name, as in Java, so they carry over to a re-created topic.
void Assignment::adopt(AssignedPartition& partition) {
  by_id_.erase(partition.id);
  partition.id.topic = partition.topic.id;
  by_id_[partition.id] = &partition;
  client_.process().emit(PartitionAssigned{partition.id});
  if (partition.position.valid()) {
    client_.process().emit(PositionReset{partition.id, {}, partition.position, PositionReason::initial});
    enter(partition, partition.state);
  } else {
    reset(partition, StuckReason::no_offset);
  }
}

void Assignment::follow_leader(AssignedPartition& partition) {
  if (partition.state == State::resetting || partition.state == State::stuck) return;
  const PartitionRoute route = partition.topic.route(partition.id.index);
  if (route.leader == nullptr) {
    if (partition.leader == nullptr) client_.request_refresh();
    return;
  }
  if (route.leader == partition.leader && route.epoch == partition.leader_epoch) return;
  partition.leader = route.leader;
  partition.leader_epoch = route.epoch;
  const bool can_validate =
      client_.has().consumer_validates_position && partition.position_epoch.valid() && route.epoch.valid();
  enter(partition, can_validate ? State::validating : State::fetching);
}

void Assignment::refused(AssignedPartition& partition) {
  client_.request_refresh();
  if (partition.topic.route(partition.id.index).leader != nullptr) {
    follow_leader(partition);
    return;
  }
  partition.parked = true;
  mark_changed(partition);
}

void Assignment::reset(AssignedPartition& partition, StuckReason without_policy) {
  if (reset_policy_ == OffsetReset::none) {
    give_up(partition, without_policy);
  } else {
    enter(partition, State::resetting);
  }
}

void Assignment::complete_reset(AssignedPartition& partition, Offset offset) {
  const Offset from = std::exchange(partition.position, offset);
  partition.position_epoch = {};
  partition.leader = nullptr;
  enter(partition, State::fetching);
  follow_leader(partition);
  const PositionReason reason = from.valid() ? PositionReason::out_of_range : PositionReason::initial;
  client_.process().emit(PositionReset{partition.id, from, offset, reason});
}

void Assignment::complete_validation(AssignedPartition& partition, LeaderEpoch epoch, Offset end) {
  if (!epoch.valid() || !end.valid()) {
    reset(partition, StuckReason::log_truncation);
  } else if (end >= partition.position) {
    enter(partition, State::fetching);
    client_.process().emit(PositionValidated{partition.id});
  } else if (reset_policy_ == OffsetReset::none) {
    give_up(partition, StuckReason::log_truncation);
  } else {
    const Offset from = partition.position;
    advance(partition, end, epoch);
    enter(partition, State::fetching);
    client_.process().emit(PositionReset{partition.id, from, end, PositionReason::truncation_detected});
  }
}

void Assignment::give_up(AssignedPartition& partition, StuckReason reason) {
  enter(partition, State::stuck);
  failures_.push_back({reason, partition.topic.name, partition.id.index, partition.position});
  client_.process().emit(ConsumerStuck{partition.id, partition.position, reason});
}

void Assignment::enter(AssignedPartition& partition, State state) {
  partition.state = state;
  partition.parked = false;
  partition.retry_at = {};
  ++partition.version;
  mark_changed(partition);
  if (!partition.settled() && !std::exchange(partition.in_unsettled, true)) unsettled_.push_back(&partition);
}

const std::vector<AssignedPartition*>& Assignment::unsettled() {
  std::erase_if(unsettled_, [](AssignedPartition* partition) {
    partition->in_unsettled = !partition->settled();
    return partition->settled();
  });
  return unsettled_;
}

}  // namespace ksim
