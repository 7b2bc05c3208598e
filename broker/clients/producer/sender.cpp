#include "broker/clients/producer/sender.hpp"

#include <algorithm>

namespace ksim {
namespace {

// After these, the records may be in a log, and may yet be committed.
const ProduceResponse::Partition& answer_to(const ProducerBatch& batch, const ProduceResponse& response) {
  const ProduceResponse::Partition* answer = nullptr;
  for (const ProduceResponse::Topic& topic : response.responses) {
    if (topic.topic_id != batch.topic_id) continue;
    const auto& answers = topic.partition_responses;
    const auto found = std::ranges::find(answers, batch.queue->index, &ProduceResponse::Partition::index);
    if (found != answers.end()) answer = &*found;
  }
  KSIM_ASSERT(answer != nullptr);
  return *answer;
}

void add_to(ProduceRequest& request, const ProducerBatch& batch) {
  auto topic = std::ranges::find(request.topic_data, batch.topic_id, &ProduceRequest::Topic::topic_id);
  if (topic == request.topic_data.end()) {
    topic = request.topic_data.emplace(topic);
    topic->topic_id = batch.topic_id;
  }
  ProduceRequest::Partition& partition = topic->partition_data.emplace_back();
  partition.index = batch.queue->index;
  partition.records.push_back(batch.bytes);
}

}  // namespace

Sender::Sender(ClusterClient& client, Accumulator& accumulator, const ProducerConfig& config)
    : client_(client),
      accumulator_(accumulator),
      config_(config),
      sequencer_(config.has),
      id_fetcher_(client, sequencer_) {}

sim::Time Sender::run(bool hurry) {
  // As in Java, nothing expires while the producer has no id.
  if (config_.enable_idempotence && !sequencer_.has_identity()) [[unlikely]]
    return await_identity();
  const sim::Time next_expiry = expire_batches();
  if (sequencer_.reconcile()) [[unlikely]]
    client_.process().emit(ProducerIdentityChanged{sequencer_.id(), sequencer_.epoch()});
  if (config_.enable_idempotence && !sequencer_.has_identity()) [[unlikely]]
    return await_identity();

  while (!accumulator_.waiting().empty()) {
    sim::Time wake = std::min(next_expiry, find_ready_brokers(hurry));
    bool sent = false;
    for (BrokerConnection* broker : ready_) {
      sent |= serve(*broker);
      wake = std::min(wake, broker->retry_time());
    }
    accumulator_.drop_empty_queues();
    if (!sent) return wake;
  }
  return next_expiry;
}

sim::Time Sender::await_identity() {
  if (id_fetcher_.fatal_error() == ErrorCode::none) return id_fetcher_.advance();
  while (ProducerBatch* batch = accumulator_.oldest()) fail_unanswered(*batch, id_fetcher_.fatal_error());
  return sim::never;
}

sim::Time Sender::expire_batches() {
  if (!config_.has.delivery_timeout) [[unlikely]]
    return config_.has.producer_timeouts ? expire_queued_batches() : sim::never;
  while (ProducerBatch* batch = accumulator_.oldest()) {
    const sim::Time deadline = batch->created + config_.delivery_timeout;
    if (deadline > client_.now()) return deadline;
    fail_unanswered(*batch, ErrorCode::request_timed_out);
  }
  return sim::never;
}

// Before delivery.timeout.ms, a batch expired only by waiting too long for its next attempt.
sim::Time Sender::expire_queued_batches() {
  sim::Time next = sim::never;
  for (PartitionQueue* queue : accumulator_.waiting()) {
    while (!queue->muted && !queue->batches.empty()) {
      ProducerBatch& batch = *queue->batches.front();
      const sim::Time ready = batch.retries > 0 ? batch.retry_at : batch.created + config_.linger;
      if (const sim::Time deadline = ready + config_.request_timeout; deadline > client_.now()) {
        next = std::min(next, deadline);
        break;
      }
      fail_unanswered(batch, ErrorCode::request_timed_out);
    }
  }
  return next;
}

void Sender::fail_unanswered(ProducerBatch& batch, ErrorCode error) {
  if (batch.has_sequence()) sequencer_.expired(batch);
  if (batch.in_request) {
    batch.maybe_stored = true;
    accumulator_.finish(batch, {error});
    return;
  }
  accumulator_.dequeue(batch);
  if (!batch.sealed()) accumulator_.seal(batch);
  accumulator_.finish(batch, {error});
  accumulator_.release(batch);
}

bool Sender::backing_off(const ProducerBatch& batch, const PartitionRoute& route) const {
  return batch.retry_at > client_.now() && (route.epoch <= batch.tried_epoch || !config_.has.leader_hints);
}

sim::Time Sender::find_ready_brokers(bool hurry) {
  ready_.clear();
  sim::Time wake = sim::never;
  for (PartitionQueue* queue : accumulator_.waiting()) {
    if (queue->batches.empty()) continue;
    const ProducerBatch& batch = *queue->batches.front();
    const PartitionRoute route = route_of(*queue);
    if (route.leader == nullptr) [[unlikely]] {
      queue->topic.routes.needed_until = client_.now() + config_.metadata_max_idle;
      client_.track(queue->topic.routes);
      client_.request_refresh();
    } else if (queue->muted) {
      continue;
    } else if (backing_off(batch, route)) {
      wake = std::min(wake, batch.retry_at);
    } else if (queue->open == &batch && !hurry && batch.created + config_.linger > client_.now()) {
      wake = std::min(wake, batch.created + config_.linger);
    } else if (std::ranges::find(ready_, route.leader) == ready_.end()) {
      ready_.push_back(route.leader);
    }
  }
  return wake;
}

bool Sender::serve(BrokerConnection& broker) {
  const bool can_send = broker.prepare();
  if (config_.partitioner_availability_timeout.count() > 0) accumulator_.note_availability(broker, can_send);
  if (!can_send) return false;
  if (destinations_.size() <= broker.slot()) destinations_.resize(broker.slot() + 1);
  Destination& destination = destinations_[broker.slot()];
  select_batches(broker, destination);
  if (selected_.empty()) return false;
  send_request(broker, destination);
  return true;
}

// Once one batch is ready, the first batch of each of the broker's partitions goes along, lingering or not.
void Sender::select_batches(BrokerConnection& broker, Destination& destination) {
  selected_.clear();
  for (PartitionQueue* queue : accumulator_.waiting()) {
    const PartitionRoute route = route_of(*queue);
    if (route.leader != &broker || queue->muted || queue->batches.empty()) continue;
    if (!backing_off(*queue->batches.front(), route)) selected_.push_back(queue->batches.front());
  }
  const auto order = [](const ProducerBatch* batch) {
    return DrainOrder(batch->queue->topic.slot, batch->queue->index);
  };
  if (selected_.size() > 1) {
    std::ranges::sort(selected_, {}, order);
    std::ranges::rotate(selected_, std::ranges::lower_bound(selected_, destination.resume_at, {}, order));
  }
  std::size_t size = 0;
  for (auto batch = selected_.begin(); batch != selected_.end(); ++batch) {
    size += (*batch)->estimated_size();
    const bool too_large =
        size > static_cast<std::size_t>(config_.max_request_size) && batch != selected_.begin();
    // As in Java, a partition that must wait for its sequences holds up the broker's other partitions.
    if (too_large || (config_.enable_idempotence && !sequencer_.may_send(**batch))) {
      destination.resume_at = order(*batch);
      selected_.erase(batch, selected_.end());
      return;
    }
  }
}

void Sender::send_request(BrokerConnection& broker, Destination& destination) {
  auto request = make_packet<ProduceRequest>();
  request->body.acks = config_.acks;
  request->body.timeout_ms = static_cast<std::int32_t>(sim::to_millis(config_.request_timeout));
  for (ProducerBatch* batch : selected_) {
    accumulator_.dequeue(*batch);
    if (config_.enable_idempotence) sequencer_.stamp(*batch);
    accumulator_.seal(*batch);
    add_to(request->body, *batch);
  }
  if (config_.acks == 0) {
    broker.send_one_way(std::move(request));
    for (ProducerBatch* batch : selected_) handle_answer(*batch, {}, broker.id());
    return;
  }
  for (ProducerBatch* batch : selected_) {
    batch->tried_epoch = route_of(*batch->queue).epoch;
    batch->in_request = true;
    batch->ends_request = batch == selected_.back();
    batch->queue->muted =
        config_.max_in_flight_requests_per_connection == 1 && config_.has.one_batch_in_flight;
    destination.sent.push_back(batch);
  }
  broker.send(std::move(request), *this);
}

void Sender::on_reply(BrokerConnection& from, Reply reply) {
  const auto response = packet_cast<ProduceResponse>(std::move(reply.message));
  std::deque<ProducerBatch*>& sent = destinations_[from.slot()].sent;
  for (bool last = false; !last; sent.pop_front()) {
    ProducerBatch& batch = *sent.front();
    last = batch.ends_request;
    batch.in_request = batch.queue->muted = false;
    if (response == nullptr) {
      handle_answer(batch, {.error_code = reply.error}, from.id());
      continue;
    }
    const ProduceResponse::Partition& answer = answer_to(batch, response->body);
    TopicRoutes& topic = batch.queue->topic.routes;
    if (answer.current_leader.leader_id.valid() && topic.id == batch.topic_id) [[unlikely]] {
      client_.metadata().apply_hint(topic, answer.index, answer.current_leader,
                                    response->body.node_endpoints);
    }
    handle_answer(batch, answer, from.id());
  }
}

void Sender::handle_answer(ProducerBatch& batch, const ProduceResponse::Partition& answer, BrokerId broker) {
  if (answer.error_code != ErrorCode::none && answer.error_code != ErrorCode::duplicate_sequence_number) {
    handle_error(batch, answer, broker);
    return;
  }
  if (batch.has_sequence()) Sequencer::acknowledged(batch, answer.base_offset);
  if (!batch.finished) accumulator_.finish(batch, {ErrorCode::none, answer.base_offset, broker});
  accumulator_.release(batch);
}

void Sender::handle_error(ProducerBatch& batch, const ProduceResponse::Partition& answer, BrokerId broker) {
  const ErrorCode error = answer.error_code;
  if (invalidates_metadata(error)) client_.request_refresh();
  batch.maybe_stored |= leaves_doubt(error);
  if (batch.finished) {
    accumulator_.release(batch);
    return;
  }
  if (error == ErrorCode::message_too_large && batch.records() > 1) {
    const std::vector<ProducerBatch*> parts = accumulator_.split(batch);
    if (batch.has_sequence()) Sequencer::replace(batch, parts);
    accumulator_.release(batch);
    return;
  }
  const bool has_retries = batch.retries < config_.retries;
  const bool has_time =
      !config_.has.delivery_timeout || client_.now() < batch.created + config_.delivery_timeout;
  if (has_retries && has_time &&
      (batch.has_sequence() ? sequencer_.prepare_retry(batch, error, answer.log_start_offset)
                            : is_retriable(error))) {
    batch.retry_at = client_.now() + client_.retry_backoff(batch.retries++);
    accumulator_.requeue(batch);
    client_.process().emit(BatchRetried{batch.serial, {batch.topic_id, batch.queue->index}, error});
    return;
  }
  const bool orphaned =
      batch.has_sequence() && has_retries && is_retriable(error) && sequencer_.is_orphaned(batch);
  if (batch.has_sequence()) sequencer_.refused(batch, error, has_retries);
  accumulator_.finish(batch, {orphaned ? ErrorCode::out_of_order_sequence_number : error, {}, broker});
  accumulator_.release(batch);
}

}  // namespace ksim
