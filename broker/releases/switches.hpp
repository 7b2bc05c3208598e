#pragma once

namespace ksim {

/// The behaviours that changed between Kafka's releases, as one process has them. True is the later
/// behaviour. Code asks for a switch, never for a release; switch_table.cpp says which release has which.
struct Switches {
  // The ISR and the HW
  bool isr_by_time = true;
  bool isr_needs_epoch_start = true;
  bool alter_partition = true;
  bool fenced_brokers_leave_isr = true;
  bool isr_broker_epochs = true;
  bool strict_min_isr = true;
  bool monotonic_list_offsets = true;

  // Fetching and truncation
  bool leader_epochs = true;
  bool epoch_in_truncation_reply = true;
  bool fetch_fencing = true;
  bool diverging_epoch = true;

  // Elections
  bool eligible_leader_replicas = true;

  // The KRaft quorum
  bool check_quorum = true;
  bool pre_vote = true;

  // ZooKeeper
  bool broker_epochs = true;
  bool controller_fencing = true;

  // Clients
  bool consumer_validates_position = true;

  bool operator==(const Switches&) const = default;
};

}  // namespace ksim
