#include "scenarios/runner/judging/convergence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "scenarios/runner/wording.hpp"

namespace ksim::runner {
namespace {

using Cause = std::optional<std::string>;

std::string_view failure_words(StuckReason reason) {
  switch (reason) {
    case StuckReason::no_offset: return "it has no offset, and auto.offset.reset is none";
    case StuckReason::offset_out_of_range: return "its offset is out of range, and auto.offset.reset is none";
    case StuckReason::log_truncation: return "the log was truncated, and auto.offset.reset is none";
    case StuckReason::corrupt_record: break;
  }
  return "the next batch is corrupt";
}

class Survey {
 public:
  Survey(Cluster& cluster, std::size_t limit)
      : cluster_(cluster), view_(cluster.view()), limit_(limit), lost_metadata_(cluster.lost_metadata()) {}

  void servers() {
    for (const Node* controller : cluster_.controllers()) {
      add({}, down(*controller), excuse_for_full_disk(*controller));
    }
    add({}, of_quorum());
    if (lost_metadata_) {
      add({}, coordinator() + " has lost committed metadata, and no longer knows the topics that it had");
    }
    for (const BrokerNode& broker : cluster_.brokers()) add({}, of_broker(broker), excuse_for_halt(broker));
    for (const PartitionView& partition : view_.partitions()) {
      if (full()) return;
      if (!partition.deleted) survey_partition(partition);
    }
  }

  void clients() {
    if (cluster_.admin().has_errands()) add({}, "the admin client still waits for a reply");
    for (const ProducerNode& producer : cluster_.producers()) add({}, of_producer(producer));
    for (const ConsumerNode& consumer : cluster_.consumers()) {
      if (!consumer.destroyed()) survey_consumer(consumer);
    }
  }

  std::vector<Unrest> found() { return std::move(found_); }

 private:
  bool full() const { return found_.size() >= limit_; }

  std::string coordinator() const { return cluster_.uses_zookeeper() ? "ZooKeeper" : "the controller"; }

  // With an excuse, Kafka does not promise to recover.
  void add(const std::string& partition, Cause cause, Cause excuse = {}) {
    if (!cause || full()) return;
    if (!excuse && lost_metadata_ && !found_.empty()) excuse = coordinator() + " has lost committed metadata";
    if (!excuse) excuse = cluster_.checker().harm_to_quorum();
    if (excuse) *cause += "; " + *excuse;
    const bool permitted = excuse || lost_metadata_;
    found_.push_back(
        {partition, std::move(*cause), permitted ? FindingClass::permitted : FindingClass::violation});
  }

  // Faults have ended, so only the capacity that the scenario gave it can be at fault.
  static Cause excuse_for_full_disk(const Node& node) {
    const bool is_full = node.process() == nullptr && node.halt_cause().ends_with(sim::disk_full_error);
    return is_full ? Cause("its disk is too small") : std::nullopt;
  }

  Cause excuse_for_halt(const BrokerNode& node) const {
    if (node.process() != nullptr || node.destroyed()) return std::nullopt;
    if (Cause excuse = excuse_for_full_disk(node)) return excuse;
    for (const std::uint32_t number : view_.broker(node.id())->partitions) {
      if (Cause excuse = excuse_for_damage(view_.partitions()[number], node.id())) return excuse;
    }
    return std::nullopt;
  }

  Cause excuse_for_damage(const PartitionView& partition, BrokerId broker) const {
    const Cause damage = cluster_.checker().damage_to(partition, broker);
    return damage ? fmt::format("broker {} suffered {}", broker.value, *damage) : Cause();
  }

  // It will never be back, and Kafka is not to blame.
  bool gone(BrokerId broker) const {
    const auto& node = static_cast<const BrokerNode&>(*cluster_.find(broker));
    return node.destroyed() || excuse_for_halt(node);
  }

  std::ptrdiff_t survivors(const BrokerList& brokers) const {
    return std::ranges::count_if(brokers, [this](BrokerId broker) { return !gone(broker); });
  }

  Cause excuse_for_no_leader(const Roles& roles) const {
    const bool waits_in_vain =
        survivors(roles.isr) + survivors(roles.elr) == 0 && survivors(roles.ar) < std::ssize(roles.ar);
    return waits_in_vain ? Cause("no replica that may lead is left") : std::nullopt;
  }

  Cause excuse_for_reassignment(const Roles& roles) const {
    const BrokerList target = without_any(as_span(roles.ar), roles.removing);
    return survivors(target) < std::ssize(target) ? Cause("it waits for a broker that is gone")
                                                  : std::nullopt;
  }

  Cause excuse_for_frozen_hw(const PartitionView& partition) const {
    return survivors(partition.roles.ar) < partition.min_isr
               ? Cause("fewer replicas are left than min.insync.replicas")
               : std::nullopt;
  }

  static Cause down(const Node& node) {
    if (node.destroyed() || node.process() != nullptr) return std::nullopt;
    if (node.halt_cause().empty()) return node.label() + " is down";
    return fmt::format("{} has halted: {}", node.label(), node.halt_cause());
  }

  // A quorum that has lost its majority for good is no fault of Kafka's.
  Cause of_quorum() const {
    const QuorumView& quorum = view_.quorum();
    const auto runs = std::ranges::count(quorum.voters, true, &VoterView::running);
    if (std::cmp_less(runs, quorum.majority())) return std::nullopt;
    const VoterView* leader = quorum.leader();
    if (leader == nullptr) return "the quorum has no leader";
    for (const VoterView& voter : quorum.voters) {
      if (!voter.running || &voter == leader) continue;
      const std::string& label = cluster_.find(voter.host)->label();
      if (voter.role != QuorumRole::follower || voter.epoch != quorum.epoch) {
        return fmt::format("{} does not follow the leader of epoch {}", label, quorum.epoch.value);
      }
      if (voter.hw <= view_.metadata_offset()) return label + " lacks committed metadata";
    }
    return std::nullopt;
  }

  Cause of_broker(const BrokerNode& node) const {
    if (node.spare()) return std::nullopt;
    const BrokerView& broker = *view_.broker(node.id());
    if (cluster_.uses_zookeeper()) return of_zookeeper_broker(node, broker);
    if (node.destroyed()) {
      return broker.registration.fenced ? Cause() : node.label() + " was destroyed, but is not fenced";
    }
    if (!broker.running) return down(node);
    if (broker.registration.fenced) return node.label() + " is fenced";
    if (!broker.serving) return node.label() + " has not finished starting";
    if (broker.metadata_offset < view_.metadata_offset()) {
      return fmt::format("{} has the metadata up to offset {}, wanted {}", node.label(),
                         broker.metadata_offset.value, view_.metadata_offset().value);
    }
    return std::nullopt;
  }

  Cause of_zookeeper_broker(const BrokerNode& node, const BrokerView& broker) const {
    const bool registered = !broker.registration.fenced;
    if (node.destroyed())
      return registered ? node.label() + " was destroyed, but is still in ZooKeeper" : Cause();
    if (!broker.running) return down(node);
    if (!broker.serving) return node.label() + " has not finished starting";
    if (!registered) return node.label() + " is not registered in ZooKeeper";
    if (!broker.pushed || cluster_.find(broker.pushed->controller) != cluster_.active_controller()) {
      return node.label() + " has not heard from the controller";
    }
    for (const BrokerView& other : view_.brokers()) {
      if (contains(broker.pushed->live_brokers, other.id) != other.registration.fenced) continue;
      return fmt::format("{} is mistaken about whether broker {} is alive", node.label(), other.id.value);
    }
    return std::nullopt;
  }

  // What a broker tells clients of an ISR may lag for good, but not what it tells of a leader.
  Cause of_pushed_roles(const PartitionView& partition) const {
    for (const BrokerView& broker : view_.brokers()) {
      const Roles* told = broker.pushed_roles(partition);
      if (!broker.pushed || (told != nullptr && told->leader_epoch == partition.roles.leader_epoch)) continue;
      return fmt::format("broker {} has not been told of leader epoch {}", broker.id.value,
                         partition.roles.leader_epoch.value);
    }
    return std::nullopt;
  }

  void survey_partition(const PartitionView& partition) {
    const Roles& roles = partition.roles;
    if (!roles.leader.valid()) {
      return add(partition.name,
                 fmt::format("it has no leader; the ISR is {} and the ELR is {}", spell(roles.isr),
                             spell(roles.elr)),
                 excuse_for_no_leader(roles));
    }
    if (const Cause untold = cluster_.uses_zookeeper() ? of_pushed_roles(partition) : Cause())
      return add(partition.name, untold);
    const ReplicaView* leader = partition.leader();
    if (leader == nullptr) {
      return add(partition.name, fmt::format("its leader, broker {}, has no log", roles.leader.value));
    }
    if (!roles.adding.empty() || !roles.removing.empty()) {
      return add(partition.name,
                 fmt::format("its reassignment has not ended: it adds {} and removes {}, and the ISR is {}",
                             spell(roles.adding), spell(roles.removing), spell(roles.isr)),
                 excuse_for_reassignment(roles));
    }
    for (const ReplicaView& replica : partition.replicas) {
      if (!contains(roles.ar, replica.broker)) continue;
      const Node& node = *cluster_.find(replica.broker);
      const Cause cause = gone(replica.broker) ? Cause() : of_replica(replica, roles, leader->leo);
      if (!cause) continue;
      const Cause excuse = excuse_for_replica(partition, replica);
      add(partition.name, fmt::format("{} {}", node.label(), *cause), excuse);
      if (!excuse) return;
    }
  }

  Cause excuse_for_replica(const PartitionView& partition, const ReplicaView& replica) const {
    const ReplicaView& leader = *partition.leader();
    if (contains(partition.roles.isr, replica.broker) && replica.leo == leader.leo) {
      const sim::HostId host = view_.broker(replica.broker)->host;
      if (cluster_.divergences().explain_stale_hw(partition, replica, host)) {
        return "after a truncation, Kafka tells a follower the HW only with the next write or leader change";
      }
      if (Cause excuse = excuse_for_frozen_hw(partition)) return excuse;
    }
    if (Cause excuse = excuse_for_damage(partition, replica.broker)) return excuse;
    return excuse_for_damage(partition, leader.broker);
  }

  static Cause of_replica(const ReplicaView& replica, const Roles& roles, Offset end) {
    if (!contains(roles.isr, replica.broker)) return "is outside the ISR " + spell(roles.isr);
    if (!replica.active || replica.applied.leader_epoch != roles.leader_epoch) {
      return fmt::format("has not taken its role in leader epoch {}", roles.leader_epoch.value);
    }
    if (replica.leo != end || replica.hw != end) {
      return fmt::format("has LEO {} and HW {}, wanted the leader's LEO, {}", replica.leo.value,
                         replica.hw.value, end.value);
    }
    return std::nullopt;
  }

  static Cause of_producer(const ProducerNode& producer) {
    if (producer.unfinished() > 0) {
      return fmt::format("{} has {} without an outcome", producer.label(),
                         counted(producer.unfinished(), "send"));
    }
    return producer.has_errands() ? producer.label() + " still has records to send" : down(producer);
  }

  void survey_consumer(const ConsumerNode& consumer) {
    for (const std::string& topic : consumer.topics()) {
      for (std::int32_t index = 0; !full(); ++index) {
        const PartitionView* partition = view_.partition(topic, index);
        if (partition == nullptr) break;
        survey_position(consumer, topic, *partition);
      }
    }
  }

  void survey_position(const ConsumerNode& consumer, const std::string& topic,
                       const PartitionView& partition) {
    const ReplicaView* leader = partition.leader();
    // A partition without a leader has no end, and is reported by itself.
    if (leader == nullptr) return;
    const auto& positions = view_.consumer(consumer.host().id()).positions;
    const auto found = positions.find(partition.number);
    const Offset position = found != positions.end() ? found->second : Offset();
    if (position == leader->leo) return;

    std::string cause =
        fmt::format("{} {}, wanted the end, {}", consumer.label(),
                    position.valid() ? fmt::format("is at offset {}", position.value) : "has no position",
                    leader->leo.value);
    Cause excuse = excuse_for_frozen_hw(partition);
    if (!excuse) excuse = excuse_for_damage(partition, leader->broker);
    for (const ConsumerFailure& failure : consumer.failures()) {
      if (failure.topic != topic || failure.partition != partition.id.index) continue;
      if (failure.reason == StuckReason::corrupt_record) {
        cause += fmt::format(": {}", failure_words(failure.reason));
      } else {
        excuse = failure_words(failure.reason);
      }
    }
    add(partition.name, std::move(cause), std::move(excuse));
  }

  Cluster& cluster_;
  const ClusterView& view_;
  std::size_t limit_;
  bool lost_metadata_;
  std::vector<Unrest> found_;
};

}  // namespace

std::vector<Unrest> unrest_of_servers(Cluster& cluster, std::size_t limit) {
  Survey survey(cluster, limit);
  survey.servers();
  return survey.found();
}

std::vector<Unrest> unrest_of_all(Cluster& cluster, std::size_t limit) {
  Survey survey(cluster, limit);
  survey.servers();
  survey.clients();
  return survey.found();
}

}  // namespace ksim::runner
