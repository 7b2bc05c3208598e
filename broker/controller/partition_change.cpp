#include "broker/controller/partition_change.hpp"

#include <algorithm>
#include <utility>

namespace ksim {
namespace {

void drop(BrokerList& brokers, BrokerId broker) {
  brokers.erase(std::remove(brokers.begin(), brokers.end(), broker), brokers.end());
}

bool changes_nothing(const PartitionChangeRecord& record) {
  return !record.isr && !record.eligible_leader_replicas && !record.last_known_elr && !record.directories &&
         record.leader == PartitionChangeRecord::same_leader &&
         record.leader_recovery_state == PartitionChangeRecord::same_recovery_state;
}

}  // namespace

PartitionChange::PartitionChange(const ClusterState& cluster, PartitionId id, Mode mode)
    : cluster_(cluster),
      partition_(*cluster.image().partition(id)),
      mode_(mode),
      isr_(to_list(partition_.isr)),
      elr_(to_list(partition_.elr)),
      record_{.partition_id = id.index, .topic_id = id.topic} {}

PartitionChange::PartitionChange(const ClusterState& cluster, PartitionId id)
    : PartitionChange(cluster, id,
                      cluster.policy(id.topic).unclean_elections ? Mode::unclean : Mode::online) {}

PartitionChange& PartitionChange::without(BrokerId broker) {
  excluded_ = broker;
  drop(isr_, broker);
  return *this;
}

PartitionChange& PartitionChange::without_unclean(BrokerId broker) {
  unclean_ = broker;
  return without(broker);
}

PartitionChange& PartitionChange::with_active(BrokerId broker) {
  activated_ = broker;
  return *this;
}

PartitionChange& PartitionChange::with_isr(BrokerList isr, bool recovering) {
  isr_ = std::move(isr);
  if (recovering != partition_.recovering) {
    record_.leader_recovery_state =
        recovering ? LeaderRecoveryState::recovering : LeaderRecoveryState::recovered;
  }
  return *this;
}

PartitionChange& PartitionChange::with_directory(BrokerId broker, Uuid directory) {
  DirectoryList directories = cluster_.image().directories(partition_);
  const auto index = std::ranges::find(partition_.replicas, broker) - partition_.replicas.begin();
  if (std::exchange(directories.at(static_cast<std::size_t>(index)), directory) != directory) {
    record_.directories = std::move(directories);
  }
  return *this;
}

std::optional<PartitionChangeRecord> PartitionChange::build() {
  update_elr();
  const Winner winner = elect();
  if (winner.broker != partition_.leader) install(winner);
  record_replica_sets();
  record_last_known_leader();
  if (changes_nothing(record_)) return std::nullopt;
  return std::move(record_);
}

bool PartitionChange::build_into(MetadataRecords& records) {
  std::optional<PartitionChangeRecord> record = build();
  if (record) records.emplace_back(std::move(*record));
  return record.has_value();
}

// A replica that is still assigned to a wiped broker's old directory counts as offline.
bool PartitionChange::may_lead(BrokerId broker) const {
  const BrokerImage* registration = cluster_.image().broker(broker);
  return registration != nullptr && broker != excluded_ && (broker == activated_ || registration->active()) &&
         cluster_.image().directory(partition_, broker) == registration->directory;
}

bool PartitionChange::may_lead_cleanly(BrokerId broker) const {
  return contains(isr_.empty() ? elr_ : isr_, broker) && may_lead(broker);
}

// Candidates are taken in assignment order: the controller does not know whose log is longest.
PartitionChange::Winner PartitionChange::elect() const {
  const ReplicaList& replicas = partition_.replicas;
  if (mode_ == Mode::preferred && may_lead_cleanly(replicas[0])) return {replicas[0]};
  if (may_lead_cleanly(partition_.leader)) return {partition_.leader};
  for (const BrokerId replica : replicas) {
    if (may_lead_cleanly(replica)) return {replica};
  }
  if (cluster_.elr_enabled() && isr_.empty() && elr_.empty() && may_lead(partition_.last_known_elr)) {
    return {partition_.last_known_elr, true};
  }
  for (const BrokerId replica : replicas) {
    if (mode_ == Mode::unclean && may_lead(replica)) return {replica, true};
  }
  return {};
}

// Below min ISR the high watermark stands still, so whoever leaves the ISR then stays complete.
void PartitionChange::update_elr() {
  const auto min_isr = static_cast<std::size_t>(cluster_.policy(record_.topic_id).min_isr);
  if (!cluster_.elr_enabled() || isr_.size() >= min_isr) {
    elr_.clear();
    return;
  }
  elr_.insert(elr_.end(), partition_.isr.begin(), partition_.isr.end());
  for (const BrokerId member : isr_) drop(elr_, member);
  drop(elr_, unclean_);
  std::ranges::sort(elr_);
}

void PartitionChange::install(Winner winner) {
  record_.leader = winner.broker;
  if (winner.unclean) {
    record_.isr = isr_ = {winner.broker};
    elr_.clear();
    if (!partition_.recovering) record_.leader_recovery_state = LeaderRecoveryState::recovering;
  } else if (contains(elr_, winner.broker)) {
    isr_ = {winner.broker};
    drop(elr_, winner.broker);
  }
}

void PartitionChange::record_replica_sets() {
  if (!std::ranges::equal(elr_, partition_.elr)) record_.eligible_leader_replicas = elr_;
  // Without ELR the last member stays listed, since nothing else says who is complete.
  if (isr_.empty() && !cluster_.elr_enabled()) return;
  if (!std::ranges::equal(isr_, partition_.isr)) record_.isr = isr_;
}

void PartitionChange::record_last_known_leader() {
  if (!cluster_.elr_enabled()) return;
  const bool remembered = partition_.last_known_elr.valid();
  if (record_.leader == BrokerId() && !remembered) {
    record_.last_known_elr = BrokerList{partition_.leader};
  } else if (record_.leader.valid() && remembered) {
    record_.last_known_elr = BrokerList();
  }
}

}  // namespace ksim
