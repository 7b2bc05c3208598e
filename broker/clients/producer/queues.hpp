#pragma once

// The producer's data: batches, and the queues in which they wait.

#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "broker/clients/cluster/metadata_cache.hpp"
#include "broker/clients/producer.hpp"
#include "broker/protocol/records/batch_builder.hpp"
#include "sim/kernel/list.hpp"

namespace ksim {

struct PartitionQueue;
struct TopicQueues;

/// What starts afresh when a pooled batch is used again.
struct BatchState {
  PartitionQueue* queue = nullptr;
  std::int64_t serial = 0;
  /// The serial of the batch that it was split from, or its own.
  std::int64_t origin = 0;
  std::int64_t first_record = 0;
  sim::Time created;
  /// Its share of buffer.memory. Split batches have none.
  std::size_t reserved = 0;
  /// Empty until it is sealed.
  sim::Bytes bytes;
  Uuid topic_id;

  ProducerStamp stamp;
  /// The stamp has changed since `bytes` were written.
  bool restamped = false;

  std::int32_t retries = 0;
  sim::Time retry_at;
  /// A newer leader than the one last tried ends the backoff (KIP-951).
  LeaderEpoch tried_epoch;
  bool in_request = false;
  bool ends_request = false;
  /// Some attempt may have been stored without our hearing so.
  bool maybe_stored = false;
  /// It has an outcome. One that expires in a request is kept until the reply.
  bool finished = false;
};

/// Linked, oldest first, while it has no outcome.
struct ProducerBatch : sim::ListNode, BatchState {
  struct Watcher {
    std::int32_t record = 0;
    Delivery delivery;
  };

  std::int32_t records() const { return builder.record_count(); }
  bool sealed() const { return !bytes.empty(); }
  bool has_sequence() const { return stamp.base_sequence != no_sequence; }
  std::int32_t next_sequence() const { return advance_sequence(stamp.base_sequence, records()); }
  std::size_t estimated_size() const { return sealed() ? bytes.size() : builder.estimated_size(); }

  BatchBuilder builder;
  std::vector<Watcher> watchers;
};

/// An idempotent producer's numbering of one partition.
struct Sequences {
  /// For the next new batch.
  ProducerStamp next{.base_sequence = 0};
  /// What follows the last acknowledged record.
  std::int32_t first_unacked = 0;
  /// The offset of that record.
  Offset last_acked_offset;
  /// Batches with a sequence and no outcome, in order.
  sim::SmallVector<ProducerBatch*, 5> in_flight;
  /// What follows the last batch that expired, while it is unknown whether the broker has that batch.
  std::optional<std::int32_t> unresolved;
};

struct PartitionQueue {
  PartitionQueue(TopicQueues& owner, std::int32_t partition) : topic(owner), index(partition) {}

  TopicQueues& topic;
  std::int32_t index;
  /// Not in any request. Retries come before new batches.
  std::deque<ProducerBatch*> batches;
  /// The last of `batches`, if it still takes records.
  ProducerBatch* open = nullptr;
  std::int64_t records_taken = 0;
  /// In Accumulator::waiting().
  bool listed = false;
  /// With one request in flight allowed, order must hold across a change of leader too.
  bool muted = false;
  Sequences sequences;
};

struct TopicQueues {
  TopicRoutes& routes;
  std::uint32_t slot = 0;
  /// As last known.
  std::int32_t partition_count = 0;
  /// Null until first used.
  std::vector<std::unique_ptr<PartitionQueue>> queues;
  /// Where records without a key go, and how many bytes have gone there.
  PartitionQueue* sticky = nullptr;
  std::size_t sticky_bytes = 0;
  std::uint32_t round_robin = 0;
  float compression_ratio = 1;
};

/// Of a batch with this record alone.
inline std::size_t size_upper_bound(const ProducerRecord& record) {
  return BatchBuilder::size_upper_bound(record.key, record.value, record.headers);
}

inline PartitionRoute route_of(const PartitionQueue& queue) { return queue.topic.routes.route(queue.index); }

}  // namespace ksim
