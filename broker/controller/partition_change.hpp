#pragma once

#include <optional>

#include "broker/controller/cluster_state.hpp"
#include "broker/controller/election_rules.hpp"

namespace ksim {

/// Works out one partition's next leader, ISR, ELR and replicas: Kafka's PartitionChangeBuilder. Say what is
/// wanted, then call build() once.
class PartitionChange {
 public:
  using Mode = ElectionMode;

  /// The partition must exist.
  PartitionChange(const ClusterState& cluster, PartitionId id, Mode mode);
  /// With the mode that the topic's unclean.leader.election.enable gives.
  PartitionChange(const ClusterState& cluster, PartitionId id);

  /// Takes the broker out of the ISR, and out of the election.
  PartitionChange& without(BrokerId broker);
  /// The same for a broker that may have lost data, which therefore leaves the ELR too.
  PartitionChange& without_unclean(BrokerId broker);
  /// Counts the broker as active, ahead of the record that says so.
  PartitionChange& with_active(BrokerId broker);
  PartitionChange& with_isr(BrokerList isr, bool recovering);
  PartitionChange& with_directory(BrokerId broker, Uuid directory);
  PartitionChange& with_replicas(BrokerList replicas, Reassignment reassignment);

  /// Nothing if nothing would change.
  std::optional<PartitionChangeRecord> build();
  /// False if nothing would change.
  bool build_into(MetadataRecords& records);

 private:
  bool may_lead(BrokerId broker) const;
  void complete_reassignment();
  void update_elr();
  void install(ChosenLeader winner);
  bool needs_new_epoch() const;
  void record_assignment();
  void record_replica_sets();
  void record_last_known_leader();

  const ClusterState& cluster_;
  const PartitionState& partition_;
  Mode mode_;
  BrokerList isr_;
  BrokerList elr_;
  BrokerList replicas_;
  Reassignment reassignment_;
  BrokerId excluded_;
  BrokerId unclean_;
  BrokerId activated_;
  PartitionChangeRecord record_;
};

}  // namespace ksim
