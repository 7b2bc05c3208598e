#include "broker/controller/zookeeper/ensemble/election.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <utility>

#include "broker/rpc/channel.hpp"

namespace ksim {
namespace {

constexpr sim::Duration vote_timeout = std::chrono::seconds(5);
// ZooKeeper's finalizeWait: how long a majority waits for a better candidate.
constexpr sim::Duration wait_for_stragglers = std::chrono::milliseconds(200);

using Ballots = std::map<std::int32_t, ZkVoteResponse>;

/// The answers of the other servers that have no leader.
Ballots ask_peers(ZkServerState& state, std::int32_t epoch, const std::function<bool()>& still_looking) {
  struct Poll {
    sim::Signal answered;
    std::int32_t outstanding = 0;
    Ballots ballots;
  };
  sim::Process& process = state.process;
  const std::shared_ptr<Poll> poll(new Poll{sim::Signal(process), state.size() - 1});
  const ZkVoteRequest request{state.self(), epoch, state.history.last_zxid()};
  for (std::int32_t server = 0; server < state.size(); ++server) {
    if (server == state.self()) continue;
    process.spawn([&state, poll, request, server, still_looking] {
      Channel channel(state.process, state.network, state.options.ensemble[static_cast<std::size_t>(server)],
                      {.request_timeout = vote_timeout, .connect_timeout = vote_timeout});
      const auto response =
          channel.connect() && still_looking() ? channel.call(make_packet(request)) : nullptr;
      if (response != nullptr && response->body.looking) poll->ballots[server] = response->body;
      --poll->outstanding;
      poll->answered.notify();
    });
  }
  poll->answered.wait(
      [&] { return poll->outstanding == 0 || std::ssize(poll->ballots) + 1 >= state.majority(); });
  poll->answered.wait_until(process.now() + wait_for_stragglers, [&] { return poll->outstanding == 0; });
  return poll->ballots;
}

}  // namespace

bool zk_outranks(const ZkServerState& state, std::int32_t server, Zxid last_zxid) {
  return std::pair(state.history.last_zxid(), state.self()) > std::pair(last_zxid, server);
}

std::optional<std::int32_t> zk_campaign(ZkServerState& state, const std::function<bool()>& still_looking) {
  if (state.size() == 1) return 0;
  const Ballots standings = ask_peers(state, -1, still_looking);
  if (!still_looking() || std::ssize(standings) + 1 < state.majority()) return std::nullopt;
  std::int32_t epoch = state.history.accepted_epoch() + 1;
  for (const auto& [server, standing] : standings) {
    if (!zk_outranks(state, server, standing.last_zxid)) return std::nullopt;
    epoch = std::max(epoch, standing.accepted_epoch + 1);
  }
  state.history.accept_epoch(epoch);
  state.history.sync();
  const auto votes = std::ranges::count_if(ask_peers(state, epoch, still_looking),
                                           [](const auto& each) { return each.second.granted; });
  const bool won = still_looking() && votes + 1 >= state.majority() &&
                   state.history.accepted_epoch() == epoch && epoch_of(state.history.last_zxid()) < epoch;
  return won ? std::optional(epoch) : std::nullopt;
}

ZkVoteResponse zk_vote(ZkServerState& state, const ZkVoteRequest& request, bool looking) {
  ZkHistory& history = state.history;
  const bool granted =
      looking && request.epoch > history.accepted_epoch() && request.last_zxid >= history.last_zxid();
  if (granted) {
    history.accept_epoch(request.epoch);
    history.sync();
  }
  return {looking, granted, history.accepted_epoch(), history.last_zxid()};
}

}  // namespace ksim
