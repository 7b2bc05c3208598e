#pragma once

#include "broker/protocol/messages/zookeeper/client.hpp"
#include "broker/protocol/messages/zookeeper/control.hpp"
#include "broker/protocol/messages/zookeeper/peers.hpp"

// As KSIM_FOR_EACH_MESSAGE, for the messages whose bytes are not Kafka's.
// clang-format off
#define KSIM_FOR_EACH_ZOOKEEPER_MESSAGE(X)                   \
  X(LeaderAndIsrRequest) X(LeaderAndIsrResponse)             \
  X(UpdateMetadataRequest) X(UpdateMetadataResponse)         \
  X(StopReplicaRequest) X(StopReplicaResponse)               \
  X(ControlledShutdownRequest) X(ControlledShutdownResponse) \
  X(ZkConnectRequest) X(ZkConnectResponse)                   \
  X(ZkReadRequest) X(ZkReadResponse)                         \
  X(ZkWriteRequest) X(ZkWriteResponse)                       \
  X(ZkPingRequest) X(ZkPingResponse)                         \
  X(ZkCloseRequest) X(ZkWatchRequest)                        \
  X(ZkVoteRequest) X(ZkVoteResponse)                         \
  X(ZkProposeRequest) X(ZkProposeResponse) X(ZkForwardRequest)
// clang-format on
