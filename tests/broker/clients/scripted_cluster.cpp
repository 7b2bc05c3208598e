#include "tests/broker/clients/scripted_cluster.hpp"

#include <algorithm>

namespace ksim {

using namespace std::chrono_literals;

std::vector<std::string> numbers(int count) {
  std::vector<std::string> texts(count);
  for (int number = 0; number < count; ++number) texts[number] = std::to_string(number);
  return texts;
}

std::vector<std::string> ScriptedCluster::Partition::values() const {
  std::vector<std::string> all;
  for (const sim::Bytes& batch : batches) {
    RecordReader records{BatchView(batch)};
    for (const RecordView& record : records) all.emplace_back(record.value.value_or("null"));
  }
  return all;
}

ScriptedCluster::ScriptedCluster(std::uint64_t seed)
    : simulation(seed), network(simulation, {1ms, 1ms, 0}), client(simulation.add_host("client").start()) {
  network.set_transcoder(through_wire);
  for (int broker = 1; broker <= 3; ++broker) {
    hosts_.push_back(simulation.add_host("broker-" + std::to_string(broker)).id());
    start(broker);
  }
}

void ScriptedCluster::start(int broker) {
  sim::Process& process = simulation.host(host(broker)).start();
  sessions_.erase(BrokerId(broker));
  const auto handler = [this, &process, broker](sim::MessagePtr message, Responder responder) {
    handle(process, BrokerId(broker), std::move(message), responder);
  };
  process.make<RpcServer>(process, network, RpcServer::Options{}, handler).start();
}

void ScriptedCluster::elect(int partition, int leader) {
  partitions[partition].leader = BrokerId(leader);
  ++partitions[partition].epoch;
}

void ScriptedCluster::append(int partition, const std::vector<std::string>& values) {
  BatchBuilder builder;
  for (const std::string& value : values) builder.append(0, std::nullopt, value);
  store(partitions[partition], builder.build());
}

void ScriptedCluster::refuse_produce(ErrorCode error, int times) {
  scripts[ApiKey::produce] = [this, error, times](BrokerId, const sim::Message& message,
                                                  Responder& responder) mutable {
    if (times-- <= 0) return false;
    auto response = make_packet<ProduceResponse>();
    response->body.responses.push_back({.topic_id = topic_id});
    for (const auto& asked : body_of<ProduceRequest>(message).topic_data.at(0).partition_data) {
      response->body.responses[0].partition_responses.push_back({asked.index, error});
    }
    responder.reply(std::move(response));
    return true;
  };
}

void ScriptedCluster::run(const std::function<void()>& body) {
  bool ended = false;
  client.spawn([&] {
    body();
    ended = true;
    simulation.stop();
  });
  simulation.run_for(1h);
  EXPECT_TRUE(ended);
}

std::vector<const ScriptedCluster::Arrival*> ScriptedCluster::arrivals(ApiKey api) const {
  std::vector<const Arrival*> matching;
  for (const Arrival& arrival : arrivals_) {
    if (envelope_of(*arrival.request).api == api) matching.push_back(&arrival);
  }
  return matching;
}

void ScriptedCluster::handle(sim::Process& process, BrokerId broker, sim::MessagePtr message,
                             Responder& responder) {
  const sim::Message& request = *message;
  const ApiKey api = envelope_of(request).api;
  arrivals_.push_back({simulation.now(), broker, std::move(message)});
  if (scripts.contains(api) && scripts[api](broker, request, responder)) return;
  switch (api) {
    case ApiKey::api_versions: return responder.reply(make_packet<ApiVersionsResponse>());
    case ApiKey::metadata: return responder.reply(metadata(body_of<MetadataRequest>(request)));
    case ApiKey::init_producer_id:
      return responder.reply(make_packet(InitProducerIdResponse{
          .producer_id = ProducerId(next_producer_id_++), .producer_epoch = ProducerEpoch(0)}));
    case ApiKey::produce: {
      auto response = store(broker, body_of<ProduceRequest>(request));
      return body_of<ProduceRequest>(request).acks == 0 ? responder.finish()
                                                        : responder.reply(std::move(response));
    }
    case ApiKey::fetch: return responder.reply(fetch(process, broker, body_of<FetchRequest>(request)));
    case ApiKey::list_offsets:
      return responder.reply(list_offsets(broker, body_of<ListOffsetsRequest>(request)));
    case ApiKey::offset_for_leader_epoch:
      return responder.reply(epoch_ends(broker, body_of<OffsetForLeaderEpochRequest>(request)));
    default: ADD_FAILURE() << "no script for " << api_name(api);
  }
}

PacketPtr<MetadataResponse> ScriptedCluster::metadata(const MetadataRequest& request) const {
  MetadataResponse response;
  for (int broker = 1; broker <= 3; ++broker) {
    const sim::Host& machine = simulation.host(host(broker));
    if (machine.process() != nullptr) response.brokers.push_back({BrokerId(broker), machine.name()});
  }
  response.controller_id = response.brokers.back().node_id;
  for (const MetadataRequest::Topic& asked : *request.topics) {
    MetadataResponse::Topic& topic = response.topics.emplace_back();
    topic.name = asked.name;
    if (asked.name != "orders") {
      topic.error_code = ErrorCode::unknown_topic_or_partition;
      continue;
    }
    topic.topic_id = topic_id;
    for (const Partition& partition : partitions) {
      const ErrorCode error = partition.leader.valid() ? ErrorCode::none : ErrorCode::leader_not_available;
      const auto index = static_cast<std::int32_t>(topic.partitions.size());
      topic.partitions.push_back({error, index, partition.leader, partition.epoch});
    }
  }
  return make_packet(std::move(response));
}

ErrorCode ScriptedCluster::check_leader(BrokerId broker, std::int32_t partition, LeaderEpoch epoch) const {
  if (partitions[partition].leader != broker) return ErrorCode::not_leader_or_follower;
  return epoch.valid() && epoch < partitions[partition].epoch ? ErrorCode::fenced_leader_epoch
                                                              : ErrorCode::none;
}

PacketPtr<ProduceResponse> ScriptedCluster::store(BrokerId broker, const ProduceRequest& request) {
  auto response = make_packet<ProduceResponse>();
  const ProduceRequest::Topic& topic = request.topic_data.at(0);
  response->body.responses.push_back({.topic_id = topic.topic_id});
  for (const ProduceRequest::Partition& asked : topic.partition_data) {
    Partition& partition = partitions[asked.index];
    ProduceResponse::Partition answer{.error_code = check_leader(broker, asked.index, {})};
    if (topic.topic_id != topic_id) {
      answer.error_code = ErrorCode::unknown_topic_id;
    } else if (answer.error_code == ErrorCode::none) {
      answer = store(partition, asked.records.at(0));
    } else {
      answer.current_leader = {partition.leader, partition.epoch};
    }
    answer.index = asked.index;
    response->body.responses[0].partition_responses.push_back(answer);
  }
  return response;
}

ProduceResponse::Partition ScriptedCluster::store(Partition& partition, const sim::Bytes& bytes) const {
  const BatchView batch(bytes);
  EXPECT_EQ(verify(batch), BatchError::none);
  if (bytes.size() > max_batch_bytes) return {.error_code = ErrorCode::message_too_large};
  if (batch.has_producer_id()) {
    std::int32_t expected = 0;
    for (const sim::Bytes& stored : partition.batches) {
      const BatchView earlier(stored);
      if (earlier.producer_id() != batch.producer_id() || earlier.producer_epoch() != batch.producer_epoch())
        continue;
      if (earlier.base_sequence() == batch.base_sequence()) return {.base_offset = earlier.base_offset()};
      expected = earlier.last_sequence() + 1;
    }
    if (batch.base_sequence() != expected) return {.error_code = ErrorCode::out_of_order_sequence_number};
  }
  const Offset base = partition.end();
  sim::MutableBytes copy = sim::MutableBytes::copy_of(bytes.span());
  MutableBatch(copy).set_base_offset(base);
  MutableBatch(copy).set_leader_epoch(partition.epoch);
  partition.batches.push_back(copy.freeze());
  return {.base_offset = base};
}

FetchResponse::Partition ScriptedCluster::read(BrokerId broker, const FetchRequest::Partition& asked) const {
  const Partition& partition = partitions[asked.partition];
  FetchResponse::Partition answer{asked.partition,
                                  check_leader(broker, asked.partition, asked.current_leader_epoch)};
  if (answer.error_code != ErrorCode::none) return answer;
  if (asked.fetch_offset < partition.start || asked.fetch_offset > partition.end()) {
    return {asked.partition, ErrorCode::offset_out_of_range};
  }
  for (const sim::Bytes& batch : partition.batches) {
    if (BatchView(batch).next_offset() > asked.fetch_offset) answer.records.push_back(batch);
  }
  return answer;
}

PacketPtr<FetchResponse> ScriptedCluster::fetch(sim::Process& process, BrokerId broker,
                                                const FetchRequest& request) {
  const bool full = request.session_epoch <= 0;
  if (!full && !sessions_.contains(broker)) {
    return make_packet(FetchResponse{.error_code = ErrorCode::fetch_session_id_not_found});
  }
  Session session = full ? Session() : sessions_[broker];
  for (const auto& topic : request.forgotten_topics_data) {
    for (const std::int32_t index : topic.partitions) session.erase(index);
  }
  for (const FetchRequest::Topic& topic : request.topics) {
    for (const FetchRequest::Partition& asked : topic.partitions) session[asked.partition] = asked;
  }
  sessions_[broker] = session;
  const sim::Time deadline = process.now() + sim::from_millis(request.max_wait_ms);
  for (;; process.sleep(10ms)) {
    FetchResponse::Topic topic{.topic_id = topic_id};
    bool has_news = session.empty();
    for (const auto& [index, asked] : session) {
      const FetchResponse::Partition answer = read(broker, asked);
      const bool is_news = answer.error_code != ErrorCode::none || !answer.records.empty();
      if (full || is_news) topic.partitions.push_back(answer);
      has_news |= is_news;
    }
    if (has_news || process.now() >= deadline) {
      return make_packet(FetchResponse{.session_id = broker.value, .responses = {topic}});
    }
  }
}

PacketPtr<ListOffsetsResponse> ScriptedCluster::list_offsets(BrokerId broker,
                                                             const ListOffsetsRequest& request) const {
  ListOffsetsResponse::Topic topic{"orders"};
  for (const ListOffsetsRequest::Partition& asked : request.topics.at(0).partitions) {
    const Partition& partition = partitions[asked.partition_index];
    const bool earliest = asked.timestamp == ListOffsetsRequest::earliest_timestamp;
    topic.partitions.push_back({asked.partition_index,
                                check_leader(broker, asked.partition_index, asked.current_leader_epoch), -1,
                                earliest ? partition.start : partition.end()});
  }
  return make_packet(ListOffsetsResponse{.topics = {topic}});
}

PacketPtr<OffsetForLeaderEpochResponse> ScriptedCluster::epoch_ends(
    BrokerId broker, const OffsetForLeaderEpochRequest& request) const {
  OffsetForLeaderEpochResponse::Topic topic{"orders"};
  for (const OffsetForLeaderEpochRequest::Partition& asked : request.topics.at(0).partitions) {
    Offset end(0);
    for (const sim::Bytes& batch : partitions[asked.partition].batches) {
      if (BatchView(batch).leader_epoch() <= asked.leader_epoch) end = BatchView(batch).next_offset();
    }
    topic.partitions.push_back({check_leader(broker, asked.partition, asked.current_leader_epoch),
                                asked.partition, asked.leader_epoch, end});
  }
  return make_packet(OffsetForLeaderEpochResponse{.topics = {topic}});
}

}  // namespace ksim
