#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "scenarios/checks/checker.hpp"
#include "scenarios/checks/cluster_view.hpp"
#include "scenarios/checks/history/findings.hpp"
#include "scenarios/checks/history/quorum_history.hpp"
#include "scenarios/checks/history/record_set.hpp"
#include "scenarios/checks/history/sends.hpp"
#include "scenarios/checks/history/stint.hpp"

// All that the checks remember. It comes from events and disk bytes, never from a broker's memory.
namespace ksim::checks {

/// Where somebody who goes through a log in order was last.
struct Cursor {
  std::optional<StintId> stint;
  std::size_t batch = 0;
};

struct DiskFault {
  enum class Kind : std::uint8_t { power_loss, wipe, damage };

  Kind kind = Kind::power_loss;
  sim::Time at;
  /// The broker was running or had left its clean-shutdown file, so no unclean restart gives the damage away.
  bool unannounced = false;
  /// The broker's registration at the time.
  BrokerEpoch registration;
  /// The replica was in the ISR or ELR at the time.
  bool was_candidate = false;
  /// The replica has since come back, and been let into the ISR.
  bool readmitted = false;

  bool operator==(const DiskFault&) const = default;
};

struct Replica {
  Replica(ReplicaView& observed, const BrokerView& host) : view(observed), broker(host) {}

  ReplicaView& view;
  const BrokerView& broker;
  /// The records that it holds intact, from its log start on.
  RecordSet log;
  Cursor cursor;
  /// The stint that it is writing as leader.
  std::optional<StintId> writing;
  /// It is in the controller's ISR or ELR.
  bool candidate = false;
  /// As a follower, it has finished truncating in its present epoch.
  bool reconciled = false;
  /// The followers that it, as leader, has asked the controller to add in its present partition epoch.
  BrokerList proposed;
  /// The leader epoch that it was in when its log start last moved.
  LeaderEpoch log_start_epoch;
  /// The fault to blame for whatever turns out to be missing when the log is next opened.
  std::optional<DiskFault> fault;
  /// An older one, whose traces are still on the disk for a later recovery to trip over.
  std::optional<DiskFault> latent_fault;
  /// What faults took from its disk, and it has not fetched again.
  Annotated<DiskFault> dropped;
  /// Committed records that it lacks as a candidate, already judged.
  Annotated<Verdict> gaps;

  int id() const { return view.broker.value; }
  /// A restarted broker takes on its old roles before it has registered again, but nobody can reach it yet.
  bool at_work() const { return view.active && broker.serving; }
  const std::optional<DiskFault>& fault_to_blame() const { return fault ? fault : latent_fault; }
  /// Null unless its files may still show damage that a scenario did to them.
  const DiskFault* damage() const {
    for (const std::optional<DiskFault>* known : {&fault, &latent_fault}) {
      if (*known && (*known)->kind == DiskFault::Kind::damage) return &**known;
    }
    return nullptr;
  }
};

/// One leader epoch that had a leader.
struct Term {
  LeaderEpoch epoch;
  BrokerId leader;
  Election election = Election::none;
  sim::Time elected_at;
  /// The leader's LEO on taking office; invalid if it never did.
  Offset start;

  bool unclean() const { return election == Election::unclean || election == Election::last_known_leader; }
};

/// One consumer's dealings with one partition, over all its restarts.
struct Reader {
  sim::HostId host;
  ConsumerView* view = nullptr;
  Offset position;
  Cursor cursor;
  /// The stint of the record before `position`, unless it got there by a jump.
  std::optional<StintId> last_read;
  /// A leader has confirmed its position since then.
  bool validated = false;
  RecordSet read;
  RecordSet skipped;
  std::int64_t vanished = 0;
};

/// How far one producer process has got in the committed log.
struct ProducerProgress {
  sim::HostId host;
  std::uint32_t incarnation = 0;
  /// Its latest send so far, and where that is stored.
  std::int64_t order = -1;
  Run run;
  ProducerEpoch epoch;
};

struct DeliveryProgress {
  std::vector<ProducerProgress> producers;
  std::size_t batch = 0;
};

/// A producer process has had records written off with Kafka's permission, which may force a new epoch on
/// it. That is over once something that it sent afterwards is committed.
struct Bereavement {
  sim::HostId producer;
  std::uint32_t incarnation = 0;
  sim::Time at;

  bool concerns(const Send& send) const {
    return send.producer == producer && send.incarnation == incarnation;
  }
};

struct Partition {
  explicit Partition(PartitionView& observed) : view(observed) {}

  PartitionView& view;
  std::vector<Replica> replicas;
  std::vector<StintId> stints;
  sim::SmallVector<Term, 1> terms;

  /// The newest epoch in which a leader took office or was elected uncleanly. Older leaders are zombies.
  LeaderEpoch head_epoch;
  BrokerId head;

  /// What a leader's HW has passed or acks=all has acknowledged, less what has been written off.
  RecordSet committed;
  /// What retention, DeleteRecords or the topic's deletion has removed from some replica.
  RecordSet deleted;
  /// Once committed, but a later leader did without them. They return if a leader commits them again.
  Annotated<Verdict> written_off;

  /// The last answer that a client had to "where is the end?" from the newest leader to give one.
  Offset latest_offset_given;
  LeaderEpoch latest_offset_epoch;

  std::vector<Reader> readers;
  DeliveryProgress delivery;
  std::vector<Bereavement> bereaved;
  /// Stored checksums of batches that damage has made unrecognisable.
  std::vector<std::uint32_t> garbled;
  /// The parts of batches that replicas of old releases have kept, by checksum.
  std::vector<std::pair<std::uint32_t, Run>> parts;

  Replica* replica(BrokerId broker) {
    for (Replica& candidate : replicas) {
      if (candidate.view.broker == broker) return &candidate;
    }
    return nullptr;
  }
  /// The committed records that every candidate for leadership must hold.
  RecordSet required() const { return committed - deleted; }
  /// Those of the records that the newest leader does not hold.
  RecordSet absent_from_head(const RecordSet& records);
  /// Null if there was none.
  const Term* unclean_election_after(LeaderEpoch epoch) const;
};

struct BrokerHost {
  const sim::Disk* disk = nullptr;
};

struct History {
  History(sim::Simulation& world, Promises made) : simulation(world), promises(made) {}

  sim::Simulation& simulation;
  Promises promises;
  ClusterView view;
  Findings findings;
  QuorumHistory quorum;
  Sends sends;
  std::vector<Stint> stints;
  std::deque<Partition> partitions;  // In step with the view's.
  std::vector<BrokerHost> hosts;     // By host.
  /// The controller has lost committed metadata, so its decisions need not follow from earlier ones.
  bool metadata_lost = false;

  /// The stored records of which `batch` is a copy, if any leader wrote it.
  std::optional<Run> recognise(const Partition& partition, BatchView batch, Cursor& cursor) const {
    if (cursor.stint && stints[*cursor.stint].wrote(batch, cursor.batch)) {
      return Run{*cursor.stint, batch.base_offset(), batch.next_offset()};
    }
    return search_stints(partition, batch, cursor);
  }

  Verdict violation(std::string cause) const {
    return {FindingClass::violation, simulation.now(), std::move(cause)};
  }
  Verdict permitted(std::string cause) const {
    return {FindingClass::permitted, simulation.now(), std::move(cause)};
  }
  void report(Check check, const Partition& partition, Verdict verdict, const RecordSet& records = {}) {
    findings.add(check, partition.view.name, std::move(verdict), records);
  }

  const sim::Disk& disk_of(const Replica& replica) const { return *hosts[replica.broker.host.value].disk; }
  const std::string& name_of(sim::HostId host) const;
  /// "a power loss at 9.210s".
  std::string describe(const DiskFault& fault) const;
  /// "broker 2 won an unclean election at 9.210s (epoch 3)".
  std::string describe(const Term& term) const;

 private:
  std::optional<Run> search_stints(const Partition& partition, BatchView batch, Cursor& cursor) const;
};

}  // namespace ksim::checks
