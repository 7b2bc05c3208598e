#pragma once

// The requests that a broker answers at once from what it knows.

#include "broker/protocol/messages/init_producer_id.hpp"
#include "broker/protocol/messages/list_offsets.hpp"
#include "broker/protocol/messages/offset_for_leader_epoch.hpp"
#include "broker/server/server_context.hpp"

namespace ksim {

ListOffsetsResponse answer(const ServerContext& context, const ListOffsetsRequest& request);
OffsetForLeaderEpochResponse answer(const ServerContext& context, const OffsetForLeaderEpochRequest& request);
InitProducerIdResponse answer(const ServerContext& context, const InitProducerIdRequest& request);

}  // namespace ksim
