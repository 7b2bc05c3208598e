#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace ksim {

// The APIs that ksim's nodes speak, with Kafka's numbers.
enum class ApiKey : int16_t {
  produce = 0,
  fetch = 1,
  list_offsets = 2,
  metadata = 3,
  leader_and_isr = 4,
  stop_replica = 5,
  update_metadata = 6,
  controlled_shutdown = 7,
  api_versions = 18,
  create_topics = 19,
  delete_topics = 20,
  delete_records = 21,
  init_producer_id = 22,
  offset_for_leader_epoch = 23,
  create_partitions = 37,
  elect_leaders = 43,
  incremental_alter_configs = 44,
  alter_partition_reassignments = 45,
  list_partition_reassignments = 46,
  vote = 52,
  begin_quorum_epoch = 53,
  end_quorum_epoch = 54,
  alter_partition = 56,
  fetch_snapshot = 59,
  broker_registration = 62,
  broker_heartbeat = 63,
  allocate_producer_ids = 67,
  assign_replicas_to_dirs = 73,

  // ZooKeeper's, with numbers that Kafka does not use.
  zk_connect = 110,
  zk_read = 111,
  zk_write = 112,
  zk_ping = 113,
  zk_close = 114,
  zk_watch = 115,
  zk_vote = 116,
  zk_propose = 117,
  zk_forward = 118,
};

// Kafka's spelling: "AlterPartition".
std::string_view api_name(ApiKey api);
std::optional<ApiKey> api_by_name(std::string_view name);
std::span<const ApiKey> all_apis();

}  // namespace ksim
