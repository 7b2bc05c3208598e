#include "broker/clients/producer/accumulator.hpp"

#include <algorithm>
#include <ranges>

namespace ksim {
namespace {

// The estimate falls slowly and rises fast, since too low a one means splitting batches.
float next_compression_ratio(float estimate, float observed) {
  if (observed > estimate) return std::max(estimate + 0.05F, observed);
  return std::max(estimate - 0.005F, observed);
}

float compression_ratio(const ProducerBatch& batch) {
  return static_cast<float>(batch.bytes.size() - batch_header_size) /
         static_cast<float>(batch.builder.uncompressed_record_bytes());
}

}  // namespace

Accumulator::Accumulator(sim::Process& process, const ProducerConfig& config)
    : process_(process),
      config_(config),
      batch_size_(std::max(config.batch_size, 1)),
      free_memory_(config.buffer_memory),
      random_(process.random("partitioner")),
      outcomes_(process),
      space_(process) {}

void Accumulator::switch_sticky(TopicQueues& topic) {
  measure_loads(topic);
  if (!config_.has.uniform_sticky_partitioner && topic.sticky != nullptr && loads_.size() > 1) {
    std::erase_if(loads_, [&](const PartitionLoad& load) { return load.partition == topic.sticky->index; });
  }
  const std::int32_t partition = loads_.empty()
                                     ? static_cast<std::int32_t>(random_.below(topic.partition_count))
                                     : draw_partition(loads_, random_);
  topic.sticky = &queue_of(topic, partition);
  topic.sticky_bytes = 0;
}

// As in Java, queue lengths count only once every partition has been used.
void Accumulator::measure_loads(const TopicQueues& topic) {
  const bool adaptive =
      config_.partitioner_adaptive_partitioning_enable && config_.has.uniform_sticky_partitioner &&
      topic.queues.size() >= topic.routes.partitions.size() &&
      std::ranges::none_of(topic.queues, [](const auto& queue) { return queue == nullptr; });
  loads_.clear();
  if (adaptive) {
    for (const std::int32_t partition : topic.routes.available) {
      const PartitionQueue& queue = *topic.queues[partition];
      if (queue.batches.empty() || !unavailable(*route_of(queue).leader)) {
        loads_.push_back({partition, queue.batches.size()});
      }
    }
  }
  if (!loads_.empty()) return;
  for (const std::int32_t partition : topic.routes.available) {
    if (partition < topic.partition_count) loads_.push_back({partition, 0});
  }
}

void Accumulator::note_availability(const BrokerConnection& broker, bool took_data) {
  if (availability_.size() <= broker.slot()) availability_.resize(broker.slot() + 1);
  Availability& times = availability_[broker.slot()];
  times.wanted_at = process_.now();
  if (took_data || times.served_at == sim::never) times.served_at = times.wanted_at;
}

bool Accumulator::unavailable(const BrokerConnection& broker) const {
  if (availability_.size() <= broker.slot()) return false;
  const Availability& times = availability_[broker.slot()];
  return times.wanted_at - times.served_at > config_.partitioner_availability_timeout;
}

std::int64_t Accumulator::quiet_appends(const PartitionQueue& queue, const ProducerRecord& record,
                                        bool is_sticky) const {
  if (queue.open == nullptr || (is_sticky && queue.topic.sticky != &queue)) return 0;
  std::size_t room = queue.open->reserved - queue.open->builder.estimated_size();
  if (is_sticky) room = std::min(room, 2 * batch_size_ - queue.topic.sticky_bytes);
  const std::size_t record_size = size_upper_bound(record) - batch_header_size;
  return static_cast<std::int64_t>(room / record_size);
}

std::int64_t Accumulator::unsealed_records() const {
  std::int64_t records = 0;
  for (const sim::ListNode* node = unfinished_.next(); node != &unfinished_; node = node->next()) {
    const auto& batch = static_cast<const ProducerBatch&>(*node);
    if (!batch.sealed()) records += batch.records();
  }
  return records;
}

bool Accumulator::open_batch(PartitionQueue& queue, const ProducerRecord& record, sim::Time at) {
  const std::size_t size = std::max(batch_size_, size_upper_bound(record));
  if (size > free_memory_) return false;
  free_memory_ -= size;
  ProducerBatch& batch = new_batch(queue, size);
  batch.reserved = size;
  batch.created = at;
  batch.first_record = queue.records_taken;
  unfinished_.push_back(batch);
  queue.batches.push_back(&batch);
  queue.open = &batch;
  list(queue);
  has_news_ = true;
  return true;
}

ProducerBatch& Accumulator::new_batch(PartitionQueue& queue, std::size_t size_limit) {
  if (spare_.empty()) spare_.push_back(&pool_.emplace_back());
  ProducerBatch& batch = *spare_.back();
  spare_.pop_back();
  batch.queue = &queue;
  batch.serial = batch.origin = next_serial_++;
  batch.builder.reset({.size_limit = size_limit,
                       .compression = config_.compression_type,
                       .estimated_compression_ratio = queue.topic.compression_ratio});
  return batch;
}

void Accumulator::list(PartitionQueue& queue) {
  if (!std::exchange(queue.listed, true)) waiting_.push_back(&queue);
}

void Accumulator::drop_empty_queues() {
  std::erase_if(waiting_, [](PartitionQueue* queue) {
    queue->listed = !queue->batches.empty();
    return !queue->listed;
  });
}

void Accumulator::dequeue(ProducerBatch& batch) {
  PartitionQueue& queue = *batch.queue;
  if (queue.open == &batch) queue.open = nullptr;
  if (queue.batches.front() == &batch) {
    queue.batches.pop_front();
  } else {
    std::erase(queue.batches, &batch);
  }
}

void Accumulator::seal(ProducerBatch& batch) {
  TopicQueues& topic = batch.queue->topic;
  const bool restamped = std::exchange(batch.restamped, false);
  if (!batch.sealed()) {
    batch.bytes = batch.builder.build(batch.stamp);
    if (config_.compression_type != Compression::none) {
      topic.compression_ratio = next_compression_ratio(topic.compression_ratio, compression_ratio(batch));
    }
    announce(batch);
    return;
  }
  if (restamped) batch.bytes = with_producer(BatchView(batch.bytes), batch.stamp);
  if (batch.topic_id != topic.routes.id) {
    // The producer goes by name, so the retry lands in the topic that now has the name.
    process_.emit(BatchSplit{std::exchange(batch.serial, next_serial_++)});
    announce(batch);
  }
}

void Accumulator::announce(ProducerBatch& batch) {
  batch.topic_id = batch.queue->topic.routes.id;
  process_.emit(BatchSealed{batch.serial,
                            {batch.topic_id, batch.queue->index},
                            batch.records(),
                            config_.acks,
                            config_.enable_idempotence,
                            batch.bytes.span(),
                            batch.first_record});
}

void Accumulator::requeue(ProducerBatch& batch) {
  std::deque<ProducerBatch*>& batches = batch.queue->batches;
  const auto place = std::ranges::find_if_not(batches, [&](const ProducerBatch* other) {
    return other->has_sequence() && other->first_record < batch.first_record;
  });
  batches.insert(place, &batch);
  list(*batch.queue);
}

ProducerBatch& Accumulator::new_part(ProducerBatch& whole, std::int32_t first_record,
                                     std::size_t size_limit) {
  ProducerBatch& part = new_batch(*whole.queue, size_limit);
  part.origin = whole.origin;
  part.first_record = whole.first_record + first_record;
  part.created = whole.created;
  part.maybe_stored = whole.maybe_stored;
  part.stamp = whole.stamp;
  if (part.has_sequence())
    part.stamp.base_sequence = advance_sequence(part.stamp.base_sequence, first_record);
  // On a member of a list, this inserts just before it.
  whole.push_back(part);
  return part;
}

// The first split only corrects the estimate of compression; later ones halve the batch.
std::vector<ProducerBatch*> Accumulator::split(ProducerBatch& batch) {
  batch.queue->topic.compression_ratio = std::max(1.0F, compression_ratio(batch));
  const std::size_t target = batch.reserved > 0 ? batch_size_ : batch.bytes.size() / 2;
  std::vector<ProducerBatch*> parts;
  auto watcher = batch.watchers.begin();
  std::int32_t index = 0;
  RecordReader records{BatchView(batch.bytes)};
  for (const RecordView& record : records) {
    const std::vector<RecordHeader> headers = record.headers();
    if (parts.empty() ||
        !parts.back()->builder.has_room_for(record.timestamp, record.key, record.value, headers)) {
      const std::size_t alone = BatchBuilder::size_upper_bound(record.key, record.value, headers);
      parts.push_back(&new_part(batch, index, std::max(target, alone)));
    }
    parts.back()->builder.append(record.timestamp, record.key, record.value, headers);
    if (watcher != batch.watchers.end() && watcher->record == index) {
      parts.back()->watchers.push_back({parts.back()->records() - 1, (watcher++)->delivery});
    }
    ++index;
  }
  process_.emit(BatchSplit{batch.serial});
  for (ProducerBatch* part : parts) seal(*part);
  for (ProducerBatch* part : std::views::reverse(parts)) requeue(*part);
  return parts;
}

void Accumulator::finish(ProducerBatch& batch, const Ending& ending) {
  const SendOutcome failure = batch.maybe_stored ? SendOutcome::unknown : SendOutcome::failed;
  const SendOutcome outcome = ending.error == ErrorCode::none ? SendOutcome::acked : failure;
  const std::int32_t partition = batch.queue->index;
  batch.finished = true;
  batch.unlink();
  unfinished_records_ -= batch.records();
  for (const ProducerBatch::Watcher& watcher : batch.watchers) {
    const Offset offset = ending.base_offset.valid() ? ending.base_offset + watcher.record : Offset{};
    *watcher.delivery = SendResult{outcome, ending.error, partition, offset};
  }
  process_.emit(BatchFinished{batch.serial,
                              {batch.topic_id, partition},
                              batch.records(),
                              outcome,
                              ending.error,
                              ending.base_offset,
                              ending.broker});
  outcomes_.notify();
}

void Accumulator::release(ProducerBatch& batch) {
  free_memory_ += batch.reserved;
  batch.unlink();
  batch.watchers.clear();
  static_cast<BatchState&>(batch) = {};
  spare_.push_back(&batch);
  space_.notify();
}

}  // namespace ksim
