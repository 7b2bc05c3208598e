#include "broker/controller/kraft/active_controller.hpp"

#include <deque>
#include <functional>
#include <list>
#include <optional>
#include <utility>

#include "broker/controller/broker_requests.hpp"
#include "broker/controller/elections.hpp"
#include "broker/controller/membership.hpp"
#include "broker/controller/reassignments.hpp"
#include "broker/controller/refusals.hpp"
#include "broker/controller/setting_changes.hpp"
#include "broker/controller/topic_admin.hpp"
#include "broker/protocol/messages/fetch.hpp"
#include "broker/protocol/messages/fetch_snapshot.hpp"
#include "broker/protocol/messages/quorum_election.hpp"
#include "broker/rpc/api_versions.hpp"

namespace ksim {
namespace {

using namespace std::chrono_literals;

template <class... Requests>
struct RequestKinds {
  /// Calls `use` with the body. False if the request is of another kind.
  static bool visit(const sim::Message& request, const auto& use) {
    return ((envelope_of(request).api == Requests::api && (use(body_of<Requests>(request)), true)) || ...);
  }

  static PacketPtr<ApiVersionsResponse> advertised() {
    return advertise<FetchRequest, FetchSnapshotRequest, VoteRequest, BeginQuorumEpochRequest,
                     EndQuorumEpochRequest, ApiVersionsRequest, Requests...>();
  }
};

/// Each needs a decide() below.
using ControllerRequests =
    RequestKinds<BrokerHeartbeatRequest, BrokerRegistrationRequest, AlterPartitionRequest,
                 AssignReplicasToDirsRequest, AllocateProducerIdsRequest, CreateTopicsRequest,
                 DeleteTopicsRequest, ElectLeadersRequest, CreatePartitionsRequest,
                 IncrementalAlterConfigsRequest, AlterPartitionReassignmentsRequest,
                 ListPartitionReassignmentsRequest>;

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

ClusterState state_from(const MetadataImage& image, const BrokerConfig& config) {
  ClusterState cluster(config);
  image.write([&](const MetadataRecord& record) { cluster.replay(record); });
  return cluster;
}

class LeadingController final : public ActiveController {
 public:
  LeadingController(const Context& context, const MetadataImage& committed)
      : process_(context.process),
        config_(context.config),
        leader_(context.leader),
        announcer_(context.announcer),
        random_(context.random),
        cluster_(state_from(committed, config_)),
        membership_(cluster_, process_.now()) {
    if (cluster_.image().feature_level("metadata.version") == 0)
      write({.records = bootstrap_records(config_)});
    start_tasks();
  }

  void receive(sim::MessagePtr request, Responder responder) override {
    const sim::Message& message = *request;
    const bool known =
        ControllerRequests::visit(message, [&](const auto& body) { serve(body, request, responder); });
    if (!known) responder.close_connection();
  }

  void on_commit() override {
    while (!held_.empty() && held_.front().end_offset <= leader_.committed_end()) {
      HeldReply reply = std::move(held_.front());
      held_.pop_front();
      reply.send(reply.responder, std::move(reply.response));
    }
  }

  void fail_pending() override {
    for (const HeldReply& reply : std::exchange(held_, {})) refuse(*reply.request, reply.responder);
  }

 private:
  struct HeldReply {
    Offset end_offset;
    Responder responder;
    sim::MessagePtr request;
    sim::MessagePtr response;
    void (*send)(Responder&, sim::MessagePtr);
  };

  /// Holds one kind of election once a period, or in old releases a period after a partition needs one.
  class ElectionTimer {
   public:
    ElectionTimer(LeadingController& owner, sim::Duration period, Decision (*elect)(const ClusterState&),
                  const ClusterState::Partitions& in_need)
        : always_(owner.config_.has.periodic_elections),
          period_(period),
          in_need_(in_need),
          timer_(owner.process_, [this, &owner, elect] {
            const Decision decision = elect(owner.cluster_);
            owner.write(decision);
            if (decision.records.size() >= max_periodic_elections) timer_.arm_after(10ms);
            arm_if_due();
          }) {
      arm_if_due();
    }

    void arm_if_due() {
      if (!timer_.pending() && (always_ || !in_need_.empty())) timer_.arm_after(period_);
    }

   private:
    bool always_;
    sim::Duration period_;
    const ClusterState::Partitions& in_need_;
    sim::Timer timer_;
  };

  void start_tasks() {
    // Despite the setting's name, Kafka writes these whether it is idle or not.
    if (config_.metadata_max_idle_interval != sim::Duration::zero()) {
      tasks_.emplace_back(process_, config_.metadata_max_idle_interval, [this] {
        const MetadataRecord no_op;
        leader_.append({&no_op, 1});
        return config_.metadata_max_idle_interval;
      });
    }
    tasks_.emplace_back(process_, membership_.time_to_next_check(process_.now(), false), [this] {
      const std::optional<Decision> decision = membership_.expire_one_session(process_.now());
      if (decision) write(*decision);
      return membership_.time_to_next_check(process_.now(), decision.has_value());
    });
    if (config_.auto_leader_rebalance_enable) {
      election_timers_.emplace_back(*this, config_.leader_imbalance_check_interval, elect_preferred_leaders,
                                    cluster_.imbalanced());
    }
    election_timers_.emplace_back(*this, config_.unclean_leader_election_interval, elect_unclean_leaders,
                                  cluster_.leaderless());
  }

  Decision decide(const BrokerHeartbeatRequest& request, BrokerHeartbeatResponse& response) {
    return membership_.heartbeat(request, process_.now(), leader_.next_offset(), response);
  }
  Decision decide(const BrokerRegistrationRequest& request, BrokerRegistrationResponse& response) {
    return membership_.register_broker(request, process_.now(), leader_.next_offset(), response);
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
  void serve(const Request& request, sim::MessagePtr& packet, Responder responder) {
    using Response = typename Request::Response;
    PacketPtr<Response> response = make_packet<Response>();
    write(decide(request, response->body));
    bool at_once = leader_.next_offset() == leader_.committed_end();
    if constexpr (requires { response->body.error_code; }) {
      at_once = at_once || response->body.error_code != ErrorCode::none;
    }
    if (at_once) return responder.reply(std::move(response));
    held_.push_back(
        {leader_.next_offset(), responder, std::move(packet), std::move(response),
         [](Responder& to, sim::MessagePtr held) { to.reply(packet_cast<Response>(std::move(held))); }});
  }

  void write(const Decision& decision) {
    if (decision.records.empty()) return;
    leader_.append(decision.records);
    announcer_.note(decision.cause, leader_.epoch(), leader_.next_offset() - 1);
    for (const MetadataRecord& record : decision.records) cluster_.replay(record);
    for (ElectionTimer& timer : election_timers_) timer.arm_if_due();
  }

  sim::Process& process_;
  const BrokerConfig& config_;
  QuorumLeader& leader_;
  CommitAnnouncer& announcer_;
  sim::Random& random_;
  ClusterState cluster_;
  Membership membership_;
  std::list<PeriodicTask> tasks_;
  std::list<ElectionTimer> election_timers_;
  std::deque<HeldReply> held_;
};

}  // namespace

std::unique_ptr<ActiveController> ActiveController::make(const Context& context,
                                                         const MetadataImage& committed) {
  return std::make_unique<LeadingController>(context, committed);
}

void ActiveController::refuse(const sim::Message& request, Responder responder) {
  const bool known = ControllerRequests::visit(request, [&](const auto& body) {
    responder.reply(make_packet(refusal_of(body, ErrorCode::not_controller)));
  });
  if (!known) responder.close_connection();
}

PacketPtr<ApiVersionsResponse> ActiveController::advertised_apis() {
  return ControllerRequests::advertised();
}

}  // namespace ksim
