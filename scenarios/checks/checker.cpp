#include "scenarios/checks/checker.hpp"

#include <utility>
#include <vector>

#include "reports/run_events.hpp"
#include "reports/run_names.hpp"
#include "scenarios/checks/final_state.hpp"
#include "scenarios/checks/quorum_members.hpp"
#include "scenarios/checks/replica_logs.hpp"
#include "scenarios/checks/replica_roles.hpp"
#include "scenarios/checks/rules/rules.hpp"
#include "sim/disk/disk_events.hpp"
#include "sim/kernel/kernel_events.hpp"

namespace ksim {

using checks::DiskFault;
using checks::Replica;

/// Takes each event to the part of the history that it concerns.
class Checker::Observer {
 public:
  Observer(sim::Simulation& simulation, Promises promises) : history(simulation, promises) {
    checks::follow_quorum(history, [this] { tell_listener(); });
    follow_replicas<LogOpened, BatchAppended, BatchCut, HighWatermarkMoved, LogTruncated, LogStartMoved,
                    LogDeleted, ReplicaStateApplied, IsrExpansionProposed, IsrProposalRefused,
                    FollowerReconciled, FollowerLogStartReported, LatestOffsetGiven>();
    handle<Notify::no, RunStarted, ControllerActive, TopicCreated, PartitionsAdded, TopicDeleted,
           PartitionCommitted, BrokerCommitted, BatchRetried, SendRefused, ZkHistoryLost, PartitionPushed>();
    handle<Notify::yes, MetadataCommitted, MetadataApplied, MetadataPushed, BrokerServing,
           sim::ProcessStarted, sim::ProcessExited, sim::UnsyncedDataLost, sim::DiskWiped, sim::DiskDamaged,
           BatchSealed, BatchSplit, BatchFinished, PartitionAssigned, BatchConsumed, PositionReset,
           PositionValidated>();
  }

  checks::History history;
  std::vector<sim::HostId> consumers;
  // Shared, so that a listener outlives being replaced from inside itself.
  std::shared_ptr<const std::function<void()>> listener;

 private:
  enum class Notify : bool { no, yes };

  template <Notify notify, class... Events>
  void handle() {
    (history.simulation.events().subscribe<Events>([this](const sim::Stamp& stamp, const Events& event) {
      on(stamp, event);
      if (notify == Notify::yes) tell_listener();
    }),
     ...);
  }

  template <class... Events>
  void follow_replicas() {
    (history.simulation.events().subscribe<Events>([this](const sim::Stamp& stamp, const Events& event) {
      const BrokerView* broker = history.view.broker_on(stamp.host);
      if (event.partition.topic == metadata_log_topic) {
        checks::follow_metadata_log(history, stamp.host, event);
        if (broker == nullptr) tell_listener();
        return;
      }
      checks::Partition* partition = broker == nullptr ? nullptr : find(event.partition);
      Replica* replica = partition == nullptr ? nullptr : partition->replica(broker->id);
      if (replica == nullptr) return;
      checks::follow(history, *partition, *replica, event);
      tell_listener();
    }),
     ...);
  }

  void tell_listener() const {
    if (listener == nullptr) [[likely]]
      return;
    const auto current = listener;  // NOLINT(performance-unnecessary-copy-initialization)
    (*current)();
  }

  checks::Partition* find(PartitionId id) {
    const PartitionView* view = history.view.find_partition(id);
    return view == nullptr ? nullptr : &history.partitions[view->number];
  }

  void on(const sim::Stamp& stamp, const RunStarted& /*event*/) { history.findings.set_origin(stamp.at); }

  // The controller.

  void on(const sim::Stamp& /*stamp*/, const ControllerActive& event) {
    if (!event.lost_metadata) return;
    if (history.quorum.forgotten.how.empty()) {
      history.findings.add(
          checks::Check::metadata_log_matching, {},
          history.violation("the controller lacks committed metadata, though no voter lost its disk"), {});
    }
    history.metadata_lost = true;
  }

  void on(const sim::Stamp& /*stamp*/, const ZkHistoryLost& /*event*/) { history.metadata_lost = true; }

  void on(const sim::Stamp& /*stamp*/, const TopicCreated& event) { add_partitions(event); }
  void on(const sim::Stamp& /*stamp*/, const PartitionsAdded& event) { add_partitions(event); }

  void add_partitions(const auto& event) {
    history.view.apply(event);
    while (history.partitions.size() < history.view.partitions().size()) {
      history.partitions.emplace_back(
          history.view.partition_numbered(static_cast<std::uint32_t>(history.partitions.size())));
    }
  }

  void on(const sim::Stamp& /*stamp*/, const TopicDeleted& event) {
    for (const PartitionView* view : history.view.apply(event)) {
      checks::follow_topic_deletion(history, history.partitions[view->number]);
    }
  }

  void on(const sim::Stamp& /*stamp*/, const PartitionCommitted& event) {
    checks::Partition* partition = find(event.partition);
    if (partition == nullptr) return;
    checks::follow(history, *partition, event);
    touched_.push_back(partition->view.number);
  }

  void on(const sim::Stamp& /*stamp*/, const BrokerCommitted& event) {
    history.view.apply(event);
    const BrokerView* broker = history.view.broker(event.broker);
    if (broker != nullptr && event.fenced)
      touched_.insert(touched_.end(), broker->partitions.begin(), broker->partitions.end());
  }

  void on(const sim::Stamp& /*stamp*/, const MetadataCommitted& event) {
    history.view.apply(event);
    for (const std::uint32_t number : touched_) {
      checks::Partition& partition = history.partitions[number];
      if (!partition.view.deleted) checks::check_replica_sets(history, partition);
    }
    touched_.clear();
  }

  // Processes and disks.

  void on(const sim::Stamp& stamp, const MetadataApplied& event) {
    BrokerView* broker = history.view.broker_on(stamp.host);
    if (broker != nullptr && broker->running) broker->metadata_offset = event.offset;
  }

  template <class Pushed>
    requires std::same_as<Pushed, PartitionPushed> || std::same_as<Pushed, MetadataPushed>
  void on(const sim::Stamp& stamp, const Pushed& event) {
    if (BrokerView* broker = history.view.broker_on(stamp.host)) history.view.apply(*broker, event);
  }

  void on(const sim::Stamp& stamp, const BrokerServing& /*event*/) {
    BrokerView* broker = history.view.broker_on(stamp.host);
    if (broker == nullptr) return;
    broker->serving = broker->running;
    for (const std::uint32_t number : broker->partitions) {
      checks::Partition& partition = history.partitions[number];
      checks::set_to_work(history, partition, *partition.replica(broker->id));
    }
  }

  void on(const sim::Stamp& stamp, const sim::ProcessStarted& /*event*/) {
    if (BrokerView* broker = history.view.broker_on(stamp.host)) broker->running = true;
  }

  void on(const sim::Stamp& stamp, const sim::ProcessExited& /*event*/) {
    if (BrokerView* broker = history.view.broker_on(stamp.host)) {
      history.view.process_exited(*broker);
      return;
    }
    history.sends.process_exited(stamp);
    publish_sends();
    history.view.consumer_on(stamp.host).positions.clear();
  }

  void on(const sim::Stamp& stamp, const sim::UnsyncedDataLost& /*event*/) {
    strike(stamp, DiskFault::Kind::power_loss, {});
  }
  void on(const sim::Stamp& stamp, const sim::DiskWiped& /*event*/) {
    strike(stamp, DiskFault::Kind::wipe, {});
  }
  void on(const sim::Stamp& stamp, const sim::DiskDamaged& event) {
    const std::size_t slash = event.path.find('/');
    strike(stamp, DiskFault::Kind::damage,
           slash == std::string_view::npos ? "" : event.path.substr(0, slash));
  }

  // An empty `directory` stands for the whole disk.
  void strike(const sim::Stamp& stamp, DiskFault::Kind kind, std::string_view directory) {
    const BrokerView* broker = history.view.broker_on(stamp.host);
    if (broker == nullptr) return;
    const bool unannounced = kind == DiskFault::Kind::damage &&
                             (broker->running || history.hosts[stamp.host.value].disk->find_file(
                                                     ".kafka_cleanshutdown") != nullptr);
    for (const std::uint32_t number : broker->partitions) {
      checks::Partition& partition = history.partitions[number];
      if (partition.view.deleted || !(directory.empty() || directory == partition.view.name)) continue;
      checks::follow_fault(history, partition, *partition.replica(broker->id), {kind, stamp.at, unannounced});
    }
  }

  // Clients.

  void on(const sim::Stamp& stamp, const BatchSealed& event) {
    const PartitionView* view = history.view.find_partition(event.partition);
    history.sends.sealed(stamp, event, view == nullptr ? checks::no_partition : view->number);
    publish_sends();
  }

  void on(const sim::Stamp& stamp, const BatchRetried& event) { history.sends.retried(stamp.host, event); }
  void on(const sim::Stamp& /*stamp*/, const SendRefused& event) { history.sends.refused(event); }

  void on(const sim::Stamp& stamp, const BatchSplit& event) {
    history.sends.split(stamp.host, event);
    publish_sends();
  }

  void on(const sim::Stamp& stamp, const BatchFinished& event) {
    if (const auto ack = history.sends.finished(stamp, event))
      checks::note_acknowledgement(history, *ack, event.base_offset);
    publish_sends();
  }

  void publish_sends() { history.view.set_sends_in_progress(history.sends.in_progress()); }

  void on(const sim::Stamp& stamp, const PartitionAssigned& event) {
    if (const checks::Partition* partition = find(event.partition)) {
      history.view.consumer_on(stamp.host).positions.try_emplace(partition->view.number);
    }
  }

  void on(const sim::Stamp& stamp, const BatchConsumed& event) {
    if (checks::Partition* partition = find(event.partition))
      checks::check_read(history, *partition, stamp.host, event);
  }

  void on(const sim::Stamp& stamp, const PositionReset& event) {
    if (checks::Partition* partition = find(event.partition))
      checks::note_jump(history, *partition, stamp.host, event.to);
  }

  void on(const sim::Stamp& stamp, const PositionValidated& event) {
    if (checks::Partition* partition = find(event.partition))
      checks::note_validation(history, *partition, stamp.host);
  }

  // The partitions whose replica sets the current metadata batch may have upset.
  std::vector<std::uint32_t> touched_;
};

Checker::Checker(sim::Simulation& simulation, Promises promises)
    : observer_(std::make_unique<Observer>(simulation, promises)) {}

Checker::~Checker() = default;

void Checker::add_broker(BrokerId id, sim::HostId host, const sim::Disk& disk) {
  checks::History& history = observer_->history;
  history.view.add_broker(id, host);
  if (host.value >= history.hosts.size()) history.hosts.resize(std::size_t{host.value} + 1);
  history.hosts[host.value].disk = &disk;
}

void Checker::add_voter(BrokerId id, sim::HostId host) { checks::add_voter(observer_->history, id, host); }

void Checker::add_consumer(sim::HostId host) {
  observer_->history.view.consumer_on(host);
  observer_->consumers.push_back(host);
}

const ClusterView& Checker::view() const { return observer_->history.view; }

void Checker::on_change(std::function<void()> listener) {
  observer_->listener =
      listener ? std::make_shared<const std::function<void()>>(std::move(listener)) : nullptr;
}

void Checker::report_no_convergence(std::string_view partition, std::string cause, FindingClass kind) {
  checks::History& history = observer_->history;
  history.findings.add(checks::Check::convergence, partition,
                       {kind, history.simulation.now(), std::move(cause)}, {});
}

std::optional<std::string> Checker::damage_to(const PartitionView& partition, BrokerId broker) const {
  checks::History& history = observer_->history;
  const Replica* replica = history.partitions[partition.number].replica(broker);
  const DiskFault* damage = replica != nullptr ? replica->damage() : nullptr;
  return damage != nullptr ? std::optional(history.describe(*damage)) : std::nullopt;
}

std::optional<std::string> Checker::harm_to_quorum() const {
  const checks::History& history = observer_->history;
  const checks::QuorumHistory::Forgotten& forgotten = history.quorum.forgotten;
  const bool shows = forgotten.epoch > history.view.quorum().epoch ||
                     history.findings.has_permitted(checks::Check::election_safety) ||
                     history.findings.has_permitted(checks::Check::metadata_log_matching);
  return shows ? std::optional(forgotten.how) : std::nullopt;
}

bool Checker::violated() const { return observer_->history.findings.violated(); }

void Checker::finish(Result& result) {
  checks::History& history = observer_->history;
  checks::judge_final_state(history, result);
  checks::report_quorum(history, result);
  for (const sim::HostId host : observer_->consumers) {
    const ConsumerView& consumer = history.view.consumer(host);
    ConsumerResult& counts = result.consumers[history.name_of(host)];
    counts = {consumer.read, consumer.reread, consumer.skipped, consumer.vanished, {}};
    for (const PartitionView* partition : history.view.assignment(consumer))
      counts.assigned.push_back(partition->name);
  }
}

}  // namespace ksim
