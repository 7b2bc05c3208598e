#include "broker/controller/kraft/controller.hpp"

#include <algorithm>
#include <deque>
#include <functional>
#include <list>
#include <optional>
#include <utility>

#include "broker/controller/broker_requests.hpp"
#include "broker/controller/elections.hpp"
#include "broker/controller/kraft/commit_announcer.hpp"
#include "broker/controller/kraft/fetch_service.hpp"
#include "broker/controller/kraft/node_files.hpp"
#include "broker/controller/membership.hpp"
#include "broker/controller/reassignments.hpp"
#include "broker/controller/setting_changes.hpp"
#include "broker/controller/topic_admin.hpp"
#include "broker/rpc/api_versions.hpp"

namespace ksim {
namespace {

using namespace std::chrono_literals;

PacketPtr<ApiVersionsResponse> advertised_apis() {
  return advertise<FetchRequest, ApiVersionsRequest, CreateTopicsRequest, DeleteTopicsRequest,
                   ElectLeadersRequest, AlterPartitionRequest, FetchSnapshotRequest,
                   BrokerRegistrationRequest, BrokerHeartbeatRequest, AllocateProducerIdsRequest,
                   AssignReplicasToDirsRequest, CreatePartitionsRequest, IncrementalAlterConfigsRequest,
                   AlterPartitionReassignmentsRequest, ListPartitionReassignmentsRequest>();
}

/// Runs a task after a delay, and then after each delay that the task returns.
class PeriodicTask {
 public:
  PeriodicTask(sim::Process& process, sim::Duration first_delay, std::function<sim::Duration()> task)
      : task_(std::move(task)), timer_(process, [this] { timer_.arm_after(task_()); }) {
    timer_.arm_after(first_delay);
  }

 private:
  std::function<sim::Duration()> task_;
  sim::Timer timer_;
};

/// Takes each request to the rule that decides it, writes the decision, and replies once that has committed.
class KraftController final : public Controller {
 public:
  KraftController(sim::Process& process, sim::Network& network, sim::Disk& disk, ControllerOptions options)
      : process_(process),
        options_(std::move(options)),
        config_(options_.config),
        random_(process.random("controller")),
        log_(process, disk, config_),
        leader_(log_, config_, options_.id),
        fetches_(log_, leader_),
        announcer_(process, config_, *options_.notes),
        committed_(log_, config_, announcer_),
        cluster_(config_),
        server_(
            process, network, {config_.num_io_threads, config_.connections_max_idle},
            [this](const sim::MessagePtr& request, Responder responder) { dispatch(*request, responder); }) {
    log_.spawn([this] {
      activate();
      leader_.run([this] { on_commit(); });
    });
  }

  void begin_shutdown() override {
    server_.stop();
    tasks_.clear();
    log_.spawn([this] {
      if (log_.is_open()) log_.close();
      process_.exit();
    });
  }

 private:
  struct HeldReply {
    Offset end_offset;
    Responder responder;
    sim::MessagePtr response;
    void (*send)(Responder&, sim::MessagePtr);
  };

  void activate() {
    log_.disk().access();
    load_directory_id(log_.disk().root(), options_.id, process_.random("directory-id"));
    log_.open();
    const bool lost_metadata = announcer_.reconcile(log_.log().end_offset());
    leader_.win_election();
    committed_.catch_up();
    committed_.image().write([this](const MetadataRecord& record) { cluster_.replay(record); });
    if (cluster_.image().feature_level("metadata.version") == 0)
      write({.records = bootstrap_records(config_)});
    membership_.emplace(cluster_, process_.now());
    start_tasks();
    server_.start();
    process_.emit(ControllerActive{leader_.leadership().leader_epoch, leader_.next_offset(), lost_metadata});
  }

  void start_tasks() {
    // Despite the setting's name, Kafka writes these whether it is idle or not.
    if (config_.metadata_max_idle_interval != sim::Duration::zero()) {
      tasks_.emplace_back(process_, config_.metadata_max_idle_interval, [this] {
        const MetadataRecord no_op;
        leader_.append({&no_op, 1});
        return config_.metadata_max_idle_interval;
      });
    }
    tasks_.emplace_back(process_, membership_->time_to_next_check(process_.now(), false), [this] {
      const std::optional<Decision> decision = membership_->expire_one_session(process_.now());
      if (decision) write(*decision);
      return membership_->time_to_next_check(process_.now(), decision.has_value());
    });
    if (config_.auto_leader_rebalance_enable) {
      elect_every(config_.leader_imbalance_check_interval, elect_preferred_leaders);
    }
    elect_every(config_.unclean_leader_election_interval, elect_unclean_leaders);
  }

  void elect_every(sim::Duration period, Decision (*elect)(const ClusterState&)) {
    tasks_.emplace_back(process_, period, [this, elect, period]() -> sim::Duration {
      const Decision decision = elect(cluster_);
      write(decision);
      return decision.records.size() >= max_periodic_elections ? 10ms : period;
    });
  }

  void dispatch(const sim::Message& request, Responder responder) {
    switch (envelope_of(request).api) {
      case ApiKey::fetch: return fetches_.fetch(body_of<FetchRequest>(request), responder);
      case ApiKey::fetch_snapshot:
        return fetches_.fetch_snapshot(body_of<FetchSnapshotRequest>(request), responder);
      case ApiKey::api_versions: return responder.reply(advertised_apis());
      case ApiKey::broker_heartbeat: return serve<BrokerHeartbeatRequest>(request, responder);
      case ApiKey::broker_registration: return serve<BrokerRegistrationRequest>(request, responder);
      case ApiKey::alter_partition: return serve<AlterPartitionRequest>(request, responder);
      case ApiKey::assign_replicas_to_dirs: return serve<AssignReplicasToDirsRequest>(request, responder);
      case ApiKey::allocate_producer_ids: return serve<AllocateProducerIdsRequest>(request, responder);
      case ApiKey::create_topics: return serve<CreateTopicsRequest>(request, responder);
      case ApiKey::delete_topics: return serve<DeleteTopicsRequest>(request, responder);
      case ApiKey::elect_leaders: return serve<ElectLeadersRequest>(request, responder);
      case ApiKey::create_partitions: return serve<CreatePartitionsRequest>(request, responder);
      case ApiKey::incremental_alter_configs:
        return serve<IncrementalAlterConfigsRequest>(request, responder);
      case ApiKey::alter_partition_reassignments:
        return serve<AlterPartitionReassignmentsRequest>(request, responder);
      case ApiKey::list_partition_reassignments:
        return serve<ListPartitionReassignmentsRequest>(request, responder);
      default: return responder.close_connection();
    }
  }

  Decision decide(const BrokerHeartbeatRequest& request, BrokerHeartbeatResponse& response) {
    return membership_->heartbeat(request, process_.now(), leader_.next_offset(), response);
  }
  Decision decide(const BrokerRegistrationRequest& request, BrokerRegistrationResponse& response) {
    return membership_->register_broker(request, process_.now(), leader_.next_offset(), response);
  }
  Decision decide(const AlterPartitionRequest& request, AlterPartitionResponse& response) {
    return alter_partition(cluster_, request, response);
  }
  Decision decide(const AssignReplicasToDirsRequest& request, AssignReplicasToDirsResponse& response) {
    return assign_directories(cluster_, request, response);
  }
  Decision decide(const AllocateProducerIdsRequest& request, AllocateProducerIdsResponse& response) {
    return allocate_producer_ids(cluster_, request, response);
  }
  Decision decide(const CreateTopicsRequest& request, CreateTopicsResponse& response) {
    return create_topics(cluster_, random_, request, response);
  }
  Decision decide(const DeleteTopicsRequest& request, DeleteTopicsResponse& response) {
    return delete_topics(cluster_, request, response);
  }
  Decision decide(const ElectLeadersRequest& request, ElectLeadersResponse& response) {
    return elect_leaders(cluster_, request, response);
  }
  Decision decide(const CreatePartitionsRequest& request, CreatePartitionsResponse& response) {
    return create_partitions(cluster_, random_, request, response);
  }
  Decision decide(const IncrementalAlterConfigsRequest& request, IncrementalAlterConfigsResponse& response) {
    return alter_settings(cluster_.image(), request, response);
  }
  Decision decide(const AlterPartitionReassignmentsRequest& request,
                  AlterPartitionReassignmentsResponse& response) {
    return alter_reassignments(cluster_, request, response);
  }
  Decision decide(const ListPartitionReassignmentsRequest& request,
                  ListPartitionReassignmentsResponse& response) {
    response = list_reassignments(cluster_.image(), request);
    return {};
  }

  // Even a reply that writes nothing waits for what is uncommitted, since it may reveal some of that. Only
  // the refusal of a whole request goes at once.
  template <class Request>
  void serve(const sim::Message& request, Responder responder) {
    using Response = typename Request::Response;
    PacketPtr<Response> response = make_packet<Response>();
    write(decide(body_of<Request>(request), response->body));
    bool at_once = leader_.next_offset() == leader_.committed_end();
    if constexpr (requires { response->body.error_code; }) {
      at_once = at_once || response->body.error_code != ErrorCode::none;
    }
    if (at_once) return responder.reply(std::move(response));
    held_.push_back(
        {leader_.next_offset(), responder, std::move(response),
         [](Responder& to, sim::MessagePtr held) { to.reply(packet_cast<Response>(std::move(held))); }});
  }

  void write(const Decision& decision) {
    if (decision.records.empty()) return;
    leader_.append(decision.records);
    announcer_.note(decision.cause, leader_.next_offset());
    for (const MetadataRecord& record : decision.records) cluster_.replay(record);
  }

  void on_commit() {
    committed_.catch_up();
    fetches_.on_commit();
    while (!held_.empty() && held_.front().end_offset <= leader_.committed_end()) {
      HeldReply reply = std::move(held_.front());
      held_.pop_front();
      reply.send(reply.responder, std::move(reply.response));
    }
  }

  sim::Process& process_;
  ControllerOptions options_;
  const BrokerConfig& config_;
  sim::Random random_;
  MetadataLog log_;
  QuorumLeader leader_;
  FetchService fetches_;
  CommitAnnouncer announcer_;
  MetadataLoader committed_;
  ClusterState cluster_;
  std::optional<Membership> membership_;
  std::list<PeriodicTask> tasks_;
  std::deque<HeldReply> held_;
  RpcServer server_;
};

}  // namespace

Controller& start_controller(sim::Process& process, sim::Network& network, sim::Disk& disk,
                             const ControllerOptions& options) {
  return process.make<KraftController>(process, network, disk, options);
}

}  // namespace ksim
