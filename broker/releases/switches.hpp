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
  bool caught_up_at_previous_fetch = true;
  bool level_followers_stay = true;
  bool hw_follows_isr_change = true;
  bool dead_followers_stay_out = true;
  bool hw_ignores_ineligible = true;
  bool stale_fetches_refused = true;
  bool min_isr_capped = true;
  bool unassigned_members_leave = true;

  // Fetching and truncation
  bool leader_epochs = true;
  bool epoch_in_truncation_reply = true;
  bool fetch_fencing = true;
  bool diverging_epoch = true;
  bool out_of_range_keeps_log = true;
  bool oversized_messages_fetched = true;
  bool log_start_replicated = true;
  bool fetch_sessions = true;
  bool epoch_entry_on_election = true;
  bool truncates_after_missed_epoch = true;
  bool truncates_when_out_of_range = true;
  bool out_of_range_exits_cleanly = true;
  bool fetcher_survives_failure = true;
  bool fetch_from_followers = true;
  bool lazy_follower_hw = true;
  bool diverged_fetch_not_credited = true;
  bool truncates_before_hw = true;
  bool replies_checked_by_epoch = true;

  // The log and idempotence
  bool rebuilds_corrupt_indexes = true;
  bool record_batches = true;
  bool directory_fsync = true;
  bool five_batches_remembered = true;
  bool unknown_producer_error = true;
  bool producers_outlive_records = true;
  bool producer_epoch_bump = true;

  // Elections
  bool eligible_leader_replicas = true;

  // The KRaft controller
  bool kraft_preferred_elections = true;
  bool kraft_unclean_elections = true;
  bool isr_shrink_keeps_epoch = true;
  bool directory_ids = true;
  bool session_outlasts_fencing = true;
  bool periodic_elections = true;
  bool reassignment_awaits_targets = true;
  bool reassignment_passes_laggards = true;
  bool shutdown_offset_fixed = true;
  bool registration_keeps_fencing = true;
  bool registration_keeps_epoch = true;

  // The KRaft quorum
  bool check_quorum = true;
  bool quorum_heartbeats = true;
  bool pre_vote = true;
  bool prompt_metadata_commits = true;
  bool roles_before_registration = true;
  bool short_heartbeat_timeout = true;
  bool steady_heartbeats = true;
  bool raft_failure_halts = true;

  // ZooKeeper
  bool broker_epochs = true;
  bool controller_fencing = true;
  bool keeps_last_isr_member = true;
  bool controller_stops_on_expiry = true;
  bool recognises_own_isr_write = true;
  bool isr_change_notifications = true;
  bool shutdown_follows_assignment = true;
  bool unclean_setting_elects = true;
  bool failover_drops_dead_replicas = true;
  bool cluster_id_check = true;
  bool stop_replica_epochs = true;
  bool stop_replica_same_epoch = true;
  bool producer_ids_from_controller = true;
  bool shutdown_without_zookeeper = true;
  bool rebalances_during_moves = true;

  // Clients
  bool consumer_validates_position = true;
  bool producer_timeouts = true;
  bool one_batch_in_flight = true;
  bool growing_reconnect_backoff = true;
  bool delivery_timeout = true;
  bool client_leader_epochs = true;
  bool default_idempotence_works = true;
  bool sticky_partitioner = true;
  bool connection_setup_timeout = true;
  bool uniform_sticky_partitioner = true;
  bool growing_retry_backoff = true;
  bool leader_hints = true;
  bool rebootstrap = true;
  bool rebootstrap_trigger = true;

  bool operator==(const Switches&) const = default;
};

}  // namespace ksim
