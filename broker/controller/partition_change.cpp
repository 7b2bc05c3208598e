#include "broker/controller/partition_change.hpp"

#include <algorithm>
#include <utility>

namespace ksim {
namespace {

void drop(BrokerList& brokers, BrokerId broker) {
  brokers.erase(std::remove(brokers.begin(), brokers.end(), broker), brokers.end());
}

bool contains_all(const BrokerList& brokers, const auto& wanted) {
  return std::ranges::all_of(wanted, [&](BrokerId broker) { return contains(brokers, broker); });
}

bool changes_nothing(const PartitionChangeRecord& record) {
  return !record.isr && !record.eligible_leader_replicas && !record.last_known_elr && !record.directories &&
         !record.replicas && !record.adding_replicas && !record.removing_replicas &&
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
      replicas_(to_list(partition_.replicas)),
      reassignment_(cluster.image().reassignment(id)),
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
  directories.resize(partition_.replicas.size());
  const auto index = std::ranges::find(partition_.replicas, broker) - partition_.replicas.begin();
  if (std::exchange(directories.at(static_cast<std::size_t>(index)), directory) != directory) {
    record_.directories = std::move(directories);
  }
  return *this;
}

PartitionChange& PartitionChange::with_replicas(BrokerList replicas, Reassignment reassignment) {
  replicas_ = std::move(replicas);
  reassignment_ = std::move(reassignment);
  return *this;
}

std::optional<PartitionChangeRecord> PartitionChange::build() {
  complete_reassignment();
  update_elr();
  const ChosenLeader winner = choose_leader(
      {as_span(replicas_), as_span(isr_), partition_.leader, as_span(elr_), partition_.last_known_elr}, mode_,
      [this](BrokerId broker) { return may_lead(broker); });
  if (winner.broker != partition_.leader) {
    install(winner);
  } else if (needs_new_epoch()) {
    record_.leader = partition_.leader;
  }
  record_replica_sets();
  record_assignment();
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
  if (registration == nullptr || broker == excluded_) return false;
  if (broker != activated_ && !registration->active()) return false;
  const Uuid directory = cluster_.image().directory(partition_, broker);
  return !directory.valid() || !registration->directory.valid() || directory == registration->directory;
}

// Any change to the partition can be the one that ends its reassignment.
void PartitionChange::complete_reassignment() {
  if (!reassignment_.in_progress()) return;
  const auto& [adding, removing] = reassignment_;
  BrokerList isr = without_any(as_span(isr_), removing);
  BrokerList replicas = without_any(as_span(replicas_), removing);
  const Switches& has = cluster_.config().has;
  const bool awaits_all = has.reassignment_awaits_targets &&
                          (!has.reassignment_passes_laggards || adding.size() < removing.size());
  const bool awaits_added = !has.reassignment_awaits_targets || has.reassignment_passes_laggards;
  if (isr.empty() || (awaits_all && !contains_all(isr, replicas))) return;
  if (awaits_added && !contains_all(isr, adding)) return;
  isr_ = std::move(isr);
  with_replicas(std::move(replicas), {});
}

bool PartitionChange::needs_new_epoch() const {
  return !contains_all(replicas_, partition_.replicas) ||
         (!cluster_.config().has.isr_shrink_keeps_epoch && !contains_all(isr_, partition_.isr));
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

void PartitionChange::install(ChosenLeader winner) {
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

void PartitionChange::record_assignment() {
  const MetadataImage& image = cluster_.image();
  const Reassignment& before = image.reassignment(record_.partition());
  if (reassignment_.adding != before.adding) record_.adding_replicas = reassignment_.adding;
  if (reassignment_.removing != before.removing) record_.removing_replicas = reassignment_.removing;
  if (std::ranges::equal(replicas_, partition_.replicas)) return;
  record_.replicas = replicas_;
  if (!cluster_.config().has.directory_ids) return;
  DirectoryList& directories = record_.directories.emplace();
  for (const BrokerId broker : replicas_) {
    directories.push_back(contains(partition_.replicas, broker) ? image.directory(partition_, broker)
                                                                : image.broker(broker)->directory);
  }
}

void PartitionChange::record_last_known_leader() {
  if (!cluster_.elr_enabled()) return;
  const bool remembered = partition_.last_known_elr.valid();
  if (record_.leader == BrokerId() && partition_.leader.valid() && !remembered) {
    record_.last_known_elr = BrokerList{partition_.leader};
  } else if (record_.leader.valid() && remembered) {
    record_.last_known_elr = BrokerList();
  }
}

}  // namespace ksim
