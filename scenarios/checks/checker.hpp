#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "broker/protocol/ids.hpp"
#include "reports/result.hpp"
#include "scenarios/checks/cluster_view.hpp"
#include "sim/disk/disk.hpp"
#include "sim/kernel/simulation.hpp"

namespace ksim {

/// The promises that depend on how the cluster is set up.
struct Promises {
  /// The controller notices unclean restarts, and takes such brokers out of ISRs and ELRs.
  bool eligible_leader_replicas = true;
  /// In the same change that fences them. ZooKeeper drops a broker first, and the controller acts later, if
  /// ever.
  bool fenced_brokers_leave_isr = true;
  /// For how long a broker remembers an idle idempotent producer; the least among the brokers.
  sim::Duration producer_id_expiration = std::chrono::hours(24);
};

/// Watches a simulation's events, runs every check on them, and keeps the ledger. It must be made before
/// any process starts, and outlive the last event.
class Checker {
 public:
  explicit Checker(sim::Simulation& simulation, Promises promises = {});
  Checker(const Checker&) = delete;
  Checker& operator=(const Checker&) = delete;
  ~Checker();

  /// The disk is only ever read, and must last until finish().
  void add_broker(BrokerId id, sim::HostId host, const sim::Disk& disk);
  /// Of a KRaft quorum.
  void add_voter(BrokerId id, sim::HostId host);
  /// Lists the consumer in the result under its host's name. Producers need no introduction.
  void add_consumer(sim::HostId host);

  const ClusterView& view() const;
  /// Called after each event that changed the view, and once for a metadata batch. An empty function stops
  /// the calls. The listener may emit events, kill processes and replace itself.
  void on_change(std::function<void()> listener);

  /// The one check that the caller decides. `partition` may be empty.
  void report_no_convergence(std::string_view partition, std::string cause,
                             FindingClass kind = FindingClass::violation);
  /// "damage to its disk at 9.210s", while that replica's files may still show it.
  std::optional<std::string> damage_to(const PartitionView& partition, BrokerId broker) const;
  /// "controller-1's disk was wiped at 9.210s", if the quorum has gone back on an epoch or a commit since.
  std::optional<std::string> harm_to_quorum() const;
  /// Has any check been violated so far?
  bool violated() const;

  /// Reads the final logs from the disks, and fills in the ledger, findings, partitions, brokers and
  /// consumers. Call it once, before shutting the simulation down; view() then agrees with the result.
  void finish(Result& result);

 private:
  class Observer;
  std::unique_ptr<Observer> observer_;
};

}  // namespace ksim
