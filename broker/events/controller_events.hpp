#pragma once

// The coordinator's decisions, emitted when they commit and never again on replay.

#include <cstdint>
#include <string_view>

#include "broker/protocol/ids.hpp"
#include "sim/trace/event.hpp"

namespace ksim {

/// A controller has won its election and accepts requests.
struct ControllerActive {
  LeaderEpoch epoch;
  Offset log_end;
  /// Committed metadata is missing from its log, after a wipe or damage. Later events need not follow from
  /// earlier ones.
  bool lost_metadata = false;
};
KSIM_EVENT(ControllerActive, epoch, log_end, lost_metadata)

/// Comes before the topic's PartitionCommitted events.
struct TopicCreated {
  Uuid topic;
  std::string_view name;
  std::int32_t partitions = 0;
};
KSIM_EVENT(TopicCreated, topic, name, partitions)

/// Comes before the new partitions' PartitionCommitted events.
struct PartitionsAdded {
  Uuid topic;
  /// The new total.
  std::int32_t partitions = 0;
};
KSIM_EVENT(PartitionsAdded, topic, partitions)

/// A dynamic setting has changed: a topic's, a broker's, or with neither the whole cluster's.
struct SettingCommitted {
  Uuid topic;
  BrokerId broker;
  std::string_view name;
  std::string_view value;
  bool removed = false;
};
KSIM_EVENT(SettingCommitted, topic, broker, name, value, removed)

struct TopicDeleted {
  Uuid topic;
  std::string_view name;
};
KSIM_EVENT(TopicDeleted, topic, name)

/// Where a new leader came from; `none` if the change elected nobody.
BOOST_DEFINE_ENUM_CLASS(Election, none, from_isr, from_elr, last_known_leader, unclean)

BOOST_DEFINE_ENUM_CLASS(ChangeReason, created, leader_proposal, broker_fenced, broker_unfenced,
                        controlled_shutdown, unclean_restart, preferred_election, unclean_election,
                        clean_restart, broker_gone, broker_back, directory_assigned, reassignment,
                        settings_changed)

struct PartitionCommitted {
  PartitionId partition;
  BrokerId leader;
  LeaderEpoch leader_epoch;
  PartitionEpoch partition_epoch;
  BrokerSpan replicas;
  BrokerSpan isr;
  BrokerSpan elr;
  /// The effective min.insync.replicas, as the controller has it.
  std::int32_t min_isr = 1;
  Election election = Election::none;
  ChangeReason reason = ChangeReason::created;
  /// The broker that `reason` is about, if any.
  BrokerId broker;
  /// Of `replicas`, during a reassignment.
  BrokerSpan adding;
  BrokerSpan removing;
};
KSIM_EVENT(PartitionCommitted, partition, leader, leader_epoch, partition_epoch, replicas, isr, elr, min_isr,
           election, reason, broker, adding, removing)

/// In ZooKeeper mode a broker counts as fenced while it has no znode.
BOOST_DEFINE_ENUM_CLASS(BrokerChange, registered, registered_unclean, unfenced, session_expired,
                        shutting_down, shut_down, znode_created, znode_expired, znode_closed)

struct BrokerCommitted {
  BrokerId broker;
  BrokerEpoch epoch;
  bool fenced = true;
  bool in_controlled_shutdown = false;
  BrokerChange change = BrokerChange::registered;
  /// False for a first registration, and without ELR: nobody asks then how the broker stopped.
  bool shutdown_judged = true;
};
KSIM_EVENT(BrokerCommitted, broker, epoch, fenced, in_controlled_shutdown, change, shutdown_judged)

/// Closes a batch of the events above; the state between them never existed. No-op records emit nothing.
struct MetadataCommitted {
  /// Of the batch's last record.
  Offset offset;
};
KSIM_EVENT(MetadataCommitted, offset)

}  // namespace ksim
