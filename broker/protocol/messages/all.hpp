#pragma once

#include "broker/protocol/messages/allocate_producer_ids.hpp"
#include "broker/protocol/messages/alter_partition.hpp"
#include "broker/protocol/messages/alter_partition_reassignments.hpp"
#include "broker/protocol/messages/api_versions.hpp"
#include "broker/protocol/messages/assign_replicas_to_dirs.hpp"
#include "broker/protocol/messages/broker_heartbeat.hpp"
#include "broker/protocol/messages/broker_registration.hpp"
#include "broker/protocol/messages/create_partitions.hpp"
#include "broker/protocol/messages/create_topics.hpp"
#include "broker/protocol/messages/delete_records.hpp"
#include "broker/protocol/messages/delete_topics.hpp"
#include "broker/protocol/messages/elect_leaders.hpp"
#include "broker/protocol/messages/fetch.hpp"
#include "broker/protocol/messages/fetch_snapshot.hpp"
#include "broker/protocol/messages/incremental_alter_configs.hpp"
#include "broker/protocol/messages/init_producer_id.hpp"
#include "broker/protocol/messages/list_offsets.hpp"
#include "broker/protocol/messages/list_partition_reassignments.hpp"
#include "broker/protocol/messages/metadata.hpp"
#include "broker/protocol/messages/offset_for_leader_epoch.hpp"
#include "broker/protocol/messages/produce.hpp"
#include "broker/protocol/messages/quorum_election.hpp"

// Applies X to every request and response type. A macro, because explicit instantiation takes no type list.
// clang-format off
#define KSIM_FOR_EACH_MESSAGE(X) \
  X(AllocateProducerIdsRequest) X(AllocateProducerIdsResponse) \
  X(AlterPartitionRequest) X(AlterPartitionResponse) \
  X(AlterPartitionReassignmentsRequest) X(AlterPartitionReassignmentsResponse) \
  X(ApiVersionsRequest) X(ApiVersionsResponse) \
  X(AssignReplicasToDirsRequest) X(AssignReplicasToDirsResponse) \
  X(BeginQuorumEpochRequest) X(BeginQuorumEpochResponse) \
  X(BrokerHeartbeatRequest) X(BrokerHeartbeatResponse) \
  X(BrokerRegistrationRequest) X(BrokerRegistrationResponse) \
  X(CreatePartitionsRequest) X(CreatePartitionsResponse) \
  X(CreateTopicsRequest) X(CreateTopicsResponse) \
  X(DeleteRecordsRequest) X(DeleteRecordsResponse) \
  X(DeleteTopicsRequest) X(DeleteTopicsResponse) \
  X(ElectLeadersRequest) X(ElectLeadersResponse) \
  X(EndQuorumEpochRequest) X(EndQuorumEpochResponse) \
  X(FetchRequest) X(FetchResponse) \
  X(FetchSnapshotRequest) X(FetchSnapshotResponse) \
  X(IncrementalAlterConfigsRequest) X(IncrementalAlterConfigsResponse) \
  X(InitProducerIdRequest) X(InitProducerIdResponse) \
  X(ListOffsetsRequest) X(ListOffsetsResponse) \
  X(ListPartitionReassignmentsRequest) X(ListPartitionReassignmentsResponse) \
  X(MetadataRequest) X(MetadataResponse) \
  X(OffsetForLeaderEpochRequest) X(OffsetForLeaderEpochResponse) \
  X(ProduceRequest) X(ProduceResponse) \
  X(VoteRequest) X(VoteResponse)
// clang-format on
