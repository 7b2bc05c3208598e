#include "scenarios/checks/cluster_view.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "sim/kernel/assert.hpp"

namespace ksim {
namespace {

// Marks the versions of a metadata batch that has not closed yet.
constexpr Offset open_batch{};

template <class T>
const T* version_at(const std::vector<Version<T>>& versions, Offset offset) {
  for (auto version = versions.rbegin(); version != versions.rend(); ++version) {
    if (version->offset != open_batch && version->offset <= offset) return &version->value;
  }
  return nullptr;
}

// Keeps what a broker that has applied `offset`, or more, can believe.
template <class T>
void drop_versions_before(std::vector<Version<T>>& versions, Offset offset) {
  auto needed =
      std::ranges::partition_point(versions, [offset](const auto& v) { return v.offset <= offset; });
  if (needed != versions.begin()) versions.erase(versions.begin(), --needed);
}

std::string_view topic_of(const PartitionView& partition) {
  return std::string_view(partition.name).substr(0, partition.name.rfind('-'));
}

}  // namespace

BrokerList Roles::osr() const {
  BrokerList outside;
  for (const BrokerId broker : ar) {
    if (!contains(isr, broker)) outside.push_back(broker);
  }
  return outside;
}

const PartitionView* ClusterView::partition(std::string_view topic, std::int32_t index) const {
  const auto found = topic_by_name_.find(topic);
  if (found == topic_by_name_.end() || static_cast<std::size_t>(index) >= found->second->size())
    return nullptr;
  return (*found->second)[static_cast<std::size_t>(index)];
}

std::vector<const PartitionView*> ClusterView::live_partitions() const {
  std::vector<const PartitionView*> live;
  for (const auto& [name, topic] : topic_by_name_) live.insert(live.end(), topic->begin(), topic->end());
  return live;
}

const BrokerView* ClusterView::broker(BrokerId id) const {
  const auto found = broker_by_id_.find(id);
  return found == broker_by_id_.end() ? nullptr : found->second;
}

const ConsumerView& ClusterView::consumer(sim::HostId host) const {
  static const ConsumerView idle;
  return host.value < consumers_.size() ? consumers_[host.value] : idle;
}

std::vector<const PartitionView*> ClusterView::assignment(const ConsumerView& consumer) const {
  std::vector<const PartitionView*> assigned;
  for (const auto& [number, position] : consumer.positions) {
    if (!partitions_[number].deleted) assigned.push_back(&partitions_[number]);
  }
  std::ranges::sort(assigned, {},
                    [](const PartitionView* p) { return std::pair(topic_of(*p), p->id.index); });
  return assigned;
}

std::optional<Roles> ClusterView::roles_believed_by(BrokerId believer, const PartitionView& partition) const {
  const BrokerView* source = broker(believer);
  if (source == nullptr || !source->running) return std::nullopt;
  const bool up_to_date =
      partition.roles_offset != open_batch && partition.roles_offset <= source->metadata_offset;
  const Roles* in_metadata =
      up_to_date ? &partition.roles : version_at(partition.earlier_roles, source->metadata_offset);
  if (source->pushed) in_metadata = source->pushed_roles(partition);

  // A leader hears of its own ISR changes before the metadata brings them.
  const ReplicaView* replica = partition.replica(believer);
  if (replica != nullptr && replica->active &&
      (in_metadata == nullptr || replica->applied.partition_epoch > in_metadata->partition_epoch)) {
    Roles roles = replica->applied;
    if (in_metadata == nullptr) return roles;
    roles.elr = in_metadata->elr;
    roles.adding = in_metadata->adding;
    roles.removing = in_metadata->removing;
    return roles;
  }
  return in_metadata == nullptr ? std::nullopt : std::optional(*in_metadata);
}

std::optional<Registration> ClusterView::registration_believed_by(BrokerId believer,
                                                                  const BrokerView& subject) const {
  const BrokerView* source = broker(believer);
  if (source == nullptr || !source->running) return std::nullopt;
  if (source->pushed) return Registration{.fenced = !contains(source->pushed->live_brokers, subject.id)};
  const Registration* known = version_at(subject.registrations, source->metadata_offset);
  return known == nullptr ? std::nullopt : std::optional(*known);
}

std::optional<Offset> ClusterView::low_watermark(const PartitionView& partition, BrokerId leader) const {
  const ReplicaView* own = partition.replica(leader);
  if (own == nullptr || !own->has_log || !own->leads()) return std::nullopt;
  Offset lowest = own->log_start;
  for (const ReplicaView& follower : partition.replicas) {
    const BrokerView* host = broker(follower.broker);
    if (follower.broker == leader || host == nullptr || !contains(own->applied.ar, follower.broker)) continue;
    if (registration_believed_by(leader, *host).value_or(host->registration).fenced) continue;
    const bool has_reported = follower.reported_in == own->applied.leader_epoch;
    lowest = std::min(lowest, has_reported ? follower.reported_log_start : Offset{0});
  }
  return lowest;
}

BrokerView& ClusterView::add_broker(BrokerId id, sim::HostId host) {
  BrokerView& added = brokers_.emplace_back(BrokerView{.id = id, .host = host});
  broker_by_id_.emplace(id, &added);
  if (host.value >= broker_by_host_.size()) broker_by_host_.resize(std::size_t{host.value} + 1);
  broker_by_host_[host.value] = &added;
  return added;
}

ConsumerView& ClusterView::consumer_on(sim::HostId host) {
  if (host.value >= consumers_.size()) consumers_.resize(std::size_t{host.value} + 1);
  return consumers_[host.value];
}

void ClusterView::apply(const TopicCreated& event) {
  if (topic_by_id_.contains(event.topic)) return;
  Topic& topic = topics_.emplace_back();
  extend(topic, event.topic, event.name, event.partitions);
  topic_by_id_.emplace(event.topic, &topic);
  topic_by_name_.insert_or_assign(std::string(event.name), &topic);
}

void ClusterView::apply(const PartitionsAdded& event) {
  const auto found = topic_by_id_.find(event.topic);
  if (found != topic_by_id_.end())
    extend(*found->second, event.topic, topic_of(*found->second->front()), event.partitions);
}

void ClusterView::extend(Topic& topic, Uuid id, std::string_view name, std::int32_t partitions) {
  for (auto index = static_cast<std::int32_t>(topic.size()); index < partitions; ++index) {
    topic.push_back(
        &partitions_.emplace_back(PartitionView{.id = {id, index},
                                                .name = fmt::format("{}-{}", name, index),
                                                .number = static_cast<std::uint32_t>(partitions_.size())}));
  }
}

const std::vector<PartitionView*>& ClusterView::apply(const TopicDeleted& event) {
  const auto topic = topic_by_id_.find(event.topic);
  KSIM_ASSERT(topic != topic_by_id_.end());
  for (PartitionView* partition : *topic->second) partition->deleted = true;
  std::erase_if(topic_by_name_, [&](const auto& named) { return named.second == topic->second; });
  return *topic->second;
}

void ClusterView::apply(PartitionView& partition, const PartitionCommitted& event) {
  if (partition.replicas.empty()) {
    changed_partitions_.push_back(&partition);
  } else if (partition.roles_offset != open_batch) {
    partition.earlier_roles.push_back({partition.roles_offset, std::move(partition.roles)});
    changed_partitions_.push_back(&partition);
  }
  for (const BrokerId broker : event.replicas) {
    if (partition.replica(broker) != nullptr) continue;
    partition.replicas.push_back({.broker = broker});
    if (BrokerView* host = find_broker(broker)) host->partitions.push_back(partition.number);
  }
  partition.roles_offset = open_batch;
  partition.min_isr = event.min_isr;
  partition.roles = {.leader = event.leader,
                     .leader_epoch = event.leader_epoch,
                     .partition_epoch = event.partition_epoch,
                     .ar = {event.replicas.begin(), event.replicas.end()},
                     .isr = {event.isr.begin(), event.isr.end()},
                     .elr = {event.elr.begin(), event.elr.end()},
                     .adding = {event.adding.begin(), event.adding.end()},
                     .removing = {event.removing.begin(), event.removing.end()}};
}

void ClusterView::apply(const BrokerCommitted& event) {
  BrokerView* changed = find_broker(event.broker);
  if (changed == nullptr) return;
  changed->registration = {event.epoch, event.fenced, event.in_controlled_shutdown};
  if (std::ranges::find(changed_brokers_, changed) == changed_brokers_.end())
    changed_brokers_.push_back(changed);
}

void ClusterView::apply(const MetadataCommitted& event) {
  metadata_offset_ = event.offset;
  const Offset oldest = oldest_believed_offset();
  for (PartitionView* partition : changed_partitions_) {
    partition->roles_offset = event.offset;
    drop_versions_before(partition->earlier_roles, oldest);
  }
  for (BrokerView* changed : changed_brokers_) {
    changed->registrations.push_back({event.offset, changed->registration});
    drop_versions_before(changed->registrations, oldest);
  }
  changed_partitions_.clear();
  changed_brokers_.clear();
}

void ClusterView::process_exited(BrokerView& exited) {
  exited.running = false;
  exited.serving = false;
  exited.metadata_offset = Offset{};
  exited.pushed.reset();
  for (const std::uint32_t number : exited.partitions) {
    for (ReplicaView& replica : partitions_[number].replicas) {
      if (replica.broker == exited.id) replica.active = false;
    }
  }
}

bool ClusterView::select_topic(Uuid id) {
  const auto found = topic_by_id_.find(id);
  if (found == topic_by_id_.end()) return false;
  last_topic_ = found->second;
  last_topic_id_ = id;
  return true;
}

BrokerView* ClusterView::find_broker(BrokerId id) { return const_cast<BrokerView*>(broker(id)); }

// A broker that starts catches up to its own registration before it applies anything.
Offset ClusterView::oldest_believed_offset() const {
  Offset oldest = metadata_offset_;
  for (const BrokerView& each : brokers_) {
    if (!each.running || each.pushed) continue;
    const Offset registered_at{each.registration.epoch.value};
    oldest = std::min(oldest, each.metadata_offset.valid() ? each.metadata_offset : registered_at);
  }
  return oldest;
}

}  // namespace ksim
