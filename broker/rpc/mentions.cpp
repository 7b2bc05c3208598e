#include "broker/rpc/mentions.hpp"

#include <algorithm>

#include "broker/protocol/messages/all.hpp"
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
    default: return false;
  }
}

}  // namespace ksim
