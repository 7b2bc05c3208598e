#pragma once

#include <gtest/gtest.h>

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "broker/protocol/messages/all.hpp"
#include "broker/protocol/records/batch_builder.hpp"
#include "broker/rpc/rpc_server.hpp"

namespace ksim {

/// Three brokers that share one topic, "orders", in memory. They answer as Kafka would, as far as clients
/// can tell, until a test scripts something else.
class ScriptedCluster {
 public:
  struct Partition {
    BrokerId leader{1};
    LeaderEpoch epoch{0};
    Offset start{0};
    std::vector<sim::Bytes> batches;

    Offset end() const { return batches.empty() ? Offset(0) : BatchView(batches.back()).next_offset(); }
    std::vector<std::string> values() const;
  };
  struct Arrival {
    sim::Time at;
    BrokerId broker;
    sim::MessagePtr request;
  };
  /// True if it has dealt with the request.
  using Script = std::function<bool(BrokerId, const sim::Message&, Responder&)>;

  explicit ScriptedCluster(std::uint64_t seed = 1);
  ~ScriptedCluster() { simulation.shut_down(); }

  void start(int broker);
  void kill(int broker) { simulation.host(host(broker)).process()->kill(); }
  sim::HostId host(int broker) const { return hosts_.at(broker - 1); }
  /// Starts a new epoch; -1 for no leader.
  void elect(int partition, int leader);
  /// One batch, straight into the log.
  void append(int partition, const std::vector<std::string>& values);
  /// Answers the next `times` Produce requests with this error, storing nothing.
  void refuse_produce(ErrorCode error, int times);
  /// What a broker does with a Produce request, short of replying.
  PacketPtr<ProduceResponse> store(BrokerId broker, const ProduceRequest& request);
  PacketPtr<MetadataResponse> metadata(const MetadataRequest& request) const;

  /// Runs `body` as a fiber of the client's process, and fails the test unless it ends within an hour.
  void run(const std::function<void()>& body);
  std::int64_t millis() const { return sim::to_millis(simulation.now().time_since_epoch()); }

  std::vector<const Arrival*> arrivals(ApiKey api) const;
  template <class Request>
  std::vector<Request> requests() const {
    std::vector<Request> bodies;
    for (const Arrival* arrival : arrivals(Request::api))
      bodies.push_back(body_of<Request>(*arrival->request));
    return bodies;
  }
  /// Keeps every later event of a type.
  template <class Event>
  const std::vector<Event>& record() {
    auto events = std::make_shared<std::vector<Event>>();
    simulation.events().subscribe<Event>(
        [events](const sim::Stamp& /*stamp*/, const Event& event) { events->push_back(event); });
    return *events;
  }

  sim::Simulation simulation;
  /// One millisecond each way.
  sim::Network network;
  sim::Process& client;
  Uuid topic_id{7, 7};
  std::vector<Partition> partitions{1};
  std::size_t max_batch_bytes = 1 << 20;
  std::map<ApiKey, Script> scripts;

 private:
  using Session = std::map<std::int32_t, FetchRequest::Partition>;

  void handle(sim::Process& process, BrokerId broker, sim::MessagePtr message, Responder& responder);
  ErrorCode check_leader(BrokerId broker, std::int32_t partition, LeaderEpoch epoch) const;
  ProduceResponse::Partition store(Partition& partition, const sim::Bytes& bytes) const;
  PacketPtr<FetchResponse> fetch(sim::Process& process, BrokerId broker, const FetchRequest& request);
  FetchResponse::Partition read(BrokerId broker, const FetchRequest::Partition& asked) const;
  PacketPtr<ListOffsetsResponse> list_offsets(BrokerId broker, const ListOffsetsRequest& request) const;
  PacketPtr<OffsetForLeaderEpochResponse> epoch_ends(BrokerId broker,
                                                     const OffsetForLeaderEpochRequest& request) const;

  std::vector<sim::HostId> hosts_;
  std::vector<Arrival> arrivals_;
  std::map<BrokerId, Session> sessions_;
  std::int64_t next_producer_id_ = 42;
};

/// "0", "1" and so on.
std::vector<std::string> numbers(int count);

}  // namespace ksim
