#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <utility>
#include <vector>

#include "broker/clients/producer/partitioner.hpp"
#include "broker/clients/producer/queues.hpp"
#include "sim/kernel/signal.hpp"

namespace ksim {

/// Gathers records into batches within buffer.memory, and owns each batch from its first record to its
/// outcome. It emits the events of that life; the sender decides when each step happens.
class Accumulator {
 public:
  /// As a partition: whichever the sticky partitioner is on.
  static constexpr std::int32_t sticky = -1;

  /// How a batch ended.
  struct Ending {
    ErrorCode error = ErrorCode::none;
    Offset base_offset;
    BrokerId broker;
  };

  Accumulator(sim::Process& process, const ProducerConfig& config);

  /// The batch that took the record, or null if buffer.memory is used up.
  ProducerBatch* append(TopicQueues& topic, std::int32_t partition, const ProducerRecord& record,
                        sim::Time at, Timestamp timestamp) {
    const bool is_sticky = partition == sticky;
    for (;;) {
      PartitionQueue& queue = is_sticky ? sticky_queue(topic) : queue_of(topic, partition);
      if (queue.open == nullptr) [[unlikely]] {
        if (is_sticky && topic.sticky_bytes >= (config_.has.uniform_sticky_partitioner ? batch_size_ : 1)) {
          switch_sticky(topic);
          continue;
        }
        if (!open_batch(queue, record, at)) return nullptr;
      }
      ProducerBatch& batch = *queue.open;
      const std::size_t before = batch.builder.empty() ? 0 : batch.builder.estimated_size();
      const bool taken = batch.builder.try_append(timestamp, record.key, record.value, record.headers);
      if (!taken || batch.builder.is_full()) [[unlikely]] {
        queue.open = nullptr;
        has_news_ = true;
      }
      if (!taken) continue;
      ++queue.records_taken;
      ++unfinished_records_;
      if (is_sticky) count_sticky(topic, batch.builder.estimated_size() - before);
      return &batch;
    }
  }

  /// How many more records like this one would only join the queue's open batch.
  std::int64_t quiet_appends(const PartitionQueue& queue, const ProducerRecord& record, bool is_sticky) const;
  /// Whether a batch was opened or filled since the last call.
  bool take_news() { return std::exchange(has_news_, false); }

  /// Every queue that has batches, and some that have just run empty.
  std::span<PartitionQueue* const> waiting() const { return waiting_; }
  void drop_empty_queues();
  /// The unfinished batch that was opened first, or null.
  ProducerBatch* oldest() const {
    return unfinished_.linked() ? static_cast<ProducerBatch*>(unfinished_.next()) : nullptr;
  }
  std::int64_t batches_opened() const { return next_serial_; }
  std::int64_t unfinished_records() const { return unfinished_records_; }
  std::int64_t unsealed_records() const;

  /// Takes a batch out of its queue.
  void dequeue(ProducerBatch& batch);
  /// Brings `bytes` up to date with the records and the stamp.
  void seal(ProducerBatch& batch);
  /// Puts a batch back at the front of its queue, behind any with lower sequences.
  void requeue(ProducerBatch& batch);
  /// Queues smaller batches, which it returns, in place of this one. The caller releases it.
  std::vector<ProducerBatch*> split(ProducerBatch& batch);
  /// Gives a sealed batch its outcome.
  void finish(ProducerBatch& batch, const Ending& ending);
  /// Frees a batch that nothing refers to any more.
  void release(ProducerBatch& batch);

  /// For partitioner.availability.timeout.ms: a broker had data waiting, and could or could not take it.
  void note_availability(const BrokerConnection& broker, bool took_data);

  /// Notified when a batch gets its outcome, and when buffer space is freed.
  sim::Signal& outcomes() { return outcomes_; }
  sim::Signal& space() { return space_; }

 private:
  struct Availability {
    sim::Time wanted_at;
    sim::Time served_at = sim::never;
  };

  static PartitionQueue& queue_of(TopicQueues& topic, std::int32_t partition) {
    std::unique_ptr<PartitionQueue>& queue = topic.queues[partition];
    if (queue == nullptr) [[unlikely]]
      queue = std::make_unique<PartitionQueue>(topic, partition);
    return *queue;
  }
  PartitionQueue& sticky_queue(TopicQueues& topic) {
    if (topic.sticky == nullptr) [[unlikely]]
      switch_sticky(topic);
    return *topic.sticky;
  }
  // Switching in mid-batch would leave small batches behind, so it waits, up to twice the batch size.
  void count_sticky(TopicQueues& topic, std::size_t bytes) {
    topic.sticky_bytes += bytes;
    if (topic.sticky_bytes >= (topic.sticky->open == nullptr ? batch_size_ : 2 * batch_size_)) [[unlikely]]
      switch_sticky(topic);
  }
  void switch_sticky(TopicQueues& topic);
  void measure_loads(const TopicQueues& topic);
  bool unavailable(const BrokerConnection& broker) const;

  bool open_batch(PartitionQueue& queue, const ProducerRecord& record, sim::Time at);
  ProducerBatch& new_batch(PartitionQueue& queue, std::size_t size_limit);
  ProducerBatch& new_part(ProducerBatch& whole, std::int32_t first_record, std::size_t size_limit);
  void list(PartitionQueue& queue);
  void announce(ProducerBatch& batch);

  sim::Process& process_;
  const ProducerConfig& config_;
  std::size_t batch_size_;
  std::size_t free_memory_;
  sim::Random random_;
  sim::Signal outcomes_;
  sim::Signal space_;
  sim::ListNode unfinished_;
  std::deque<ProducerBatch> pool_;
  std::vector<ProducerBatch*> spare_;
  std::vector<PartitionQueue*> waiting_;
  std::vector<PartitionLoad> loads_;
  std::vector<Availability> availability_;
  std::int64_t next_serial_ = 0;
  std::int64_t unfinished_records_ = 0;
  bool has_news_ = false;
};

}  // namespace ksim
