#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "broker/controller/zookeeper/ensemble/server_state.hpp"

namespace ksim {

/// One attempt to become leader. It succeeds if a majority has no leader, this server's history is the latest
/// of theirs (the higher position in the ensemble breaking a tie), and they agree to a new epoch, which it
/// returns. BLOCKS.
std::optional<std::int32_t> zk_campaign(ZkServerState& state, const std::function<bool()>& still_looking);

/// BLOCKS until a vote that it grants is durable.
ZkVoteResponse zk_vote(ZkServerState& state, const ZkVoteRequest& request, bool looking);

/// Whether this server would make the better leader.
bool zk_outranks(const ZkServerState& state, std::int32_t server, Zxid last_zxid);

}  // namespace ksim
