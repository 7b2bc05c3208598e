#include "broker/protocol/api_keys.hpp"

#include <vector>

namespace ksim {

std::string_view api_name(ApiKey api) {
  switch (api) {
    case ApiKey::produce: return "Produce";
    case ApiKey::fetch: return "Fetch";
    case ApiKey::list_offsets: return "ListOffsets";
    case ApiKey::metadata: return "Metadata";
    case ApiKey::leader_and_isr: return "LeaderAndIsr";
    case ApiKey::stop_replica: return "StopReplica";
    case ApiKey::update_metadata: return "UpdateMetadata";
    case ApiKey::controlled_shutdown: return "ControlledShutdown";
    case ApiKey::api_versions: return "ApiVersions";
    case ApiKey::create_topics: return "CreateTopics";
    case ApiKey::delete_topics: return "DeleteTopics";
    case ApiKey::delete_records: return "DeleteRecords";
    case ApiKey::init_producer_id: return "InitProducerId";
    case ApiKey::offset_for_leader_epoch: return "OffsetForLeaderEpoch";
    case ApiKey::elect_leaders: return "ElectLeaders";
    case ApiKey::create_partitions: return "CreatePartitions";
    case ApiKey::incremental_alter_configs: return "IncrementalAlterConfigs";
    case ApiKey::alter_partition_reassignments: return "AlterPartitionReassignments";
    case ApiKey::list_partition_reassignments: return "ListPartitionReassignments";
    case ApiKey::vote: return "Vote";
    case ApiKey::begin_quorum_epoch: return "BeginQuorumEpoch";
    case ApiKey::end_quorum_epoch: return "EndQuorumEpoch";
    case ApiKey::alter_partition: return "AlterPartition";
    case ApiKey::fetch_snapshot: return "FetchSnapshot";
    case ApiKey::broker_registration: return "BrokerRegistration";
    case ApiKey::broker_heartbeat: return "BrokerHeartbeat";
    case ApiKey::allocate_producer_ids: return "AllocateProducerIds";
    case ApiKey::assign_replicas_to_dirs: return "AssignReplicasToDirs";
    case ApiKey::zk_connect: return "ZkConnect";
    case ApiKey::zk_read: return "ZkRead";
    case ApiKey::zk_write: return "ZkWrite";
    case ApiKey::zk_ping: return "ZkPing";
    case ApiKey::zk_close: return "ZkClose";
    case ApiKey::zk_watch: return "ZkWatch";
    case ApiKey::zk_vote: return "ZkVote";
    case ApiKey::zk_propose: return "ZkPropose";
    case ApiKey::zk_forward: return "ZkForward";
  }
  return "Unknown";
}

std::span<const ApiKey> all_apis() {
  static const std::vector<ApiKey> apis = [] {
    std::vector<ApiKey> named;
    for (int16_t number = 0; number < 128; ++number) {
      if (api_name(ApiKey{number}) != "Unknown") named.push_back(ApiKey{number});
    }
    return named;
  }();
  return apis;
}

std::optional<ApiKey> api_by_name(std::string_view name) {
  for (const ApiKey api : all_apis()) {
    if (api_name(api) == name) return api;
  }
  return std::nullopt;
}

}  // namespace ksim
