#include "broker/protocol/api_keys.hpp"

#include <array>

namespace ksim {

std::string_view api_name(ApiKey api) {
  switch (api) {
    case ApiKey::produce: return "Produce";
    case ApiKey::fetch: return "Fetch";
    case ApiKey::list_offsets: return "ListOffsets";
    case ApiKey::metadata: return "Metadata";
    case ApiKey::api_versions: return "ApiVersions";
    case ApiKey::create_topics: return "CreateTopics";
    case ApiKey::delete_topics: return "DeleteTopics";
    case ApiKey::delete_records: return "DeleteRecords";
    case ApiKey::init_producer_id: return "InitProducerId";
    case ApiKey::offset_for_leader_epoch: return "OffsetForLeaderEpoch";
    case ApiKey::elect_leaders: return "ElectLeaders";
    case ApiKey::alter_partition: return "AlterPartition";
    case ApiKey::fetch_snapshot: return "FetchSnapshot";
    case ApiKey::broker_registration: return "BrokerRegistration";
    case ApiKey::broker_heartbeat: return "BrokerHeartbeat";
    case ApiKey::allocate_producer_ids: return "AllocateProducerIds";
    case ApiKey::assign_replicas_to_dirs: return "AssignReplicasToDirs";
  }
  return "Unknown";
}

std::span<const ApiKey> all_apis() {
  using enum ApiKey;
  static constexpr std::array apis{produce,
                                   fetch,
                                   list_offsets,
                                   metadata,
                                   api_versions,
                                   create_topics,
                                   delete_topics,
                                   delete_records,
                                   init_producer_id,
                                   offset_for_leader_epoch,
                                   elect_leaders,
                                   alter_partition,
                                   fetch_snapshot,
                                   broker_registration,
                                   broker_heartbeat,
                                   allocate_producer_ids,
                                   assign_replicas_to_dirs};
  return apis;
}

std::optional<ApiKey> api_by_name(std::string_view name) {
  for (const ApiKey api : all_apis()) {
    if (api_name(api) == name) return api;
  }
  return std::nullopt;
}

}  // namespace ksim
