#include "broker/server/broker.hpp"

#include "broker/controller/kraft/kraft_link.hpp"
#include "broker/controller/zookeeper/zookeeper_link.hpp"
#include "broker/events/replication_events.hpp"
#include "broker/rpc/api_versions.hpp"
#include "broker/server/delete_records_handler.hpp"
#include "broker/server/fetch_handler.hpp"
#include "broker/server/metadata_handler.hpp"
#include "broker/server/produce_handler.hpp"
#include "broker/server/queries.hpp"

namespace ksim {

class Broker::Server final : public CoordinatorListener {
 public:
  Server(sim::Process& process, sim::Network& network, sim::Disk& disk, BrokerOptions options)
      : process_(process),
        options_(std::move(options)),
        logs_(process, disk, options_.config,
              [&process](const sim::IoError& error) { halt_on_disk_failure(process, error); }),
        coordinator_(make_link(network, disk)),
        context_{{process, network, disk, options_.id, options_.config, logs_, *coordinator_,
                  [this](std::string_view cause) {
                    halt_cause_ = cause;
                    begin_shutdown();
                  }},
                 replicas_},
        replicas_(context_),
        rpc_(process, network, {options_.config.num_io_threads, options_.config.connections_max_idle},
             [this](sim::MessagePtr request, const Responder& responder) {
               using_disk([&] { dispatch(*request, responder); });
             }) {
    process.spawn([this] { using_disk([this] { start(); }); });
  }

  void begin_shutdown() {
    if (!std::exchange(shutting_down_, true)) process_.spawn([this] { using_disk([this] { shut_down(); }); });
  }

  void on_metadata(const MetadataImage& image, const MetadataDelta& delta) override {
    using_disk([&] { replicas_.apply(image, delta); });
  }

  void on_isr_result(const IsrProposal& proposal, const IsrResult& result) override {
    replicas_.on_isr_result(proposal, result);
  }

  bool on_role(PartitionId id, const PartitionState& state) override {
    return replicas_.take_pushed_role(id, state);
  }

  void on_stop_replica(PartitionId id, LeaderEpoch epoch, bool remove) override {
    replicas_.stop_replica(id, epoch, remove);
  }

 private:
  bool uses_zookeeper() const { return options_.config.coordinator == CoordinatorMode::zookeeper; }

  std::unique_ptr<CoordinatorLink> make_link(sim::Network& network, sim::Disk& disk) {
    const auto& [id, rack, config, controllers] = options_;
    if (!uses_zookeeper())
      return make_kraft_link(process_, network, disk, {id, rack, config, controllers}, *this);
    ZooKeeperLinkOptions link{id, rack, config};
    for (const Voter& server : controllers) link.ensemble.push_back(server.host);
    return make_zookeeper_link(process_, network, disk, link, *this);
  }

  template <class Work>
  void using_disk(Work work) {
    try {
      work();
    } catch (const sim::IoError& error) {
      halt_on_disk_failure(process_, error);
    }
  }

  void start() {
    coordinator_->start(logs_.clean_shutdown_epoch().value_or(BrokerEpoch{}));
    if (!coordinator_->wait_until_caught_up())
      process_.exit(sim::ExitReason::halted, coordinator_->failure());
    // A controller that is a broker calls as soon as it sees the registration.
    if (uses_zookeeper()) rpc_.start();
    coordinator_->ready_to_unfence();
    if (!coordinator_->wait_until_unfenced()) process_.exit(sim::ExitReason::halted, coordinator_->failure());
    if (!uses_zookeeper()) rpc_.start();
    started_ = true;
    process_.emit(BrokerServing{coordinator_->broker_epoch()});
  }

  void shut_down() {
    // Kafka's shutdown hook does nothing until start-up is complete, so this exit is not a clean one.
    if (!started_) process_.exit();
    if (options_.config.controlled_shutdown_enable) {
      replicas_.begin_controlled_shutdown();
      coordinator_->controlled_shutdown();
    }
    rpc_.stop();
    coordinator_->shut_down();
    replicas_.stop();
    logs_.shutdown(coordinator_->broker_epoch());
    coordinator_->leave();
    process_.exit(halt_cause_.empty() ? sim::ExitReason::finished : sim::ExitReason::halted, halt_cause_);
  }

  void dispatch(const sim::Message& message, Responder responder) {
    switch (envelope_of(message).api) {
      case ApiKey::fetch: return fetch_.handle(body_of<FetchRequest>(message), responder);
      case ApiKey::produce: return produce_.handle(body_of<ProduceRequest>(message), responder);
      case ApiKey::delete_records:
        return delete_records_.handle(body_of<DeleteRecordsRequest>(message), responder);
      case ApiKey::metadata:
        return responder.reply(make_packet(metadata_.answer(body_of<MetadataRequest>(message))));
      case ApiKey::list_offsets: return query<ListOffsetsRequest>(message, responder);
      case ApiKey::offset_for_leader_epoch: return query<OffsetForLeaderEpochRequest>(message, responder);
      case ApiKey::init_producer_id: return query<InitProducerIdRequest>(message, responder);
      case ApiKey::create_topics: return forward<CreateTopicsRequest>(message, responder);
      case ApiKey::delete_topics: return forward<DeleteTopicsRequest>(message, responder);
      case ApiKey::elect_leaders: return forward<ElectLeadersRequest>(message, responder);
      case ApiKey::create_partitions: return forward<CreatePartitionsRequest>(message, responder);
      case ApiKey::incremental_alter_configs:
        return forward<IncrementalAlterConfigsRequest>(message, responder);
      case ApiKey::alter_partition_reassignments:
        return forward<AlterPartitionReassignmentsRequest>(message, responder);
      case ApiKey::list_partition_reassignments:
        return forward<ListPartitionReassignmentsRequest>(message, responder);
      case ApiKey::api_versions:
        return responder.reply(
            advertise<ApiVersionsRequest, FetchRequest, ProduceRequest, DeleteRecordsRequest, MetadataRequest,
                      ListOffsetsRequest, OffsetForLeaderEpochRequest, InitProducerIdRequest,
                      CreateTopicsRequest, DeleteTopicsRequest, ElectLeadersRequest, CreatePartitionsRequest,
                      IncrementalAlterConfigsRequest, AlterPartitionReassignmentsRequest,
                      ListPartitionReassignmentsRequest>());
      default:
        if (!coordinator_->handle(message, responder)) responder.close_connection();
    }
  }

  template <class Request>
  void query(const sim::Message& message, Responder& responder) {
    responder.reply(make_packet(answer(context_, body_of<Request>(message))));
  }

  template <class Request>
  void forward(const sim::Message& message, Responder responder) {
    if (coordinator_->handle(message, responder)) return;
    coordinator_->forward(body_of<Request>(message),
                          [responder](PacketPtr<typename Request::Response> response) mutable {
                            responder.reply(std::move(response));
                          });
  }

  sim::Process& process_;
  BrokerOptions options_;
  LogManager logs_;
  std::unique_ptr<CoordinatorLink> coordinator_;
  ServerContext context_;
  ReplicaManager replicas_;
  FetchHandler fetch_{context_};
  ProduceHandler produce_{context_};
  DeleteRecordsHandler delete_records_{context_};
  MetadataHandler metadata_{context_};
  RpcServer rpc_;
  std::string halt_cause_;
  bool started_ = false;
  bool shutting_down_ = false;
};

Broker::Broker(sim::Process& process, sim::Network& network, sim::Disk& disk, BrokerOptions options)
    : server_(std::make_unique<Server>(process, network, disk, std::move(options))) {}

Broker::~Broker() = default;

void Broker::begin_shutdown() { server_->begin_shutdown(); }

}  // namespace ksim
