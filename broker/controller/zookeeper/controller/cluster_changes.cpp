#include "broker/controller/zookeeper/controller/cluster_changes.hpp"

#include <algorithm>
#include <utility>

#include "broker/controller/zookeeper/controller/reassignment.hpp"
#include "broker/controller/zookeeper/controller/request_batch.hpp"
#include "broker/controller/zookeeper/controller/state_changes.hpp"
#include "broker/controller/zookeeper/controller/topic_deletion.hpp"

namespace ksim {
namespace {

using LiveBrokers = std::map<BrokerId, LiveBroker>;

ControlledPartitions every_partition(ControllerTerm& term) {
  ControlledPartitions all;
  for (auto& [name, topic] : term.topics) {
    for (ControlledPartition& partition : topic.partitions) all.push_back(&partition);
  }
  return all;
}

ControlledPartitions undeleted_partitions(ControllerTerm& term) {
  return term.select([](const auto& /*partition*/) { return true; });
}

LiveBrokers read_brokers(ControllerTerm& term) {
  LiveBrokers brokers;
  for (const ZkAnswer& answer : term.self.read_each(znode::brokers, term.self.children(znode::brokers))) {
    if (const auto broker = znode::decode<znode::Broker>(answer)) {
      brokers[broker->endpoint.node_id] = {broker->endpoint, BrokerEpoch(answer.created.value)};
    }
  }
  return brokers;
}

void add_live_broker(ControllerTerm& term, LiveBroker broker) {
  ZkBrokerContext& self = term.self;
  const sim::HostId address = self.process.simulation().find_host(broker.endpoint.host)->id();
  broker.queue = std::make_unique<BrokerQueue>(self.process, self.network, address,
                                               self.config.controller_socket_timeout);
  const BrokerId id = broker.endpoint.node_id;
  term.brokers[id] = std::move(broker);
}

/// Takes in new topics and new partitions. Assignments that it knows are its own to change.
void read_topics(ControllerTerm& term, const std::vector<std::string>& names) {
  const std::vector<ZkAnswer> answers = term.self.read_each(znode::topics, names, true);
  for (std::size_t at = 0; at < names.size(); ++at) {
    const auto layout = znode::decode<znode::Topic>(answers[at]);
    if (!layout) continue;
    ControlledTopic& topic =
        term.topics.try_emplace(names[at], ControlledTopic{names[at], layout->id}).first->second;
    while (!topic.deleting && topic.partitions.size() < layout->partitions.size()) {
      const std::size_t index = topic.partitions.size();
      topic.partitions.push_back({&topic, static_cast<std::int32_t>(index), layout->partitions[index]});
    }
  }
}

void on_brokers_started(ControllerTerm& term, const BrokerList& started) {
  if (started.empty()) return;
  for (const auto& [id, broker] : term.brokers)
    announce(term, contains(started, id) ? every_partition(term) : ControlledPartitions(), id);
  bring_replicas_online(term, started);
  bring_partitions_online(term, {ChangeReason::broker_back, started.front()});
  resume_reassignments(term, started);
  resume_deletions(term);
}

void on_brokers_failed(ControllerTerm& term, const BrokerList& failed) {
  if (failed.empty()) return;
  for (const BrokerId broker : failed) {
    term.brokers.erase(broker);
    for (auto& [name, topic] : term.topics) topic.told_to_delete.erase(broker);
  }
  const ControlledPartitions partitions = undeleted_partitions(term);
  for (ControlledPartition* partition : partitions) {
    if (!term.is_live(partition->leader())) partition->online = false;
  }
  bring_partitions_online(term,
                          {ChangeReason::broker_gone, failed.size() == 1 ? failed.front() : BrokerId()});
  take_replicas_offline(term, partitions, failed, ChangeReason::broker_gone);
  const auto hosted = [&](const ControlledPartition* each) {
    return std::ranges::find_first_of(each->assignment.replicas, failed) != each->assignment.replicas.end();
  };
  if (std::ranges::none_of(partitions, hosted)) announce(term);
}

// Without broker epochs, a broker that left and came back between two looks seems never to have gone.
void on_brokers_changed(ControllerTerm& term) {
  LiveBrokers current = read_brokers(term);
  BrokerList started;
  BrokerList bounced;
  BrokerList gone;
  for (const auto& [id, broker] : current) {
    if (!term.is_registered(id)) {
      started.push_back(id);
    } else if (term.has().broker_epochs && broker.epoch > term.brokers.at(id).epoch) {
      bounced.push_back(id);
    }
  }
  for (const auto& [id, broker] : term.brokers) {
    if (!current.contains(id)) gone.push_back(id);
  }
  const auto admit = [&](const BrokerList& brokers) {
    for (const BrokerId id : brokers) add_live_broker(term, std::move(current.at(id)));
    on_brokers_started(term, brokers);
  };
  admit(started);
  on_brokers_failed(term, bounced);
  admit(bounced);
  on_brokers_failed(term, gone);
}

void drop_isr_notices(ControllerTerm& term, const std::vector<std::string>& notices) {
  std::vector<ZkMulti> removals;
  removals.reserve(notices.size());
  for (const std::string& notice : notices)
    removals.push_back(znode::remove(znode::child(znode::isr_changes, notice)));
  term.write(std::move(removals));
}

void on_isr_notices(ControllerTerm& term) {
  const std::vector<std::string> notices = term.self.children(znode::isr_changes);
  ControlledPartitions changed;
  for (const ZkAnswer& answer : term.self.read_each(znode::isr_changes, notices)) {
    const znode::IsrChange notice = znode::decode<znode::IsrChange>(answer).value_or(znode::IsrChange{});
    for (const auto& [topic, index] : notice.partitions) {
      if (ControlledPartition* partition = term.find(topic, index)) changed.push_back(partition);
    }
  }
  term.refresh(changed);
  if (!changed.empty()) announce(term, changed);
  drop_isr_notices(term, notices);
}

}  // namespace

void load_cluster(ControllerTerm& term) {
  drop_isr_notices(term, term.self.children(znode::isr_changes));
  for (auto& [id, broker] : read_brokers(term)) add_live_broker(term, std::move(broker));
  read_topics(term, term.self.children(znode::topics));
  const ControlledPartitions partitions = every_partition(term);
  term.refresh(partitions);
  for (ControlledPartition* partition : partitions) partition->online = term.is_live(partition->leader());
  read_deletions(term);
}

void take_over(ControllerTerm& term) {
  // First, since a broker follows only a leader that it knows to be alive.
  announce(term);
  resume_deletions(term);
  BrokerList live;
  for (const auto& [id, broker] : term.brokers) live.push_back(id);
  bring_replicas_online(term, live);
  if (term.has().failover_drops_dead_replicas) {
    const ControlledPartitions partitions = undeleted_partitions(term);
    BrokerList dead;
    for (const ControlledPartition* partition : partitions) {
      for (const BrokerId replica : partition->assignment.replicas) {
        if (!term.is_live(replica) && !contains(dead, replica)) dead.push_back(replica);
      }
    }
    std::ranges::sort(dead);
    take_replicas_offline(term, partitions, dead, ChangeReason::broker_gone);
  }
  bring_partitions_online(term, {ChangeReason::broker_gone});
  resume_reassignments(term, {});
}

void on_znode_change(ControllerTerm& term, const std::string& path) {
  if (path == znode::brokers) return on_brokers_changed(term);
  if (path == znode::isr_changes) return on_isr_notices(term);
  if (path == znode::deletions) {
    read_deletions(term);
    return resume_deletions(term);
  }
  std::vector<std::string> topics;
  if (path == znode::topics) {
    topics = term.self.children(znode::topics);
    std::erase_if(topics, [&](const std::string& name) { return term.topics.contains(name); });
  } else if (const auto rest = znode::below(znode::topics, path); rest && term.topics.contains(*rest)) {
    topics.emplace_back(*rest);
  } else {
    return complete_reassignments(term, term.select([&](const auto& each) {
      return each.assignment.is_moving() && each.path() == path;
    }));
  }
  read_topics(term, topics);
  create_new_partitions(term);
}

void rebalance_leaders(ControllerTerm& term) {
  const auto is_moving = [](const auto& each) { return each.assignment.is_moving(); };
  if (!term.self.config.has.rebalances_during_moves && !term.select(is_moving).empty()) return;
  struct Share {
    std::int64_t preferred = 0;
    ControlledPartitions led_by_others;
  };
  std::map<BrokerId, Share> shares;
  for (ControlledPartition* partition : undeleted_partitions(term)) {
    const BrokerId preferred = partition->assignment.replicas.front();
    ++shares[preferred].preferred;
    if (partition->state && partition->leader() != preferred)
      shares[preferred].led_by_others.push_back(partition);
  }
  for (const auto& [broker, share] : shares) {
    const std::int64_t tolerated = share.preferred * term.self.config.leader_imbalance_per_broker_percentage;
    if (100 * std::ssize(share.led_by_others) <= tolerated || !term.is_live(broker)) continue;
    elect(term, share.led_by_others, ElectionStrategy::preferred, {ChangeReason::preferred_election});
  }
}

}  // namespace ksim
