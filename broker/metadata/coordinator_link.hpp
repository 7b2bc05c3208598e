#pragma once

// Where a broker meets whatever coordinates its cluster: it applies metadata, proposes ISRs and stays
// registered.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/metadata/image.hpp"
#include "broker/protocol/errors.hpp"
#include "broker/protocol/messages/alter_partition.hpp"
#include "broker/protocol/messages/alter_partition_reassignments.hpp"
#include "broker/protocol/messages/create_partitions.hpp"
#include "broker/protocol/messages/create_topics.hpp"
#include "broker/protocol/messages/delete_topics.hpp"
#include "broker/protocol/messages/elect_leaders.hpp"
#include "broker/protocol/messages/incremental_alter_configs.hpp"
#include "broker/protocol/messages/list_partition_reassignments.hpp"
#include "broker/rpc/rpc_server.hpp"

namespace ksim {

/// Every simulated cluster has the same id.
inline constexpr std::string_view cluster_id = "a3NpbS1jbHVzdGVyLTAwMQ";

struct IsrProposal {
  /// A broker id with its broker epoch, or with -1 if that is unknown.
  using Member = AlterPartitionRequest::BrokerState;

  PartitionId partition;
  LeaderEpoch leader_epoch;
  PartitionEpoch partition_epoch;
  std::vector<Member> isr;
  bool recovering = false;
};

/// The coordinator's answer. The state is meaningful only without an error.
struct IsrResult {
  ErrorCode error = ErrorCode::none;
  BrokerId leader;
  LeaderEpoch leader_epoch;
  PartitionEpoch partition_epoch;
  BrokerList isr;
  bool recovering = false;
};

class CoordinatorListener {
 public:
  /// Called in one fiber, in log order. It may block, and the image does not change meanwhile. The first
  /// call covers the whole image, and may come before the broker has registered.
  virtual void on_metadata(const MetadataImage& image, const MetadataDelta& delta) = 0;
  /// Called in a fiber, once for each proposal that was accepted for sending. It must not block, and may
  /// propose again.
  virtual void on_isr_result(const IsrProposal& proposal, const IsrResult& result) = 0;

  // In ZooKeeper mode roles come only this way, and a delta never lists partitions. Both calls may block, and
  // never overlap each other or on_metadata().

  /// From LeaderAndIsr. The image has the topic, if not its partitions. False if the state is not news.
  virtual bool on_role(PartitionId /*id*/, const PartitionState& /*state*/) { return false; }
  /// From StopReplica. Ignored if `epoch` is valid and behind the replica's.
  virtual void on_stop_replica(PartitionId /*id*/, LeaderEpoch /*epoch*/, bool /*remove*/) {}

 protected:
  ~CoordinatorListener() = default;
};

/// A broker starts with start(), wait_until_caught_up(), ready_to_unfence() and wait_until_unfenced(), and
/// only then accepts connections (in ZooKeeper mode, before the last two). It ends with controlled_shutdown()
/// if that is enabled, then shut_down(). Only the calls marked BLOCKS need a fiber.
class CoordinatorLink {
 public:
  template <class Request>
  using Completion = std::function<void(PacketPtr<typename Request::Response>)>;

  virtual ~CoordinatorLink() = default;

  /// `previous_epoch` comes from the clean-shutdown file, and is -1 without one.
  virtual void start(BrokerEpoch previous_epoch) = 0;
  /// BLOCKS until the broker has registered, the coordinator finds it up to date, and the first
  /// on_metadata() has returned. False if it must give up instead: registration timed out, or a shutdown
  /// began.
  virtual bool wait_until_caught_up() = 0;
  virtual void ready_to_unfence() = 0;
  /// BLOCKS. False if a shutdown began first.
  virtual bool wait_until_unfenced() = 0;
  /// BLOCKS until the coordinator has moved this broker's leaderships away, or for 5 minutes. Returns at
  /// once if the broker was never unfenced.
  virtual void controlled_shutdown() = 0;
  /// Stops talking to the coordinator. BLOCKS until a running on_metadata() has returned and the link's
  /// files are durable. The listener is not called again.
  virtual void shut_down() = 0;

  /// The last call, once the logs are closed. BLOCKS.
  virtual void leave() {}
  /// Why one of the waits above gave up.
  virtual std::string failure() const { return "it could not register with the controller in time"; }

  /// In ZooKeeper mode, takes the requests between controller and brokers, and turns away those that only the
  /// controller may take. False for any other. BLOCKS.
  virtual bool handle(const sim::Message& /*request*/, Responder /*responder*/) { return false; }
  /// The broker that this one takes for controller, which may be none. Empty if no broker can be.
  virtual std::optional<BrokerId> controller() const { return std::nullopt; }

  virtual const MetadataImage& image() const = 0;
  /// -1 until registered.
  virtual BrokerEpoch broker_epoch() const = 0;

  /// Queues a proposal, which is sent again and again until it has an answer. False, with no result to
  /// come, if the partition has one queued already: Kafka's OPERATION_NOT_ATTEMPTED.
  virtual bool propose_isr(IsrProposal proposal) = 0;
  /// Nothing while a block of ids is on its way: answer COORDINATOR_LOAD_IN_PROGRESS.
  virtual std::optional<ProducerId> next_producer_id() = 0;

  /// `done` must not block. It always gets a response, with REQUEST_TIMED_OUT if the coordinator could not
  /// be reached for a minute.
  virtual void forward(CreateTopicsRequest request, Completion<CreateTopicsRequest> done) = 0;
  virtual void forward(DeleteTopicsRequest request, Completion<DeleteTopicsRequest> done) = 0;
  virtual void forward(ElectLeadersRequest request, Completion<ElectLeadersRequest> done) = 0;
  virtual void forward(CreatePartitionsRequest request, Completion<CreatePartitionsRequest> done) = 0;
  virtual void forward(IncrementalAlterConfigsRequest request,
                       Completion<IncrementalAlterConfigsRequest> done) = 0;
  virtual void forward(AlterPartitionReassignmentsRequest request,
                       Completion<AlterPartitionReassignmentsRequest> done) = 0;
  virtual void forward(ListPartitionReassignmentsRequest request,
                       Completion<ListPartitionReassignmentsRequest> done) = 0;
};

}  // namespace ksim
