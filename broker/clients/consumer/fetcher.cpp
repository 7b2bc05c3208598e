#include "broker/clients/consumer/fetcher.hpp"

#include <algorithm>
#include <utility>

namespace ksim {

Fetcher::Session& Fetcher::session_with(BrokerConnection& broker) {
  if (sessions_.size() <= broker.slot()) sessions_.resize(broker.slot() + 1);
  Session& session = sessions_[broker.slot()];
  session.broker = &broker;
  return session;
}

void Fetcher::update_session(AssignedPartition& partition) {
  BrokerConnection* leader = partition.fetchable() ? partition.leader : nullptr;
  if (partition.session != nullptr && (partition.session != leader || partition.session_id != partition.id)) {
    session_with(*partition.session).state.remove(partition.session_id);
  }
  partition.session = leader;
  partition.session_id = partition.id;
  if (leader == nullptr) return;
  session_with(*leader).state.set(partition.id.topic,
                                  {.partition = partition.id.index,
                                   .current_leader_epoch = partition.leader_epoch,
                                   .fetch_offset = partition.position,
                                   .partition_max_bytes = config_.max_partition_fetch_bytes});
}

PacketPtr<FetchRequest> Fetcher::new_request() const {
  auto request = make_packet<FetchRequest>();
  request->body.max_wait_ms = static_cast<std::int32_t>(sim::to_millis(config_.fetch_max_wait));
  request->body.min_bytes = config_.fetch_min_bytes;
  request->body.max_bytes = config_.fetch_max_bytes;
  request->body.isolation_level = static_cast<IsolationLevel>(config_.isolation_level);
  return request;
}

sim::Time Fetcher::send_requests() {
  assignment_.take_changed([this](AssignedPartition& partition) { update_session(partition); });
  sim::Time wake = sim::never;
  for (Session& session : sessions_) {
    if (session.in_flight || session.buffered > 0 || session.state.empty()) continue;
    if (session.not_before > client_.now()) [[unlikely]] {
      wake = std::min(wake, session.not_before);
    } else if (!session.broker->prepare()) [[unlikely]] {
      wake = std::min(wake, session.broker->retry_time());
    } else {
      auto request = new_request();
      session.state.build(request->body);
      if (!config_.has.fetch_sessions) request->body.session_epoch = FetchSessionClient::sessionless_epoch;
      session.in_flight = true;
      session.sent_at = client_.now();
      session.broker->send(std::move(request), *this);
    }
  }
  return wake;
}

void Fetcher::on_reply(BrokerConnection& from, Reply reply) {
  Session& session = sessions_[from.slot()];
  if (session.closed) return;
  session.in_flight = false;
  const auto response = packet_cast<FetchResponse>(std::move(reply.message));
  if (response == nullptr) {
    session.state.fail();
    return;
  }
  if (session.state.accept(response->body)) {
    for (const FetchResponse::Topic& topic : response->body.responses) {
      for (const FetchResponse::Partition& answer : topic.partitions) {
        const PartitionId id{topic.topic_id, answer.partition_index};
        AssignedPartition* partition = assignment_.find(id);
        if (partition == nullptr || partition->state != AssignedPartition::State::fetching) continue;
        if (partition->position != session.state.asked(id)->fetch_offset) continue;
        if (answer.error_code == ErrorCode::none) {
          buffer(*partition, answer.records, from.slot());
        } else {
          handle_error(*partition, answer, response->body);
        }
      }
    }
  } else if (response->body.error_code == ErrorCode::fetch_session_topic_id_error) {
    client_.request_refresh();
  }
  if (session.buffered == 0 && session.sent_at == client_.now()) {
    session.not_before = client_.now() + shortest_retry_loop;
  }
}

void Fetcher::buffer(AssignedPartition& partition, const sim::ByteChain& records, std::size_t session) {
  const std::size_t before = buffered_.size();
  // A size limit may cut the last batch short, but never the first.
  const BatchError error = for_each_batch(records, [&](BatchView batch, const sim::Bytes& owner) {
    buffered_.push_back({&partition, partition.version, session, batch.slice_of(owner)});
  });
  sessions_[session].buffered += buffered_.size() - before;
  if (error != BatchError::none && buffered_.size() == before) {
    assignment_.give_up(partition, StuckReason::corrupt_record);
  }
}

void Fetcher::handle_error(AssignedPartition& partition, const FetchResponse::Partition& answer,
                           const FetchResponse& response) {
  switch (answer.error_code) {
    case ErrorCode::offset_out_of_range: assignment_.out_of_range(partition); break;
    case ErrorCode::corrupt_message: assignment_.give_up(partition, StuckReason::corrupt_record); break;
    case ErrorCode::unknown_leader_epoch:
    case ErrorCode::unknown_server_error: break;
    default:
      client_.metadata().apply_hint(partition.topic, partition.id.index, answer.current_leader,
                                    response.node_endpoints);
      assignment_.refused(partition);
  }
}

void Fetcher::collect(std::vector<ConsumedBatch>& batches) {
  std::int64_t allowance = config_.max_poll_records;
  while (has_batches() && allowance > 0) {
    Buffered& next = buffered_[next_buffered_];
    if (!hand_over(next, allowance, batches)) continue;
    --sessions_[next.session].buffered;
    ++next_buffered_;
  }
  // Batches from several brokers may keep the buffer from ever running empty.
  if (2 * next_buffered_ >= buffered_.size()) {
    buffered_.erase(buffered_.begin(), buffered_.begin() + static_cast<std::ptrdiff_t>(next_buffered_));
    next_buffered_ = 0;
  }
}

// False if some of the batch is left for the next poll.
bool Fetcher::hand_over(Buffered& next, std::int64_t& allowance, std::vector<ConsumedBatch>& batches) {
  AssignedPartition& partition = *next.partition;
  const BatchView batch(next.batch);
  if (partition.version != next.version) return true;
  if (config_.check_crcs && !std::exchange(next.crc_checked, true) && !batch.has_valid_crc()) {
    assignment_.give_up(partition, StuckReason::corrupt_record);
    return true;
  }
  if (batch.next_offset() <= partition.position) return true;
  const Offset first = std::max(partition.position, batch.base_offset());
  const Offset end = first + std::min(allowance, batch.next_offset() - first);
  allowance -= end - first;
  assignment_.advance(partition, end, batch.leader_epoch());
  batches.push_back({partition.topic.name, partition.id, first, end, next.batch});
  client_.process().emit(
      BatchConsumed{partition.id, first, end, sessions_[next.session].broker->id(), next.batch.span()});
  return end == batch.next_offset();
}

bool Fetcher::close_sessions() {
  bool done = true;
  for (Session& session : sessions_) {
    if (session.broker == nullptr) continue;
    if (!std::exchange(session.closed, true) && config_.has.fetch_sessions && session.broker->can_send()) {
      auto request = new_request();
      session.state.build_close(request->body);
      session.broker->send(std::move(request), *this);
    }
    done &= session.broker->in_flight() == 0;
  }
  return done;
}

}  // namespace ksim
