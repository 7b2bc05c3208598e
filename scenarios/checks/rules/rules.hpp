#pragma once

#include <cstdint>
#include <vector>

#include "broker/events/client_events.hpp"
#include "broker/events/controller_events.hpp"
#include "broker/events/log_events.hpp"
#include "broker/events/replication_events.hpp"
#include "scenarios/checks/history/history.hpp"

// The checks, by the file that holds them. docs/invariants.md says what each promises, and when.
namespace ksim::checks {

// offsets.cpp: offset-order, hw-bound, hw-monotonic.

/// Before the replica's view takes the batch in.
void check_append_order(History& history, Partition& partition, const Replica& replica, BatchView batch,
                        bool as_leader);
void report_stored_out_of_order(History& history, Partition& partition, const Replica& replica, Run run,
                                Offset previous_end);
/// After any change to the replica's offsets.
void check_hw(History& history, Partition& partition, const Replica& replica, Offset previous_hw);

// leadership.cpp: leader-per-epoch.

/// Before the partition's view takes the change in.
void check_election(History& history, Partition& partition, const PartitionCommitted& event);
/// Returns the term in which the replica has begun to lead, or null if the controller never granted it.
Term* check_claim_to_lead(History& history, Partition& partition, const Replica& replica);
void check_writer(History& history, Partition& partition, const Replica& replica, BatchView batch);

// election_safety.cpp: election-safety.

/// Before the voter's view takes the change in.
void check_quorum_role(History& history, QuorumMember& member, const QuorumRoleChanged& event);

// metadata_log_matching.cpp: metadata-log-matching.

/// Returns who wrote the batch.
ReignId check_metadata_batch(History& history, sim::HostId host, const BatchAppended& event);
/// The node's high watermark has moved. A leader's extends the committed log.
void check_metadata_commit(History& history, sim::HostId host, Offset hw);

// replica_sets.cpp: replica-sets.

/// Once the metadata batch is whole.
void check_replica_sets(History& history, Partition& partition);
void check_leader_expects(History& history, Partition& partition, const Replica& newcomer);

// completeness.cpp: isr-completeness, leader-completeness, and the committed set that they guard.

enum class Occasion : std::uint8_t { admitted, truncated, committed, other };

/// The leader's HW has passed the offsets [from, to).
void commit_offsets(History& history, Partition& partition, const Replica& leader, Offset from, Offset to);
/// A producer has been told that all in-sync replicas have these records.
void commit_acknowledged(History& history, Partition& partition, Run run);
/// Does nothing unless the replica is at work, and leads or could be elected cleanly.
void check_completeness(History& history, Partition& partition, Replica& replica, Occasion occasion);
void write_off_after_unclean_election(History& history, Partition& partition, const Term& term);
/// Judges the final leader, at work or not. Returns what it lacks only because it is down, while a
/// candidate that could replace it has them.
RecordSet check_final_leader(History& history, Partition& partition, Replica& leader);

// log_matching.cpp: log-matching.

/// The follower has finished truncating for its leader epoch.
void check_logs_match(History& history, Partition& partition, const Replica& follower);
void check_copy_matches(History& history, Partition& partition, const Replica& follower, Run run);
/// The replica stores a batch that no leader wrote.
void report_unknown_batch(History& history, Partition& partition, Replica& replica, BatchView batch);

// delivery.cpp: duplicate, reorder.

struct Misdelivered {
  std::int64_t duplicated = 0;
  std::int64_t reordered = 0;
};

/// Looks at the next run of `log`. Each stored batch is reported at most once, however often it is seen.
Misdelivered check_delivery(History& history, Partition& partition, const RecordSet& log, Run run,
                            DeliveryProgress& progress);

// reads.cpp: consistent-read, and the consumers' counts.

void check_read(History& history, Partition& partition, sim::HostId consumer, const BatchConsumed& event);
void note_jump(History& history, Partition& partition, sim::HostId consumer, Offset to);
void note_validation(History& history, Partition& partition, sim::HostId consumer);
void check_latest_offset(History& history, Partition& partition, const Replica& leader, Offset given);
void check_reads_of_written_off(History& history, Partition& partition, const RecordSet& records,
                                const Verdict& verdict);
void recount_vanished(Partition& partition);

// lost_writes.cpp: lost-write.

/// How a partition ended.
struct Ending {
  bool has_leader = true;
  /// In the final leader's log, or deleted on purpose.
  RecordSet kept;
  /// See check_final_leader().
  RecordSet out_of_reach;
  std::vector<LostRange> lost;
};

/// Ties the acknowledgement to the stored copy at that offset.
void note_acknowledgement(History& history, Sends::Acknowledgement ack, Offset offset);
/// Fills in `lost` and `unavailable`, and each ending's lost ranges. Endings are by partition number.
void check_lost_writes(History& history, std::vector<Ending>& endings, Ledger& ledger);

}  // namespace ksim::checks
