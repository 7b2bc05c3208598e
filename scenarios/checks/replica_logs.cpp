#include "scenarios/checks/replica_logs.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "scenarios/checks/history/segments.hpp"
#include "scenarios/checks/rules/rules.hpp"
#include "sim/kernel/host.hpp"

namespace ksim::checks {
namespace {

constexpr Offset any_offset{std::numeric_limits<std::int64_t>::max()};

struct DiskLog {
  RecordSet records;
  Offset end;
  bool has_unreadable_batches = false;
};

// `recovered` says that the broker has been through these bytes, and should have left them in order.
DiskLog read_disk(History& history, Partition& partition, Replica& replica, bool recovered) {
  DiskLog found;
  Cursor cursor;
  for_each_batch_on_disk(history.disk_of(replica), partition.view.name, [&](BatchView batch) {
    const std::optional<Run> run =
        batch.has_valid_crc() ? history.recognise(partition, batch, cursor) : std::nullopt;
    if (run) {
      if (recovered && run->begin < found.end)
        report_stored_out_of_order(history, partition, replica, *run, found.end);
      found.records.add(*run);
      found.end = run->end;
    } else if (!replica.fault_to_blame()) {
      report_unknown_batch(history, partition, replica, batch);
    } else {
      found.has_unreadable_batches = true;
      if (std::ranges::find(partition.garbled, batch.stored_crc()) == partition.garbled.end()) {
        partition.garbled.push_back(batch.stored_crc());
      }
    }
  });
  return found;
}

void gain(Replica& replica, const RecordSet& records) {
  replica.dropped.remove(records);
  replica.gaps.remove(records);
}

// What has gone without a fault to blame gets no excuse.
void replace_log(Replica& replica, RecordSet held) {
  if (const std::optional<DiskFault>& fault = replica.fault_to_blame())
    replica.dropped.add(replica.log - held, *fault);
  gain(replica, held);
  replica.log = std::move(held);
}

bool outlived_producer_state(const History& history, const Replica& leader, BatchView batch) {
  const sim::Host& host = history.simulation.host(leader.broker.host);
  return host.wall_clock() - batch.max_timestamp() >= sim::to_millis(history.promises.producer_id_expiration);
}

Run write_as_leader(History& history, Partition& partition, Replica& leader, BatchView batch) {
  const auto continues = [&](const Stint& stint) {
    return stint.end() == batch.base_offset() && stint.epoch() == batch.leader_epoch();
  };
  if (!leader.writing || !continues(history.stints[*leader.writing])) {
    leader.writing = static_cast<StintId>(history.stints.size());
    history.stints.emplace_back(leader.view.broker, batch.leader_epoch(), batch.base_offset());
    partition.stints.push_back(*leader.writing);
  }
  const SendId id = history.sends.arrived(batch, partition.view.number);
  history.stints[*leader.writing].append(batch, id);
  if (id != no_send) {
    Send& send = history.sends[id];
    const bool is_retry = send.last_retry_error != ErrorCode::none;
    send.copies.push_back(
        {.offset = batch.base_offset(),
         .at = history.simulation.now(),
         .stint = *leader.writing,
         .producer_epoch = batch.producer_epoch(),
         .outlived_producer_state = is_retry && outlived_producer_state(history, leader, batch)});
  }
  return {*leader.writing, batch.base_offset(), batch.next_offset()};
}

void forget_deleted(History& history, const Partition& partition, Offset below) {
  for (const Run& run : partition.deleted.below(below) & partition.committed) {
    Stint& stint = history.stints[run.stint];
    if (run.begin > stint.remembered_from()) continue;
    stint.forget_until(run.end, [&](const StoredBatch& batch) {
      if (batch.send != no_send) history.sends.forget_deleted_copy(batch.send, run.stint, batch.offset);
    });
  }
}

void delete_with_topic(Partition& partition, const RecordSet& records) {
  partition.committed += records;
  partition.deleted += partition.committed;
}

std::vector<EpochRun> by_epoch(const History& history, const RecordSet& log) {
  std::vector<Run> in_order(log.begin(), log.end());
  std::ranges::sort(in_order, {}, [](const Run& run) { return std::pair(run.begin, run.stint); });
  std::vector<EpochRun> runs;
  runs.reserve(in_order.size());
  for (const Run& run : in_order) {
    runs.push_back({{run.begin.value, run.end.value - 1}, history.stints[run.stint].epoch().value});
  }
  return runs;
}

}  // namespace

void follow(History& history, Partition& partition, Replica& replica, const LogOpened& event) {
  ReplicaView& state = replica.view;
  state.has_log = true;
  state.active = false;
  state.log_start = event.log_start;
  state.hw = event.high_watermark;
  state.leo = event.log_end;
  check_hw(history, partition, replica, state.hw);

  const DiskLog found = event.created ? DiskLog{} : read_disk(history, partition, replica, true);
  replace_log(replica, found.records.between(state.log_start, state.leo));
  // Damage to an index or a checkpoint shows in no batch.
  const bool lingers =
      found.has_unreadable_batches || (replica.fault && replica.fault->kind == DiskFault::Kind::damage);
  if (lingers) replica.latent_fault = replica.fault_to_blame();
  replica.fault.reset();
}

void follow(History& history, Partition& partition, Replica& replica, const BatchAppended& event) {
  const BatchView batch(as_chars(event.batch));
  check_append_order(history, partition, replica, batch, event.as_leader);
  replica.view.leo = event.log_end;
  if (event.as_leader) {
    check_writer(history, partition, replica, batch);
    const Run run = write_as_leader(history, partition, replica, batch);
    replica.log.add(run);
    if (partition.view.deleted) delete_with_topic(partition, run);
  } else if (const std::optional<Run> run = history.recognise(partition, batch, replica.cursor)) {
    replica.log.add(*run);
    if (replica.dropped.all().overlap(*run) + replica.gaps.all().overlap(*run) > 0) gain(replica, *run);
    check_copy_matches(history, partition, replica, *run);
  } else {
    report_unknown_batch(history, partition, replica, batch);
  }
}

void follow(History& history, Partition& partition, Replica& replica, const BatchCut& event) {
  const BatchView part(as_chars(event.part));
  if (const auto whole = history.recognise(partition, BatchView(as_chars(event.whole)), replica.cursor)) {
    partition.parts.emplace_back(part.stored_crc(),
                                 Run{whole->stint, part.base_offset(), part.next_offset()});
  }
}

void follow(History& history, Partition& partition, Replica& replica, const HighWatermarkMoved& event) {
  ReplicaView& state = replica.view;
  const Offset before = std::exchange(state.hw, event.high_watermark);
  check_hw(history, partition, replica, before);
  if (state.leads() && replica.at_work() && state.hw > before)
    commit_offsets(history, partition, replica, before, state.hw);
}

void follow(History& history, Partition& partition, Replica& replica, const LogTruncated& event) {
  ReplicaView& state = replica.view;
  const Offset before = std::exchange(state.hw, event.high_watermark);
  const bool start_rose = event.log_start > state.log_start;
  state.log_start = event.log_start;
  state.leo = event.log_end;
  replica.log = event.fully ? RecordSet() : replica.log.below(event.log_end);
  if (start_rose) replica.log_start_epoch = state.applied.leader_epoch;
  check_hw(history, partition, replica, before);
  check_completeness(history, partition, replica, Occasion::truncated);
}

void follow(History& history, Partition& partition, Replica& replica, const LogStartMoved& event) {
  replica.view.log_start = event.log_start;
  replica.log_start_epoch = replica.view.applied.leader_epoch;
  check_hw(history, partition, replica, replica.view.hw);
  const RecordSet removed = replica.log.below(event.log_start);
  replica.log -= removed;
  partition.deleted += removed;
  if (replica.view.leads()) forget_deleted(history, partition, event.log_start);
}

void follow(History& /*history*/, Partition& /*partition*/, Replica& replica, const LogDeleted& /*event*/) {
  replica.view.has_log = false;
  replica.view.active = false;
  replica.log = {};
}

void follow_fault(History& history, Partition& partition, Replica& replica, DiskFault fault) {
  if (!replica.view.has_log) return;
  fault.registration = replica.broker.registration.epoch;
  fault.was_candidate = replica.candidate;
  if (replica.fault && replica.fault->kind == DiskFault::Kind::damage) replica.latent_fault = replica.fault;
  replica.fault = fault;
  replace_log(replica, read_disk(history, partition, replica, false).records.from(replica.view.log_start));
  if (fault.kind == DiskFault::Kind::wipe) {
    replica.view.has_log = false;
    replica.latent_fault.reset();
  }
  check_completeness(history, partition, replica, Occasion::other);
}

void follow_topic_deletion(History& history, Partition& partition) {
  const Replica* leader = partition.replica(partition.head);
  delete_with_topic(partition, leader == nullptr ? RecordSet() : leader->log);
  forget_deleted(history, partition, any_offset);
}

std::vector<EpochRun> read_final_log(History& history, Partition& partition, Replica& replica) {
  ReplicaView& state = replica.view;
  if (!state.has_log) {
    state.log_start = state.hw = state.leo = Offset{0};
    return {};
  }
  const DiskLog found = read_disk(history, partition, replica, state.active);
  replace_log(replica, found.records.from(state.log_start));
  if (!state.active && replica.fault) {
    state.leo = std::max(found.end, state.log_start);
    state.hw = std::min(state.hw, state.leo);
  }
  check_completeness(history, partition, replica, Occasion::other);
  return by_epoch(history, replica.log);
}

}  // namespace ksim::checks
