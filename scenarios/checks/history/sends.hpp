#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "broker/events/client_events.hpp"
#include "broker/protocol/records/batch_view.hpp"
#include "reports/result.hpp"
#include "scenarios/checks/history/record_set.hpp"

namespace ksim::checks {

using SendId = std::uint32_t;
inline constexpr SendId no_send = 0xffffffff;
inline constexpr std::uint32_t no_partition = 0xffffffff;

enum class Acks : std::int8_t { not_acked, zero, one, all };

/// One time that a leader stored a send.
struct Copy {
  Offset offset;
  sim::Time at;
  StintId stint = 0;
  ProducerEpoch producer_epoch;
  /// How the producer was told of this very offset.
  Acks acked = Acks::not_acked;
  /// The batch was so old that the leader may have forgotten its producer.
  bool outlived_producer_state : 1 = false;
  bool reported : 1 = false;
};

/// A batch that a producer sent. Batches with the same content and partition cannot be told apart in a
/// log, so those on their way at the same time share one Send, and are counted.
struct Send {
  std::uint64_t key = 0;
  /// How many records the producer process had been given for the partition before these.
  std::int64_t order = 0;
  sim::Time sealed_at;
  sim::Time finished_at;
  sim::HostId producer;
  std::uint32_t incarnation = 0;
  std::uint32_t partition = no_partition;
  /// In each batch.
  std::int32_t records = 0;

  // These count batches.
  std::int32_t sent = 0;
  std::int32_t awaiting_outcome = 0;
  std::int32_t acked = 0;
  std::int32_t acked_blindly = 0;  // With acks=0.
  std::int32_t on_the_way = 0;     // Attempts that may yet be stored.
  std::int32_t deleted = 0;        // Copies that were deleted on purpose, and forgotten.

  ErrorCode last_retry_error = ErrorCode::none;
  /// The first error that left open whether the batch was stored.
  ErrorCode first_doubt = ErrorCode::none;
  bool idempotent = false;
  bool matchable = false;
  /// Oldest first.
  sim::SmallVector<Copy, 1> copies;

  Run run_of(const Copy& copy) const { return {copy.stint, copy.offset, copy.offset + records}; }
};

/// Hashes what a producer's retries and a leader's stamps leave alone: the records and their base time.
class Fingerprints {
 public:
  std::uint64_t of(BatchView batch);

 private:
  // A batch seen twice, as sent and as stored, is hashed once.
  struct Recent {
    std::uint64_t crc_and_size = 0;
    Timestamp base_timestamp = 0;
    std::uint64_t fingerprint = 0;
  };
  std::array<Recent, 256> recent_{};
};

/// Follows every send from its producer to the logs, until its records are deleted, and counts outcomes.
class Sends {
 public:
  struct Acknowledgement {
    SendId send;
    Acks acks;
  };

  Send& operator[](SendId id) { return pool_[id]; }
  /// Includes forgotten ones, whose counts are all 0.
  std::deque<Send>& all() { return pool_; }

  void sealed(const sim::Stamp& stamp, const BatchSealed& event, std::uint32_t partition);
  void retried(sim::HostId host, const BatchRetried& event);
  void split(sim::HostId host, const BatchSplit& event);
  /// Empty unless it was acknowledged, and is still remembered.
  std::optional<Acknowledgement> finished(const sim::Stamp& stamp, const BatchFinished& event);
  void refused(const SendRefused& event);
  void process_exited(const sim::Stamp& stamp);

  /// The send of which a leader has just stored a copy; no_send if nobody is known to have sent it.
  SendId arrived(BatchView batch, std::uint32_t partition);
  void forget_deleted_copy(SendId id, StintId stint, Offset offset);

  /// Records of running producers that await an outcome.
  std::int64_t in_progress() const { return in_progress_; }
  /// Only the clients' side: sent, acked, failed, unknown and errors.
  Ledger outcomes() const;

 private:
  struct Pending {
    SendId send;
    Acks acks;
  };
  struct Producer {
    std::uint32_t incarnation = 0;
    sim::EventId exit = 0;
    boost::unordered_flat_map<std::int64_t, Pending> pending;  // By serial.
  };

  Producer& producer_on(sim::HostId host);
  std::uint64_t key_of(BatchView batch, std::uint32_t partition);
  SendId allocate();
  std::optional<Pending> take_pending(sim::HostId host, std::int64_t serial);
  /// Returns whether the send is still remembered.
  bool tidy(SendId id);
  void count_error(ErrorCode error, std::int32_t records);

  std::deque<Send> pool_;
  std::vector<SendId> free_;
  /// The sends of which a copy may still be stored.
  boost::unordered_flat_map<std::uint64_t, SendId> matchable_;
  std::vector<Producer> producers_;  // By host.
  Fingerprints fingerprints_;
  Ledger counts_;
  std::int64_t in_progress_ = 0;
};

}  // namespace ksim::checks
