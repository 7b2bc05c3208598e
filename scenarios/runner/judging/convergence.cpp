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
  Survey(Cluster& cluster, std::size_t limit) : cluster_(cluster), view_(cluster.view()), limit_(limit) {}

  void servers() {
    for (const Node* controller : cluster_.controllers()) add({}, down(*controller));
    if (std::ranges::any_of(cluster_.voters(), &ControllerNode::lost_metadata)) {
      add({}, "the controller has lost committed metadata, and no longer knows the topics that it had");
    }
    for (const BrokerNode& broker : cluster_.brokers()) add({}, of_broker(broker));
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

  void add(const std::string& partition, Cause cause, FindingClass kind = FindingClass::violation) {
    if (cause && !full()) found_.push_back({partition, std::move(*cause), kind});
  }

  static Cause down(const Node& node) {
    if (node.destroyed() || node.process() != nullptr) return std::nullopt;
    if (node.halt_cause().empty()) return node.label() + " is down";
    return fmt::format("{} has halted: {}", node.label(), node.halt_cause());
  }

  Cause of_broker(const BrokerNode& node) const {
    const BrokerView& broker = *view_.broker(node.id());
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

  void survey_partition(const PartitionView& partition) {
    const Roles& roles = partition.roles;
    if (!roles.leader.valid()) {
      return add(partition.name, fmt::format("it has no leader; the ISR is {} and the ELR is {}",
                                             spell(roles.isr), spell(roles.elr)));
    }
    const ReplicaView* leader = partition.leader();
    if (leader == nullptr) {
      return add(partition.name, fmt::format("its leader, broker {}, has no log", roles.leader.value));
    }
    for (const ReplicaView& replica : partition.replicas) {
      const Node& node = *cluster_.find(replica.broker);
      const Cause cause = node.destroyed() ? Cause() : of_replica(replica, roles, leader->leo);
      if (!cause) continue;
      const bool only_hw = contains(roles.isr, replica.broker) && replica.leo == leader->leo;
      if (!only_hw || !cluster_.divergences().explain_stale_hw(partition, replica, node.host().id())) {
        return add(partition.name, fmt::format("{} {}", node.label(), *cause));
      }
      add(partition.name,
          fmt::format("{} {}: after a truncation, Kafka tells a follower the HW only with the next write or "
                      "leader change",
                      node.label(), *cause),
          FindingClass::permitted);
    }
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
        add(partition->name, of_position(consumer, topic, *partition));
      }
    }
  }

  Cause of_position(const ConsumerNode& consumer, const std::string& topic,
                    const PartitionView& partition) const {
    const ReplicaView* leader = partition.leader();
    // A partition without a leader has no end, and is reported by itself.
    if (leader == nullptr) return std::nullopt;
    const auto& positions = view_.consumer(consumer.host().id()).positions;
    const auto found = positions.find(partition.number);
    const Offset position = found != positions.end() ? found->second : Offset();
    if (position == leader->leo) return std::nullopt;

    std::string cause =
        fmt::format("{} {}, wanted the end, {}", consumer.label(),
                    position.valid() ? fmt::format("is at offset {}", position.value) : "has no position",
                    leader->leo.value);
    for (const ConsumerFailure& failure : consumer.failures()) {
      if (failure.topic != topic || failure.partition != partition.id.index) continue;
      cause += fmt::format(": {}", failure_words(failure.reason));
    }
    return cause;
  }

  Cluster& cluster_;
  const ClusterView& view_;
  std::size_t limit_;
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
