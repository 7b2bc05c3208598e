#include "broker/controller/zookeeper/controller/state_changes.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

#include "broker/controller/election_rules.hpp"
#include "broker/controller/zookeeper/controller/request_batch.hpp"

namespace ksim {
namespace {

enum class StateVerdict : std::uint8_t { impossible, already_so, changed };

/// `decide(partition, state)` may change the state, and may block. Returns the partitions for which it was
/// not impossible.
template <class Decide>
ControlledPartitions change_states(ControllerTerm& term, ControlledPartitions remaining, ChangeCause cause,
                                   Decide decide) {
  ControlledPartitions done;
  const auto accept = [&](ControlledPartition& partition, znode::State state, std::int32_t version) {
    partition.state = std::move(state);
    partition.version = version;
    done.push_back(&partition);
  };
  while (!remaining.empty()) {
    const std::vector<ZkAnswer> answers = term.read_states(remaining);
    std::vector<std::pair<ControlledPartition*, znode::State>> changes;
    std::vector<ZkMulti> writes;
    for (std::size_t at = 0; at < remaining.size(); ++at) {
      std::optional<znode::State> state = znode::decode<znode::State>(answers[at]);
      // What a later controller has written is not this one's to change.
      if (!state || state->controller_epoch > term.epoch) continue;
      state->controller_epoch = term.epoch;
      const StateVerdict verdict = decide(*remaining[at], *state);
      if (verdict == StateVerdict::already_so) accept(*remaining[at], *state, answers[at].version);
      if (verdict != StateVerdict::changed) continue;
      ++state->leader_epoch;
      state->reason = cause.reason;
      state->about = cause.broker;
      writes.push_back(znode::set(remaining[at]->path(), wire::encode(*state), answers[at].version));
      changes.emplace_back(remaining[at], std::move(*state));
    }
    const std::vector<ZkOutcome> outcomes = term.write(std::move(writes));
    remaining.clear();
    for (std::size_t at = 0; at < changes.size(); ++at) {
      auto& [partition, state] = changes[at];
      if (outcomes[at].code == ZkCode::ok) accept(*partition, std::move(state), outcomes[at].version);
      if (outcomes[at].code == ZkCode::bad_version) remaining.push_back(partition);
    }
  }
  return done;
}

/// Reads each topic's setting once.
class UncleanPolicy {
 public:
  explicit UncleanPolicy(ControllerTerm& term) : term_(term) {}

  bool allows(const ControlledTopic& topic) {
    if (!known_.contains(topic.id)) known_[topic.id] = term_.allows_unclean_election(topic);
    return known_[topic.id];
  }

 private:
  ControllerTerm& term_;
  std::map<Uuid, bool> known_;
};

BrokerList live_among(const ControllerTerm& term, const BrokerList& brokers) {
  BrokerList live;
  std::ranges::copy_if(brokers, std::back_inserter(live),
                       [&](BrokerId broker) { return term.is_live(broker); });
  return live;
}

bool choose(const ControllerTerm& term, const ControlledPartition& partition, ElectionStrategy strategy,
            znode::State& state) {
  BrokerList order = partition.assignment.replicas;
  if (strategy == ElectionStrategy::preferred) order.resize(1);
  if (strategy == ElectionStrategy::controlled_shutdown && !term.has().shutdown_follows_assignment)
    order = state.isr;
  const ChosenLeader chosen =
      choose_leader({as_span(order), as_span(state.isr)},
                    strategy == ElectionStrategy::forced ? ElectionMode::unclean : ElectionMode::online,
                    [&](BrokerId broker) { return term.is_live(broker); });
  if (!chosen.broker.valid()) return false;
  state.leader = chosen.broker;
  if (chosen.unclean) {
    state.isr = {chosen.broker};
  } else if (strategy == ElectionStrategy::offline || strategy == ElectionStrategy::forced) {
    state.isr = live_among(term, state.isr);
  } else if (strategy == ElectionStrategy::controlled_shutdown) {
    const auto leaving = [&](BrokerId broker) { return term.is_registered(broker) && !term.is_live(broker); };
    state.isr.erase(std::remove_if(state.isr.begin(), state.isr.end(), leaving), state.isr.end());
  }
  return true;
}

}  // namespace

void create_new_partitions(ControllerTerm& term) {
  std::vector<std::pair<ControlledPartition*, znode::State>> created;
  std::vector<ZkMulti> parents;
  std::vector<ZkMulti> writes;
  for (ControlledPartition* partition : term.select([](const auto& each) { return !each.state; })) {
    const BrokerList live = live_among(term, partition->assignment.replicas);
    if (live.empty()) continue;
    const std::string& topic = partition->topic->name;
    if (created.empty() || created.back().first->topic != partition->topic)
      parents.push_back(znode::create(znode::partitions(topic)));
    parents.push_back(znode::create(znode::partition(topic, partition->index)));
    created.emplace_back(partition, znode::State{live.front(), LeaderEpoch(0), live, term.epoch});
    writes.push_back(znode::create(partition->path(), wire::encode(created.back().second)));
  }
  term.write(std::move(parents));
  const std::vector<ZkOutcome> outcomes = term.write(std::move(writes));
  ControlBatch batch(term);
  for (std::size_t at = 0; at < created.size(); ++at) {
    // As in Kafka, this includes a creation that was repeated after its reply was lost. The partition then
    // stays without a working leader until the next controller.
    if (outcomes[at].code != ZkCode::ok) continue;
    const auto& [partition, state] = created[at];
    partition->state = state;
    partition->online = true;
    batch.give_role(*partition, state.isr);
  }
  batch.send();
}

ControlledPartitions elect(ControllerTerm& term, const ControlledPartitions& partitions,
                           ElectionStrategy strategy, ChangeCause cause) {
  UncleanPolicy unclean(term);
  ControlledPartitions elected =
      change_states(term, partitions, cause, [&](const ControlledPartition& partition, znode::State& state) {
        const bool found = choose(term, partition, strategy, state) ||
                           (strategy == ElectionStrategy::offline && unclean.allows(*partition.topic) &&
                            choose(term, partition, ElectionStrategy::forced, state));
        return found ? StateVerdict::changed : StateVerdict::impossible;
      });
  ControlBatch batch(term);
  for (ControlledPartition* partition : elected) {
    partition->online = true;
    const BrokerList& replicas = partition->assignment.replicas;
    const bool only_live = strategy == ElectionStrategy::offline || strategy == ElectionStrategy::forced;
    batch.give_role(*partition, only_live ? live_among(term, replicas) : replicas);
  }
  batch.send();
  return elected;
}

void bring_partitions_online(ControllerTerm& term, ChangeCause cause) {
  const ControlledPartitions offline =
      term.select([](const auto& each) { return each.state && !each.online; });
  create_new_partitions(term);
  elect(term, offline, ElectionStrategy::offline, cause);
}

void raise_leader_epoch(ControllerTerm& term, ControlledPartition& partition) {
  const auto raise = [](const auto& /*partition*/, const auto& /*state*/) { return StateVerdict::changed; };
  if (change_states(term, {&partition}, {ChangeReason::reassignment}, raise).empty()) return;
  ControlBatch batch(term);
  batch.give_role(partition, partition.assignment.replicas);
  batch.send();
}

void bring_replicas_online(ControllerTerm& term, const BrokerList& brokers) {
  ControlBatch batch(term);
  for (const ControlledPartition* partition :
       term.select([](const auto& each) { return each.state.has_value(); })) {
    for (const BrokerId replica : partition->assignment.replicas) {
      if (contains(brokers, replica)) batch.give_role(*partition, {replica});
    }
  }
  batch.send();
}

void take_replicas_offline(ControllerTerm& term, const ControlledPartitions& partitions,
                           const BrokerList& brokers, ChangeReason reason) {
  ControlBatch batch(term);
  UncleanPolicy unclean(term);
  for (const BrokerId broker : brokers) {
    ControlledPartitions hosted;
    for (ControlledPartition* partition : partitions) {
      // A reassignment has already dropped the broker from the assignment.
      if (reason != ChangeReason::reassignment && !contains(partition->assignment.replicas, broker)) continue;
      batch.stop_replica(*partition, broker, false);
      if (partition->state) hosted.push_back(partition);
    }
    const auto leave = [&](const ControlledPartition& partition, znode::State& state) {
      if (!contains(state.isr, broker)) return StateVerdict::already_so;
      if (state.leader == broker) state.leader = BrokerId();
      if (state.isr.size() > 1 || (!term.has().keeps_last_isr_member && unclean.allows(*partition.topic))) {
        state.isr = without_any(as_span(state.isr), {broker});
      }
      return StateVerdict::changed;
    };
    for (const ControlledPartition* partition : change_states(term, hosted, {reason, broker}, leave)) {
      batch.give_role(*partition, without_any(as_span(partition->assignment.replicas), {broker}));
    }
  }
  batch.send();
}

}  // namespace ksim
