#include "broker/controller/zookeeper/zookeeper_link.hpp"

#include <utility>

#include "broker/controller/link/isr_sender.hpp"
#include "broker/controller/link/producer_id_source.hpp"
#include "broker/controller/zookeeper/controller/controller.hpp"
#include "broker/controller/zookeeper/link/admin_writer.hpp"
#include "broker/controller/zookeeper/link/control_handler.hpp"
#include "broker/controller/zookeeper/link/controller_line.hpp"
#include "broker/controller/zookeeper/link/isr_writer.hpp"
#include "broker/controller/zookeeper/link/start_up.hpp"
#include "broker/events/zookeeper_events.hpp"

namespace ksim {
namespace {

class ZooKeeperLink final : public CoordinatorLink {
 public:
  ZooKeeperLink(sim::Process& process, sim::Network& network, sim::Disk& disk,
                const ZooKeeperLinkOptions& options, CoordinatorListener& listener)
      : self_{process,
              network,
              options.id,
              options.rack,
              options.config,
              ZkClient(process, network,
                       {options.ensemble, options.config.zookeeper_session_timeout,
                        !options.config.has.controller_stops_on_expiry,
                        [this](ZkChange /*change*/, const std::string& path) { on_watch(path); },
                        [this] { on_expiry(); }})},
        disk_(disk),
        changed_(process),
        control_(self_, listener),
        isr_writer_(self_, listener),
        isr_sender_(process, listener,
                    [this](AlterPartitionRequest request) {
                      request.broker_id = self_.id;
                      request.broker_epoch = self_.epoch;
                      return isr_line_.call(std::move(request));
                    }),
        producer_ids_(process, [this](Completion<AllocateProducerIdsRequest> done) {
          self_.process.spawn([this, finish = std::move(done)] { finish(allocate_producer_ids()); });
        }) {}

  void start(BrokerEpoch /*previous_epoch*/) override {}

  bool wait_until_caught_up() override {
    if (!self_.zookeeper.connect(self_.process.now() + self_.config.zookeeper_connection_timeout)) {
      failure_ = "it could not connect to ZooKeeper in time";
      return false;
    }
    return starting([this] {
      failure_ = join_cluster(self_, disk_);
      if (failure_) return;
      outwait_last_process();
      control_.load();
    });
  }

  void ready_to_unfence() override {}

  bool wait_until_unfenced() override {
    if (!starting([this] {
          if (!self_.try_to_register()) failure_ = "it could not register in ZooKeeper";
        }))
      return false;
    serving_ = true;
    changed_.notify();
    controller_.start();
    if (!self_.config.has.alter_partition) isr_writer_.start();
    if (!self_.config.has.producer_ids_from_controller) producer_ids_.request_block();
    self_.process.spawn([this] { follow_settings(); });
    return true;
  }

  std::string failure() const override {
    return failure_.value_or("its ZooKeeper session expired while it started");
  }

  void controlled_shutdown() override {
    const BrokerConfig& config = self_.config;
    ControllerLine line(self_);
    for (std::int32_t attempt = 1; attempt <= config.controlled_shutdown_max_retries; ++attempt) {
      if (attempt > 1) self_.process.sleep(config.controlled_shutdown_retry_backoff);
      const auto response = line.call(
          controller_to_ask(),
          ControlledShutdownRequest{self_.id, config.has.broker_epochs ? self_.epoch : BrokerEpoch()});
      if (response != nullptr && response->body.error_code == ErrorCode::none &&
          response->body.remaining_partitions == 0)
        return;
    }
    self_.process.emit(ControlledShutdownAbandoned{config.controlled_shutdown_max_retries});
  }

  void shut_down() override {
    isr_sender_.stop();
    isr_writer_.stop();
    control_.stop();
  }

  void leave() override {
    controller_.stop();
    self_.zookeeper.close();
  }

  bool handle(const sim::Message& request, Responder responder) override {
    switch (envelope_of(request).api) {
      case ApiKey::leader_and_isr: return obey<LeaderAndIsrRequest>(request, responder);
      case ApiKey::update_metadata: return obey<UpdateMetadataRequest>(request, responder);
      case ApiKey::stop_replica: return obey<StopReplicaRequest>(request, responder);
      case ApiKey::controlled_shutdown: return submit<ControlledShutdownRequest>(request, responder);
      case ApiKey::alter_partition: return submit<AlterPartitionRequest>(request, responder);
      case ApiKey::allocate_producer_ids: return submit<AllocateProducerIdsRequest>(request, responder);
      case ApiKey::create_topics: return refuse_unless_controller<CreateTopicsRequest>(request, responder);
      case ApiKey::delete_topics: return refuse_unless_controller<DeleteTopicsRequest>(request, responder);
      case ApiKey::create_partitions:
        return refuse_unless_controller<CreatePartitionsRequest>(request, responder);
      default: return false;
    }
  }

  std::optional<BrokerId> controller() const override { return self_.controller; }
  const MetadataImage& image() const override { return self_.image; }
  BrokerEpoch broker_epoch() const override { return self_.epoch; }

  bool propose_isr(IsrProposal proposal) override {
    if (self_.config.has.alter_partition) return isr_sender_.propose(std::move(proposal));
    const ControllerEpoch appointed_in = control_.appointed_in(proposal.partition);
    return isr_writer_.propose(std::move(proposal), appointed_in);
  }

  std::optional<ProducerId> next_producer_id() override { return producer_ids_.next(); }

  void forward(CreateTopicsRequest request, Completion<CreateTopicsRequest> done) override {
    write(std::move(request), std::move(done));
  }
  void forward(DeleteTopicsRequest request, Completion<DeleteTopicsRequest> done) override {
    write(std::move(request), std::move(done));
  }
  void forward(CreatePartitionsRequest request, Completion<CreatePartitionsRequest> done) override {
    write(std::move(request), std::move(done));
  }
  void forward(IncrementalAlterConfigsRequest request,
               Completion<IncrementalAlterConfigsRequest> done) override {
    write(std::move(request), std::move(done));
  }
  void forward(ElectLeadersRequest request, Completion<ElectLeadersRequest> done) override {
    controller_.submit(std::move(request), done);
  }
  void forward(AlterPartitionReassignmentsRequest request,
               Completion<AlterPartitionReassignmentsRequest> done) override {
    controller_.submit(std::move(request), done);
  }
  void forward(ListPartitionReassignmentsRequest request,
               Completion<ListPartitionReassignmentsRequest> done) override {
    controller_.submit(std::move(request), done);
  }

 private:
  template <class Step>
  bool starting(Step step) {
    try {
      step();
      return !failure_;
    } catch (const ZkSessionEnded&) {
      return false;
    }
  }

  // Old releases ask ZooKeeper, and so cannot stop while they are cut off from it.
  BrokerId controller_to_ask() {
    if (self_.config.has.shutdown_without_zookeeper) return self_.controller;
    BrokerId holder;
    self_.persist(
        [&] { holder = znode::controller_in(self_.read({ZkLook::data, std::string(znode::controller)})); });
    return holder;
  }

  // Kafka exits when it finds the znode, and its supervisor starts it again until that is gone.
  void outwait_last_process() {
    const ZkQuery query{ZkLook::exists, znode::child(znode::brokers, std::to_string(self_.id.value))};
    if (self_.read(query).code != ZkCode::ok) return;
    self_.process.emit(ZkOldRegistrationFound{});
    while (self_.read(query).code == ZkCode::ok) self_.process.sleep(std::chrono::seconds(1));
  }

  void on_watch(const std::string& path) {
    if (path != znode::setting_changes) return controller_.on_watch(path);
    settings_changed_ = true;
    changed_.notify();
  }

  void on_expiry() {
    self_.process.emit(ZkSessionLost{});
    controller_.on_expiry();
    on_watch(znode::setting_changes);
  }

  void follow_settings() {
    do {
      changed_.wait([this] { return std::exchange(settings_changed_, false); });
    } while (self_.persist([this] {
      if (control_.follow_settings() && self_.config.has.unclean_setting_elects)
        controller_.on_unclean_election_enabled();
    }));
  }

  PacketPtr<AllocateProducerIdsResponse> allocate_producer_ids() {
    if (self_.config.has.producer_ids_from_controller)
      return ControllerLine(self_).call(AllocateProducerIdsRequest{self_.id, self_.epoch});
    auto response = make_packet(AllocateProducerIdsResponse{.producer_id_len = zk_producer_id_block});
    return self_.persist([&] { response->body.producer_id_start = self_.claim_producer_ids(); })
               ? std::move(response)
               : nullptr;
  }

  // The broker listens before it registers, but cannot tell a stale request until it knows its own epoch.
  template <class Request>
  bool obey(const sim::Message& request, Responder responder) {
    changed_.wait([this] { return serving_; });
    responder.reply(make_packet(typename Request::Response{control_.handle(body_of<Request>(request))}));
    return true;
  }

  template <class Request>
  bool submit(const sim::Message& request, Responder responder) {
    controller_.submit(body_of<Request>(request),
                       [responder](PacketPtr<typename Request::Response> response) {
                         Responder(responder).reply(std::move(response));
                       });
    return true;
  }

  template <class Request>
  bool refuse_unless_controller(const sim::Message& request, Responder responder) {
    if (controller_.is_active()) return false;
    responder.reply(make_packet(refusal_of(body_of<Request>(request), ErrorCode::not_controller)));
    return true;
  }

  template <class Request>
  void write(Request request, Completion<Request> done) {
    self_.process.spawn([this, asked = std::move(request), finish = std::move(done)] {
      try {
        finish(make_packet(admin_.answer(asked)));
      } catch (const ZkSessionEnded&) {
        finish(make_packet(refusal_of(asked, ErrorCode::unknown_server_error)));
      }
    });
  }

  ZkBrokerContext self_;
  sim::Disk& disk_;
  sim::Signal changed_;
  ZkController controller_{self_};
  ControlHandler control_;
  AdminWriter admin_{self_, control_.updated()};
  IsrWriter isr_writer_;
  ControllerLine isr_line_{self_};
  IsrSender isr_sender_;
  ProducerIdSource producer_ids_;
  std::optional<std::string> failure_;
  bool settings_changed_ = false;
  bool serving_ = false;
};

}  // namespace

std::unique_ptr<CoordinatorLink> make_zookeeper_link(sim::Process& process, sim::Network& network,
                                                     sim::Disk& disk, const ZooKeeperLinkOptions& options,
                                                     CoordinatorListener& listener) {
  return std::make_unique<ZooKeeperLink>(process, network, disk, options, listener);
}

}  // namespace ksim
