#pragma once

#include <fmt/format.h>

#include <array>
#include <deque>
#include <initializer_list>
#include <string>
#include <vector>

#include "broker/events/client_events.hpp"
#include "broker/events/log_events.hpp"
#include "broker/protocol/records/batch_builder.hpp"
#include "scenarios/checks/checker.hpp"
#include "sim/kernel/host.hpp"
#include "sim/kernel/kernel_events.hpp"

namespace ksim {

/// Acts out a cluster of three brokers and one partition, orders-0, by events and disk writes alone, so
/// that a test can make it do what no correct broker would. Broker 1 leads at first, with a full ISR.
class Stage {
 public:
  using Ids = std::initializer_list<int>;
  static constexpr std::int16_t all = -1;

  struct Batch {
    std::int64_t serial;
    sim::Bytes bytes;
  };
  struct SendOptions {
    std::int16_t acks = all;
    bool idempotent = false;
    std::int32_t records = 1;
    /// Unique if empty.
    std::string value;
  };

  explicit Stage(Promises promises = {}, std::int32_t min_isr = 1)
      : checker(simulation, promises), min_isr_(min_isr) {
    for (const int id : {1, 2, 3}) {
      sim::Host& machine = simulation.add_host(fmt::format("broker-{}", id));
      checker.add_broker(BrokerId{id}, machine.id(),
                         disks_.emplace_back(machine, sim::DiskSettings{.writeback = sim::forever}));
      emit(id, sim::ProcessStarted{1});
      fence(id, false);
      emit(id, BrokerServing{});
    }
    shop = simulation.add_host("shop").id();
    audit = simulation.add_host("audit").id();
    checker.add_consumer(audit);
    create_topic();
  }

  sim::Simulation simulation{1};
  Checker checker;
  PartitionId partition{{7, 0}, 0};
  sim::HostId shop, audit;

  template <class E>
  void emit(int broker, const E& event) {
    simulation.emit(sim::HostId{static_cast<std::uint32_t>(broker - 1)}, event);
  }
  const PartitionView& view() const { return *checker.view().partition(partition); }
  sim::Disk& disk(int broker) { return disks_[broker - 1]; }
  sim::File& segment(int broker) {
    return *disk(broker)
                .root()
                .open_or_create_directory("orders-0")
                ->open_or_create_file("00000000000000000000.log");
  }

  // The controller.

  void create_topic() {
    ++partition.topic.low;
    simulation.emit(TopicCreated{partition.topic, "orders", 1});
    decide(1, {1, 2, 3});
    for (const int id : {1, 2, 3}) {
      segment(id).truncate(0);
      log_of(id).clear();
      emit(id, LogOpened{partition, Offset{0}, Offset{0}, Offset{0}, true});
    }
    learn({1, 2, 3});
  }
  void fence(int broker, bool fenced = true) {
    simulation.emit(BrokerCommitted{BrokerId{broker}, BrokerEpoch{broker}, fenced});
    simulation.emit(MetadataCommitted{++metadata_offset_});
  }
  /// The leader epoch rises by `bump` if the leader changes.
  void decide(int leader, Ids isr, Ids elr = {}, Election election = Election::from_isr, int bump = 1) {
    const Roles& now = view().roles;
    const LeaderEpoch epoch = now.leader_epoch + (now.leader == BrokerId{leader} ? 0 : bump);
    simulation.emit(PartitionCommitted{partition, BrokerId{leader}, epoch, now.partition_epoch + 1,
                                       as_span(list({1, 2, 3})), as_span(list(isr)), as_span(list(elr)),
                                       min_isr_, election});
    simulation.emit(MetadataCommitted{++metadata_offset_});
  }
  void learn(Ids brokers) {
    const Roles& now = view().roles;
    for (const int id : brokers) {
      emit(id, ReplicaStateApplied{partition, now.leader, now.leader_epoch, now.partition_epoch,
                                   as_span(now.ar), as_span(now.isr)});
      emit(id, MetadataApplied{metadata_offset_});
    }
  }
  void admit(int follower, Ids isr) {
    const int leader = view().roles.leader.value;
    emit(leader, IsrExpansionProposed{partition, BrokerId{follower}});
    decide(leader, isr);
    learn({leader, follower});
  }

  // Brokers.

  std::int64_t leo(int broker) const { return view().replica(BrokerId{broker})->leo.value; }
  void append(int broker, const sim::Bytes& bytes, bool as_leader) {
    const BatchView batch(bytes);
    segment(broker).append(bytes);
    log_of(broker).push_back(bytes);
    emit(broker, BatchAppended{partition, batch.base_offset(), batch.next_offset(), batch.leader_epoch(),
                               as_leader, bytes.span()});
  }
  static sim::Bytes stamped(const Batch& batch, std::int64_t offset, LeaderEpoch epoch,
                            std::int16_t producer_epoch = 0) {
    sim::MutableBytes bytes = sim::MutableBytes::copy_of(batch.bytes.span());
    MutableBatch header(bytes);
    header.set_base_offset(Offset{offset});
    header.set_leader_epoch(epoch);
    if (producer_epoch > 0) header.set_producer({ProducerId{1}, ProducerEpoch{producer_epoch}, 0});
    return bytes.freeze();
  }
  /// Returns the offset.
  std::int64_t store(int leader, const Batch& batch, std::int16_t producer_epoch = 0) {
    const std::int64_t offset = leo(leader);
    append(leader,
           stamped(batch, offset, view().replica(BrokerId{leader})->applied.leader_epoch, producer_epoch),
           true);
    return offset;
  }
  void copy(int leader, Ids followers) {
    for (const int follower : followers) {
      for (const sim::Bytes& batch : log_of(leader)) {
        if (BatchView(batch).base_offset().value >= leo(follower)) append(follower, batch, false);
      }
    }
  }
  void hw(int broker, std::int64_t offset) { emit(broker, HighWatermarkMoved{partition, Offset{offset}}); }
  void replicate(int leader, Ids followers) {
    copy(leader, followers);
    hw(leader, leo(leader));
  }
  void truncate(int broker, std::int64_t to) {
    std::vector<sim::Bytes>& batches = log_of(broker);
    for (; !batches.empty() && BatchView(batches.back()).base_offset().value >= to; batches.pop_back()) {
      segment(broker).truncate(segment(broker).size() - batches.back().size());
    }
    const ReplicaView& log = *view().replica(BrokerId{broker});
    emit(broker, LogTruncated{partition, log.leo, log.log_start, std::min(log.hw, Offset{to}), Offset{to}});
  }
  void delete_before(int broker, std::int64_t offset) {
    emit(broker, LogStartMoved{partition, Offset{offset}, LogStartReason::delete_records});
  }
  void reconcile(int follower) { emit(follower, FollowerReconciled{partition}); }
  void kill(int broker, sim::ExitReason reason = sim::ExitReason::killed) {
    if (reason == sim::ExitReason::finished) disk(broker).root().create_file(".kafka_cleanshutdown");
    emit(broker, sim::ProcessExited{reason, ""});
  }
  void power_loss(int broker) {
    kill(broker, sim::ExitReason::power_lost);
    disk(broker).power_loss(sim::Keep::none);
  }
  /// Recovers the whole batches, with log start and HW at 0, and takes on the current role.
  void restart(int broker) {
    recover(broker);
    emit(broker, BrokerServing{});
  }
  /// The same, but the broker has yet to register and serve.
  void recover(int broker) {
    emit(broker, sim::ProcessStarted{2});
    const sim::Bytes content = segment(broker).read_all();
    log_of(broker).clear();
    Offset end{0};
    Batches batches(content);
    for (const BatchView batch : batches) {
      log_of(broker).push_back(batch.slice_of(content));
      end = batch.next_offset();
    }
    segment(broker).truncate(batches.position());
    emit(broker, LogOpened{partition, Offset{0}, Offset{0}, end});
    learn({broker});
  }

  // Clients.

  Batch send(const SendOptions& options) {
    BatchBuilder builder;
    for (int i = 0; i < options.records; ++i) {
      builder.append(sim::Host::wall_clock_origin, std::nullopt,
                     options.value.empty() ? fmt::format("shop-{}", records_sent_ + i) : options.value);
    }
    Batch batch{batches_sent_++, builder.build()};
    simulation.emit(shop, BatchSealed{batch.serial, partition, options.records, options.acks,
                                      options.idempotent, batch.bytes.span(), records_sent_});
    records_sent_ += options.records;
    return batch;
  }
  void retry(const Batch& batch) {
    simulation.emit(shop, BatchRetried{batch.serial, partition, ErrorCode::network_exception});
  }
  void finish(const Batch& batch, SendOutcome outcome, ErrorCode error, std::int64_t offset = -1) {
    simulation.emit(shop, BatchFinished{batch.serial, partition, BatchView(batch.bytes).record_count(),
                                        outcome, error, Offset{offset}});
  }
  void ack(const Batch& batch, std::int64_t offset) {
    finish(batch, SendOutcome::acked, ErrorCode::none, offset);
  }
  /// Sends, stores, replicates, commits and acknowledges, one batch after another.
  void write(int count, int leader, Ids followers, std::int32_t records = 1) {
    for (int i = 0; i < count; ++i) {
      const Batch batch = send({.idempotent = true, .records = records});
      const std::int64_t offset = store(leader, batch);
      replicate(leader, followers);
      ack(batch, offset);
    }
  }
  void read(int broker, std::int64_t from, std::int64_t to) {
    for (const sim::Bytes& bytes : log_of(broker)) {
      const Offset first = std::max(BatchView(bytes).base_offset(), Offset{from});
      const Offset end = std::min(BatchView(bytes).next_offset(), Offset{to});
      if (first < end)
        simulation.emit(audit, BatchConsumed{partition, first, end, BrokerId{broker}, bytes.span()});
    }
  }

  /// Ends the run. Each finding is given as "lost-write permitted 3-5".
  std::vector<std::string> findings() {
    checker.finish(result);
    std::vector<std::string> lines;
    for (const Finding& finding : result.findings) {
      lines.push_back(fmt::format("{} {}", finding.check, finding_class_name(finding.kind)));
      if (finding.offsets)
        lines.back() += fmt::format(" {}-{}", finding.offsets->first, finding.offsets->last);
    }
    return lines;
  }
  Result result;

 private:
  static BrokerList list(Ids ids) {
    BrokerList brokers;
    for (const int id : ids) brokers.emplace_back(id);
    return brokers;
  }
  std::vector<sim::Bytes>& log_of(int broker) { return logs_[broker - 1]; }

  std::deque<sim::Disk> disks_;
  std::array<std::vector<sim::Bytes>, 3> logs_;
  std::int32_t min_isr_;
  Offset metadata_offset_{10};
  std::int64_t batches_sent_ = 0;
  std::int64_t records_sent_ = 0;
};

using Lines = std::vector<std::string>;

inline constexpr Promises without_elr{.eligible_leader_replicas = false};

// Offsets 0-1 are on all three replicas, and 2-4 only on broker 1, which is alone in the ISR.
inline void outrun_followers(Stage& stage) {
  stage.write(2, 1, {2, 3});
  stage.decide(1, {1});
  stage.learn({1});
  stage.write(3, 1, {});
}

// Offsets 0-1 are flushed everywhere, and 2-4 are in every page cache.
inline void write_past_a_flush(Stage& stage) {
  stage.write(2, 1, {2, 3});
  for (const int broker : {1, 2, 3}) stage.disk(broker).flush_all();
  stage.write(3, 1, {2, 3});
}

}  // namespace ksim
