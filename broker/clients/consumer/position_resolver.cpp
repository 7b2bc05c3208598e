#include "broker/clients/consumer/position_resolver.hpp"

#include <algorithm>
#include <map>
#include <string_view>
#include <utility>

#include "broker/clients/cluster/topic_entries.hpp"
#include "broker/protocol/messages/list_offsets.hpp"
#include "broker/protocol/messages/offset_for_leader_epoch.hpp"

namespace ksim {
namespace {

using State = AssignedPartition::State;

// Calls visit(partition, answer) for each answer without an error to a question that still stands.
template <class Questions, class Topics, class Name, class Index, class Visit>
void for_each_answer(const Questions& questions, const Topics& topics, Name name, Index index, Visit visit) {
  std::map<std::pair<std::string_view, std::int32_t>, AssignedPartition*> open;
  for (const auto& question : questions) {
    AssignedPartition* partition = question.partition;
    if (question.is_current()) open[{partition->topic.name, partition->id.index}] = partition;
  }
  for (const auto& topic : topics) {
    for (const auto& answer : topic.partitions) {
      const auto found = open.find({topic.*name, answer.*index});
      if (found != open.end() && answer.error_code == ErrorCode::none) visit(*found->second, answer);
    }
  }
}

}  // namespace

sim::Time PositionResolver::send_requests() {
  sim::Time wake = sim::never;
  std::vector<Request> requests;
  for (AssignedPartition* partition : assignment_.unsettled()) {
    if (partition->retry_at > client_.now()) {
      wake = std::min(wake, partition->retry_at);
      continue;
    }
    BrokerConnection* broker = broker_for(*partition);
    if (broker == nullptr) continue;
    auto request = std::ranges::find_if(requests, [&](const Request& other) {
      return other.broker == broker && other.purpose == partition->state;
    });
    if (request == requests.end()) request = requests.insert(request, {broker, partition->state});
    request->questions.push_back({partition, partition->version});
  }
  for (Request& request : requests) {
    if (!request.broker->prepare()) {
      wake = std::min(wake, request.broker->retry_time());
      continue;
    }
    for (const Question& question : request.questions) question.partition->retry_at = sim::never;
    if (request.purpose == State::resetting) {
      send_reset(request);
    } else {
      send_validation(request);
    }
    in_flight_.push_back(std::move(request));
  }
  return wake;
}

BrokerConnection* PositionResolver::broker_for(const AssignedPartition& partition) {
  if (partition.state == State::validating) return partition.leader;
  BrokerConnection* leader = partition.topic.route(partition.id.index).leader;
  if (leader == nullptr) client_.request_prompt_refresh();
  return leader;
}

void PositionResolver::send_reset(const Request& request) {
  const Timestamp end = config_.auto_offset_reset == OffsetReset::earliest
                            ? ListOffsetsRequest::earliest_timestamp
                            : ListOffsetsRequest::latest_timestamp;
  auto packet = make_packet<ListOffsetsRequest>();
  packet->body.isolation_level = static_cast<IsolationLevel>(config_.isolation_level);
  packet->body.timeout_ms = static_cast<std::int32_t>(sim::to_millis(config_.request_timeout));
  for (const Question& question : request.questions) {
    const AssignedPartition& partition = *question.partition;
    entry_for_topic(packet->body.topics, &ListOffsetsRequest::Topic::name, partition.topic.name)
        .partitions.push_back({partition.id.index, partition.topic.route(partition.id.index).epoch, end});
  }
  request.broker->send(std::move(packet), *this);
}

void PositionResolver::send_validation(const Request& request) {
  auto packet = make_packet<OffsetForLeaderEpochRequest>();
  packet->body.replica_id = BrokerId(-1);
  for (const Question& question : request.questions) {
    const AssignedPartition& partition = *question.partition;
    entry_for_topic(packet->body.topics, &OffsetForLeaderEpochRequest::Topic::topic, partition.topic.name)
        .partitions.push_back({partition.id.index, partition.leader_epoch, partition.position_epoch});
  }
  request.broker->send(std::move(packet), *this);
}

void PositionResolver::on_reply(BrokerConnection& from, Reply reply) {
  const auto oldest = std::ranges::find(in_flight_, &from, &Request::broker);
  const Request request = std::move(*oldest);
  in_flight_.erase(oldest);
  if (reply.message != nullptr && request.purpose == State::resetting) apply_offsets(request, *reply.message);
  if (reply.message != nullptr && request.purpose == State::validating)
    apply_epoch_ends(request, *reply.message);
  for (const Question& question : request.questions) {
    if (!question.is_current()) continue;
    question.partition->retry_at = client_.now() + client_.retry_pause();
    client_.request_refresh();
  }
}

void PositionResolver::apply_offsets(const Request& request, const sim::Message& message) {
  using Response = ListOffsetsResponse;
  for_each_answer(request.questions, body_of<Response>(message).topics, &Response::Topic::name,
                  &Response::Partition::partition_index,
                  [this](AssignedPartition& partition, const Response::Partition& answer) {
                    if (answer.offset.valid()) assignment_.complete_reset(partition, answer.offset);
                  });
}

void PositionResolver::apply_epoch_ends(const Request& request, const sim::Message& message) {
  using Response = OffsetForLeaderEpochResponse;
  for_each_answer(request.questions, body_of<Response>(message).topics, &Response::Topic::topic,
                  &Response::Partition::partition,
                  [this](AssignedPartition& partition, const Response::Partition& answer) {
                    assignment_.complete_validation(partition, answer.leader_epoch, answer.end_offset);
                  });
}

}  // namespace ksim
