#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/events/controller_events.hpp"
#include "broker/events/replication_events.hpp"
#include "broker/events/zookeeper_events.hpp"
#include "broker/protocol/ids.hpp"
#include "scenarios/checks/quorum_view.hpp"
#include "sim/kernel/small_vector.hpp"
#include "sim/trace/event.hpp"

namespace ksim {

/// Who holds and leads a partition.
struct Roles {
  /// Invalid if there is none.
  BrokerId leader;
  LeaderEpoch leader_epoch;
  PartitionEpoch partition_epoch;
  BrokerList ar;
  BrokerList isr;
  BrokerList elr;
  /// Of `ar`, during a reassignment.
  BrokerList adding;
  BrokerList removing;

  /// The assigned replicas outside the ISR, ELR members included.
  BrokerList osr() const;
  /// In the ISR or the ELR, and so fit for a clean election.
  bool is_candidate(BrokerId broker) const {
    return contains(isr, broker) || (contains(elr, broker) && contains(ar, broker));
  }
};

struct Registration {
  /// Invalid until the broker first registers.
  BrokerEpoch epoch;
  bool fenced = true;
  bool in_controlled_shutdown = false;
};

/// A value as the metadata log has it from `offset` on.
template <class T>
struct Version {
  Offset offset;
  T value;
};

struct ReplicaView {
  BrokerId broker;
  /// False until the log is first opened, and once it is deleted or wiped. The offsets of a broker that
  /// is down are the last that it had.
  bool has_log = false;
  /// The running process has given this replica a role.
  bool active = false;
  Offset log_start{0};
  Offset hw{0};
  Offset leo{0};
  /// This replica's log start offset as it last told the leader of `reported_in`.
  Offset reported_log_start{0};
  LeaderEpoch reported_in;
  /// What the replica last took on. It never hears of the ELR this way.
  Roles applied;

  bool leads() const { return applied.leader == broker; }
};

struct PartitionView {
  PartitionId id;
  /// "orders-0".
  std::string name;
  /// Its position in ClusterView::partitions().
  std::uint32_t number = 0;
  bool deleted = false;
  std::int32_t min_isr = 1;
  /// The controller's last committed state.
  Roles roles;
  /// One for each broker that is or ever was assigned. References to them stay valid.
  std::list<ReplicaView> replicas;
  /// The metadata offset of `roles`, and the states before it that some broker may still believe.
  Offset roles_offset;
  std::vector<Version<Roles>> earlier_roles;
  /// In ZooKeeper mode: what a broker was last told, kept so that the others can share it.
  std::shared_ptr<const Roles> last_pushed;

  /// Null if the broker has no such replica.
  const ReplicaView* replica(BrokerId broker) const {
    for (const ReplicaView& candidate : replicas) {
      if (candidate.broker == broker) return &candidate;
    }
    return nullptr;
  }
  /// The replica of the controller's leader; null if there is none, or if it has no log yet.
  const ReplicaView* leader() const {
    const ReplicaView* found = replica(roles.leader);
    return found != nullptr && found->has_log ? found : nullptr;
  }
};

/// What UpdateMetadata has told one process.
struct PushedMetadata {
  BrokerId controller;
  BrokerList live_brokers;
  /// By partition number.
  std::vector<std::shared_ptr<const Roles>> roles;
};

struct BrokerView {
  BrokerId id;
  sim::HostId host;
  /// It has a process, perhaps a paused one.
  bool running = false;
  /// That process has started up and accepts connections.
  bool serving = false;
  /// How far that process has applied the metadata log; invalid before it first does.
  Offset metadata_offset;
  /// The controller's last committed state.
  Registration registration;
  std::vector<Version<Registration>> registrations;
  /// Numbers of the partitions that are or were assigned to it.
  std::vector<std::uint32_t> partitions;
  /// Only in ZooKeeper mode, where it stands for `metadata_offset`.
  std::optional<PushedMetadata> pushed;

  /// Null if it has not been told.
  const Roles* pushed_roles(const PartitionView& partition) const;
};

struct ConsumerView {
  /// These four survive restarts.
  std::int64_t read = 0;
  std::int64_t reread = 0;
  std::int64_t skipped = 0;
  std::int64_t vanished = 0;
  /// The running process's assignment, by partition number. A position is invalid until it is known.
  boost::unordered_flat_map<std::uint32_t, Offset> positions;
};

/// The state of the cluster, observed from events alone. References to partitions, brokers and consumers
/// stay valid for the whole run.
class ClusterView {
 public:
  /// Null if the topic does not exist now.
  const PartitionView* partition(std::string_view topic, std::int32_t index) const;
  /// Finds those of deleted topics too. Null for the metadata log.
  const PartitionView* partition(PartitionId id) const {
    return const_cast<ClusterView*>(this)->find_partition(id);
  }
  /// In order of creation, those of deleted topics included.
  const std::deque<PartitionView>& partitions() const { return partitions_; }
  /// The partitions that exist now, by topic name and index.
  std::vector<const PartitionView*> live_partitions() const;

  const BrokerView* broker(BrokerId id) const;
  const std::deque<BrokerView>& brokers() const { return brokers_; }
  /// Empty counts for a host that never consumed.
  const ConsumerView& consumer(sim::HostId host) const;
  /// The assigned partitions, by topic name and index.
  std::vector<const PartitionView*> assignment(const ConsumerView& consumer) const;

  const QuorumView& quorum() const { return quorum_; }
  /// Of the controller's last batch that changed anything.
  Offset metadata_offset() const { return metadata_offset_; }
  /// Records of running producers that await an outcome.
  std::int64_t sends_in_progress() const { return sends_in_progress_; }

  /// What a broker believes. Empty if it is down, or has not heard of the subject.
  std::optional<Roles> roles_believed_by(BrokerId believer, const PartitionView& partition) const;
  std::optional<Registration> registration_believed_by(BrokerId believer, const BrokerView& broker) const;

  /// The least log start offset among the leader and the replicas that it believes alive, as they last
  /// told it. Empty unless the broker leads, or last led before it went down.
  std::optional<Offset> low_watermark(const PartitionView& partition, BrokerId leader) const;

  // The rest is for the Checker, which keeps the view current.

  QuorumView& quorum() { return quorum_; }
  BrokerView& add_broker(BrokerId id, sim::HostId host);
  BrokerView* broker_on(sim::HostId host) {
    return host.value < broker_by_host_.size() ? broker_by_host_[host.value] : nullptr;
  }
  ConsumerView& consumer_on(sim::HostId host);
  PartitionView* find_partition(PartitionId id) {
    if (last_topic_ == nullptr || last_topic_id_ != id.topic) [[unlikely]] {
      if (!select_topic(id.topic)) return nullptr;
    }
    const auto index = static_cast<std::size_t>(id.index);
    return index < last_topic_->size() ? (*last_topic_)[index] : nullptr;
  }
  PartitionView& partition_numbered(std::uint32_t number) { return partitions_[number]; }
  void set_sends_in_progress(std::int64_t records) { sends_in_progress_ = records; }

  void apply(const TopicCreated& event);
  void apply(const PartitionsAdded& event);
  /// Returns the topic's partitions.
  const std::vector<PartitionView*>& apply(const TopicDeleted& event);
  void apply(PartitionView& partition, const PartitionCommitted& event);
  void apply(const BrokerCommitted& event);
  void apply(const MetadataCommitted& event);
  void apply(BrokerView& broker, const PartitionPushed& event);
  void apply(BrokerView& broker, const MetadataPushed& event);
  void process_exited(BrokerView& broker);

 private:
  using Topic = std::vector<PartitionView*>;

  bool select_topic(Uuid id);
  void extend(Topic& topic, Uuid id, std::string_view name, std::int32_t partitions);
  BrokerView* find_broker(BrokerId id);
  Offset oldest_believed_offset() const;

  std::deque<PartitionView> partitions_;
  std::deque<Topic> topics_;
  boost::unordered_flat_map<Uuid, Topic*> topic_by_id_;
  std::map<std::string, Topic*, std::less<>> topic_by_name_;
  Topic* last_topic_ = nullptr;
  Uuid last_topic_id_;

  std::deque<BrokerView> brokers_;
  boost::unordered_flat_map<BrokerId, BrokerView*> broker_by_id_;
  std::vector<BrokerView*> broker_by_host_;
  std::deque<ConsumerView> consumers_;  // By host.

  QuorumView quorum_;
  Offset metadata_offset_;
  // What the current metadata batch changed; its offset comes last.
  std::vector<PartitionView*> changed_partitions_;
  std::vector<BrokerView*> changed_brokers_;
  std::int64_t sends_in_progress_ = 0;
};

}  // namespace ksim
