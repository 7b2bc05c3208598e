#include "broker/rpc/mentions.hpp"

#include <algorithm>
#include <string>

#include "broker/protocol/messages/all.hpp"
#include "broker/protocol/messages/zookeeper/all.hpp"
#include "broker/rpc/envelope.hpp"

namespace ksim {
namespace {

struct Wanted {
  std::string_view topic;
  PartitionId partition;

  bool is(const Uuid& id) const { return id == partition.topic; }
  bool is(std::string_view name) const { return name == topic; }

  /// Kafka's messages all nest partitions in topics, each under names of its own.
  template <class Topics, class Key, class Partitions, class Index>
  bool in(const Topics& topics, Key key, Partitions partitions, Index index) const {
    return std::ranges::any_of(topics, [&](const auto& listed) {
      return is(listed.*key) && std::ranges::count(listed.*partitions, partition.index, index) > 0;
    });
  }
};

template <class M>
  requires(M::api == ApiKey::alter_partition)
bool lists(const M& body, const Wanted& wanted) {
  return wanted.in(body.topics, &M::Topic::topic_id, &M::Topic::partitions, &M::Partition::partition_index);
}

template <class M>
  requires(M::api == ApiKey::list_offsets || M::api == ApiKey::delete_records)
bool lists(const M& body, const Wanted& wanted) {
  return wanted.in(body.topics, &M::Topic::name, &M::Topic::partitions, &M::Partition::partition_index);
}

template <class M>
  requires(M::api == ApiKey::offset_for_leader_epoch)
bool lists(const M& body, const Wanted& wanted) {
  return wanted.in(body.topics, &M::Topic::topic, &M::Topic::partitions, &M::Partition::partition);
}

bool lists(const ProduceRequest& body, const Wanted& wanted) {
  using M = ProduceRequest;
  return wanted.in(body.topic_data, &M::Topic::topic_id, &M::Topic::partition_data, &M::Partition::index);
}

bool lists(const ProduceResponse& body, const Wanted& wanted) {
  using M = ProduceResponse;
  return wanted.in(body.responses, &M::Topic::topic_id, &M::Topic::partition_responses, &M::Partition::index);
}

bool lists(const FetchRequest& body, const Wanted& wanted) {
  using M = FetchRequest;
  return wanted.in(body.topics, &M::Topic::topic_id, &M::Topic::partitions, &M::Partition::partition);
}

bool lists(const FetchResponse& body, const Wanted& wanted) {
  using M = FetchResponse;
  return wanted.in(body.responses, &M::Topic::topic_id, &M::Topic::partitions,
                   &M::Partition::partition_index);
}

bool lists(const ElectLeadersRequest& body, const Wanted& wanted) {
  using M = ElectLeadersRequest;
  return !body.topic_partitions ||
         wanted.in(*body.topic_partitions, &M::Topic::topic, &M::Topic::partitions, std::identity{});
}

bool lists(const ElectLeadersResponse& body, const Wanted& wanted) {
  using M = ElectLeadersResponse;
  return wanted.in(body.replica_election_results, &M::Topic::topic, &M::Topic::partition_result,
                   &M::Partition::partition_id);
}

template <class M>
  requires(M::api == ApiKey::leader_and_isr || M::api == ApiKey::update_metadata)
bool lists(const M& body, const Wanted& wanted) {
  return wanted.in(body.topics, &ControlTopic::topic_id, &ControlTopic::partitions,
                   &ControlPartition::partition_index);
}

bool lists(const StopReplicaRequest& body, const Wanted& wanted) {
  return std::ranges::any_of(body.partitions, [&](const StopReplicaRequest::Partition& listed) {
    return PartitionId{listed.topic_id, listed.partition_index} == wanted.partition;
  });
}

std::string state_znode_of(const Wanted& wanted) {
  return "/brokers/topics/" + std::string(wanted.topic) + "/partitions/" +
         std::to_string(wanted.partition.index) + "/state";
}

bool lists(const ZkReadRequest& body, const Wanted& wanted) {
  return std::ranges::count(body.queries, state_znode_of(wanted), &ZkQuery::path) > 0;
}

bool lists(const ZkWriteRequest& body, const Wanted& wanted) {
  return std::ranges::any_of(body.writes, [path = state_znode_of(wanted)](const ZkMulti& multi) {
    return std::ranges::count(multi.operations, path, &ZkOperation::path) > 0;
  });
}

/// For an exchange whose response names no partitions.
template <class Request>
bool request_lists(const sim::Message& message, const Wanted& wanted) {
  return envelope_of(message).kind == MessageKind::request && lists(body_of<Request>(message), wanted);
}

template <class Request>
bool exchange_lists(const sim::Message& message, const Wanted& wanted) {
  return envelope_of(message).kind == MessageKind::request
             ? lists(body_of<Request>(message), wanted)
             : lists(body_of<typename Request::Response>(message), wanted);
}

}  // namespace

bool mentions_partition(const sim::Message& message, std::string_view topic, PartitionId partition) {
  const Wanted wanted{topic, partition};
  switch (envelope_of(message).api) {
    case ApiKey::produce: return exchange_lists<ProduceRequest>(message, wanted);
    case ApiKey::fetch: return exchange_lists<FetchRequest>(message, wanted);
    case ApiKey::list_offsets: return exchange_lists<ListOffsetsRequest>(message, wanted);
    case ApiKey::offset_for_leader_epoch: return exchange_lists<OffsetForLeaderEpochRequest>(message, wanted);
    case ApiKey::delete_records: return exchange_lists<DeleteRecordsRequest>(message, wanted);
    case ApiKey::alter_partition: return exchange_lists<AlterPartitionRequest>(message, wanted);
    case ApiKey::elect_leaders: return exchange_lists<ElectLeadersRequest>(message, wanted);
    case ApiKey::leader_and_isr: return request_lists<LeaderAndIsrRequest>(message, wanted);
    case ApiKey::stop_replica: return request_lists<StopReplicaRequest>(message, wanted);
    case ApiKey::update_metadata: return request_lists<UpdateMetadataRequest>(message, wanted);
    case ApiKey::zk_read: return request_lists<ZkReadRequest>(message, wanted);
    case ApiKey::zk_write: return request_lists<ZkWriteRequest>(message, wanted);
    default: return false;
  }
}

}  // namespace ksim
