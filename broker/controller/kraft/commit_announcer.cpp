#include "broker/controller/kraft/commit_announcer.hpp"

#include <algorithm>
#include <string>
#include <utility>

namespace ksim {
namespace {

Election election_in(const PartitionChangeRecord& change, const PartitionState& before, ChangeCause cause) {
  if (!change.leader.valid() || change.leader == before.leader) return Election::none;
  if (change.leader_recovery_state != LeaderRecoveryState::recovering) {
    // The proposal that ends a reassignment can make its newcomer the leader.
    if (contains(before.isr, change.leader) || cause.reason == ChangeReason::leader_proposal)
      return Election::from_isr;
    if (contains(before.elr, change.leader)) return Election::from_elr;
  }
  const auto disqualified = [&](BrokerId member) {
    return cause.reason == ChangeReason::unclean_restart && member == cause.broker;
  };
  const bool last_known =
      change.leader == before.last_known_elr && std::ranges::all_of(before.elr, disqualified);
  return last_known ? Election::last_known_leader : Election::unclean;
}

}  // namespace

// Winning proves nothing yet: votes can arrive long after a later leader has moved on.
void CommitAnnouncer::note_election(const MetadataLog& log) {
  history_ends_.reset();
  if (log.precedes_snapshots(notes_.next_offset)) return;
  if (!log.holds_record({notes_.epoch, notes_.next_offset})) history_ends_ = log.end_of_epoch(notes_.epoch);
}

bool CommitAnnouncer::reconcile() {
  if (!history_ends_) return false;
  notes_ = {.next_offset = std::min(notes_.next_offset, history_ends_->end_offset),
            .epoch = history_ends_->epoch};
  return true;
}

void CommitAnnouncer::begin_batch(BatchView batch) {
  batch_ = {batch.leader_epoch(), batch.next_offset()};
  events_ = 0;
  new_topic_ = {};
}

void CommitAnnouncer::apply(MetadataImage& image, const MetadataRecord& record, Offset offset) {
  policies_.note(record);
  const auto* created = std::get_if<PartitionRecord>(&record);
  const auto* setting = std::get_if<ConfigRecord>(&record);
  const bool continues_topic =
      (created != nullptr && created->topic_id == new_topic_) ||
      (setting != nullptr && new_topic_.valid() && image.topic(new_topic_)->partitions.empty());
  if (offset < notes_.next_offset || continues_topic) {
    image.apply(record);
    return;
  }
  announce_new_topic(image);
  const ChangeCause cause = cause_of(offset);
  if (std::holds_alternative<PartitionChangeRecord>(record)) {
    change_partition(image, record, cause);
  } else if (std::holds_alternative<BrokerRegistrationChangeRecord>(record)) {
    change_broker(image, record, cause);
  } else if (std::holds_alternative<RemoveTopicRecord>(record)) {
    delete_topic(image, record);
  } else if (std::holds_alternative<ClearElrRecord>(record)) {
    clear_elrs(image, record, cause);
  } else {
    image.apply(record);
  }
  if (const auto* topic = std::get_if<TopicRecord>(&record)) {
    new_topic_ = topic->topic_id;
    first_new_partition_ = 0;
  } else if (created != nullptr) {
    new_topic_ = created->topic_id;
    first_new_partition_ = created->partition_id;
  } else if (setting != nullptr && cause.reason == ChangeReason::settings_changed) {
    announce_setting(image, *setting);
  }
  if (const auto* registration = std::get_if<RegisterBrokerRecord>(&record)) {
    const bool unclean = cause.reason == ChangeReason::unclean_restart;
    announce_broker(*image.broker(registration->broker_id),
                    unclean ? BrokerChange::registered_unclean : BrokerChange::registered,
                    has_elr(image) && cause.reason != ChangeReason::created);
  }
}

void CommitAnnouncer::end_batch(const MetadataImage& image) {
  announce_new_topic(image);
  if (events_ > 0) emit(MetadataCommitted{image.offset()});
  if (batch_.end_offset <= notes_.next_offset) return;
  notes_.next_offset = batch_.end_offset;
  notes_.epoch = batch_.epoch;
  notes_.emitted_events = 0;
  notes_.causes.erase(notes_.causes.begin(), notes_.causes.lower_bound({batch_.epoch, batch_.end_offset}));
}

// Counted first, because a subscriber may kill the process, or pause it until another has finished the batch.
template <class Event>
void CommitAnnouncer::emit(const Event& event) {
  if (batch_.end_offset <= notes_.next_offset || ++events_ <= notes_.emitted_events) return;
  notes_.emitted_events = events_;
  process_.emit(event);
}

ChangeCause CommitAnnouncer::cause_of(Offset offset) const {
  const auto found = notes_.causes.lower_bound({batch_.epoch, offset});
  return found == notes_.causes.end() ? ChangeCause{} : found->second;
}

void CommitAnnouncer::announce_new_topic(const MetadataImage& image) {
  if (!new_topic_.valid()) return;
  const TopicImage& topic = *image.topic(std::exchange(new_topic_, {}));
  const auto partitions = static_cast<std::int32_t>(topic.partitions.size());
  if (first_new_partition_ == 0) {
    emit(TopicCreated{topic.id, topic.name, partitions});
  } else {
    emit(PartitionsAdded{topic.id, partitions});
  }
  for (std::int32_t index = first_new_partition_; index < partitions; ++index) {
    announce_partition(image, {topic.id, index}, Election::none, {});
  }
}

void CommitAnnouncer::announce_partition(const MetadataImage& image, PartitionId id, Election election,
                                         ChangeCause cause) {
  const PartitionState& state = *image.partition(id);
  emit(PartitionCommitted{.partition = id,
                          .leader = state.leader,
                          .leader_epoch = state.leader_epoch,
                          .partition_epoch = state.partition_epoch,
                          .replicas = state.replicas.span(),
                          .isr = state.isr.span(),
                          .elr = state.elr.span(),
                          .min_isr = policies_.of(image, id.topic).min_isr,
                          .election = election,
                          .reason = cause.reason,
                          .broker = cause.broker,
                          .adding = as_span(image.reassignment(id).adding),
                          .removing = as_span(image.reassignment(id).removing)});
}

void CommitAnnouncer::announce_broker(const BrokerImage& broker, BrokerChange change, bool shutdown_judged) {
  emit(BrokerCommitted{broker.id, broker.epoch, broker.fenced, broker.in_controlled_shutdown, change,
                       shutdown_judged});
}

void CommitAnnouncer::announce_setting(const MetadataImage& image, const ConfigRecord& record) {
  SettingCommitted event{.name = record.name, .removed = !record.value};
  if (record.value) event.value = *record.value;
  if (record.resource_type == ConfigRecord::Resource::topic) {
    event.topic = image.topic(record.resource_name)->id;
  } else {
    event.broker = broker_resource(record.resource_name);
  }
  emit(event);
}

void CommitAnnouncer::clear_elrs(MetadataImage& image, const MetadataRecord& record, ChangeCause cause) {
  const std::vector<PartitionId> cleared = image.partitions_cleared_by(std::get<ClearElrRecord>(record));
  image.apply(record);
  for (const PartitionId id : cleared) announce_partition(image, id, Election::none, cause);
}

void CommitAnnouncer::change_partition(MetadataImage& image, const MetadataRecord& record,
                                       ChangeCause cause) {
  const auto& change = std::get<PartitionChangeRecord>(record);
  const Election election = election_in(change, *image.partition(change.partition()), cause);
  image.apply(record);
  announce_partition(image, change.partition(), election, cause);
}

void CommitAnnouncer::change_broker(MetadataImage& image, const MetadataRecord& record, ChangeCause cause) {
  const auto& change = std::get<BrokerRegistrationChangeRecord>(record);
  const BrokerImage& broker = *image.broker(change.broker_id);
  const bool was_fenced = broker.fenced;
  image.apply(record);
  if (change.in_controlled_shutdown) {
    announce_broker(broker, BrokerChange::shutting_down);
  } else if (was_fenced && !broker.fenced) {
    announce_broker(broker, BrokerChange::unfenced);
  } else if (!was_fenced && broker.fenced) {
    const bool asked = cause.reason == ChangeReason::controlled_shutdown;
    announce_broker(broker, asked ? BrokerChange::shut_down : BrokerChange::session_expired);
  }
}

void CommitAnnouncer::delete_topic(MetadataImage& image, const MetadataRecord& record) {
  const Uuid id = std::get<RemoveTopicRecord>(record).topic_id;
  const std::string name = image.topic(id)->name;
  image.apply(record);
  emit(TopicDeleted{id, name});
}

}  // namespace ksim
