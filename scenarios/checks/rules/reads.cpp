#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <utility>

#include "scenarios/checks/rules/rules.hpp"

namespace ksim::checks {
namespace {

Reader& reader_of(History& history, Partition& partition, sim::HostId host) {
  for (Reader& reader : partition.readers) {
    if (reader.host == host) return reader;
  }
  return partition.readers.emplace_back(Reader{.host = host, .view = &history.view.consumer_on(host)});
}

void skip_to(const Partition& partition, Reader& reader, Offset to) {
  if (!reader.position.valid() || to <= reader.position) [[likely]]
    return;
  const RecordSet passed = partition.committed.between(reader.position, to) - reader.read - reader.skipped;
  reader.skipped += passed;
  reader.view->skipped += passed.size();
}

void move_to(const Partition& partition, Reader& reader, Offset position) {
  reader.position = position;
  reader.view->positions[partition.view.number] = position;
}

void count_read(Reader& reader, Run run) {
  const std::int64_t repeats = reader.read.overlap(run);
  reader.view->read += run.size() - repeats;
  reader.view->reread += repeats;
  reader.read.add(run);
  if (const std::int64_t made_up = reader.skipped.overlap(run); made_up > 0) [[unlikely]] {
    reader.view->skipped -= made_up;
    reader.skipped.remove(run);
  }
}

void report_vanished(History& history, Partition& partition, const Reader& reader, const RecordSet& records,
                     const Verdict& loss) {
  const RecordSet gone = partition.absent_from_head(records);
  if (gone.empty()) return;
  history.report(Check::consistent_read, partition,
                 {loss.kind, history.simulation.now(),
                  fmt::format("{} read records that are no longer in the log: {}",
                              history.name_of(reader.host), loss.cause)},
                 gone);
}

void judge_uncommitted_read(History& history, Partition& partition, const Reader& reader, Run run,
                            BrokerId server) {
  const RecordSet never_committed = partition.written_off.explain(
      RecordSet(run) - partition.committed, [&](const RecordSet& records, const Verdict& loss) {
        report_vanished(history, partition, reader, records, loss);
      });
  if (!never_committed.empty()) {
    history.report(Check::consistent_read, partition,
                   history.violation(fmt::format("broker {} let {} read records that were not committed",
                                                 server.value, history.name_of(reader.host))),
                   never_committed);
  }
  recount_vanished(partition);
}

void judge_unknown_read(History& history, Partition& partition, const Reader& reader,
                        const BatchConsumed& event, BatchView batch) {
  const bool garbled = std::ranges::find(partition.garbled, batch.stored_crc()) != partition.garbled.end();
  const std::string served =
      fmt::format("broker {} gave {} records", event.broker.value, history.name_of(reader.host));
  history.report(Check::consistent_read, partition,
                 garbled ? history.permitted(served + " that disk damage had changed")
                         : history.violation(served + " that no leader wrote at those offsets"),
                 Run{0, event.from, event.to});
}

// After a truncation, the offsets that a consumer has passed can hold records that it has never seen.
void check_continuity(History& history, Partition& partition, Reader& reader, Offset from) {
  if (!reader.last_read || partition.committed.contains({*reader.last_read, from - 1, from})) return;
  Offset replaced_from = from;
  for (const Run& run : reader.read - partition.committed) {
    if (run.stint == *reader.last_read) replaced_from = std::min(replaced_from, run.begin);
  }
  const RecordSet missed = partition.committed.between(replaced_from, from) - reader.read - reader.skipped;
  if (missed.empty()) return;
  reader.skipped += missed;
  reader.view->skipped += missed.size();
  const std::string what =
      fmt::format("{} read on from offset {}, and never saw the records that had replaced those it read",
                  history.name_of(reader.host), from.value);
  history.report(Check::consistent_read, partition,
                 reader.validated
                     ? history.permitted(what + ", which one question about its last epoch could not show")
                     : history.violation(what),
                 missed);
}

}  // namespace

void check_read(History& history, Partition& partition, sim::HostId consumer, const BatchConsumed& event) {
  Reader& reader = reader_of(history, partition, consumer);
  if (reader.vanished > 0 && event.from == reader.position) [[unlikely]]
    check_continuity(history, partition, reader, event.from);
  skip_to(partition, reader, event.from);
  move_to(partition, reader, event.to);

  const BatchView batch(as_chars(event.batch));
  const std::optional<Run> stored = history.recognise(partition, batch, reader.cursor);
  reader.validated = false;
  if (!stored) [[unlikely]] {
    reader.last_read.reset();
    reader.view->read += event.to - event.from;
    judge_unknown_read(history, partition, reader, event, batch);
    return;
  }
  const Run run{stored->stint, event.from, event.to};
  reader.last_read = run.stint;
  count_read(reader, run);
  if (!partition.committed.contains(run)) [[unlikely]] {
    judge_uncommitted_read(history, partition, reader, run, event.broker);
  }
}

void note_jump(History& history, Partition& partition, sim::HostId consumer, Offset to) {
  Reader& reader = reader_of(history, partition, consumer);
  skip_to(partition, reader, to);
  move_to(partition, reader, to);
  reader.last_read.reset();
}

void note_validation(History& history, Partition& partition, sim::HostId consumer) {
  reader_of(history, partition, consumer).validated = true;
}

// A deposed leader's answer may be stale, and one that has lost records must give a lower one.
void check_latest_offset(History& history, Partition& partition, const Replica& leader, Offset given) {
  const LeaderEpoch epoch = leader.view.applied.leader_epoch;
  if (epoch < partition.head_epoch || epoch < partition.latest_offset_epoch) return;
  const LeaderEpoch earlier_epoch = std::exchange(partition.latest_offset_epoch, epoch);
  const Offset earlier = std::exchange(partition.latest_offset_given, given);
  if (given >= earlier || partition.unclean_election_after(earlier_epoch) != nullptr) return;
  const RecordSet hidden = partition.committed.between(given, earlier) & leader.log;
  if (hidden.empty()) return;
  history.report(Check::consistent_read, partition,
                 history.violation(fmt::format(
                     "broker {} gave {} as the latest offset, though a client had already been given {}",
                     leader.id(), given.value, earlier.value)),
                 hidden);
}

void check_reads_of_written_off(History& history, Partition& partition, const RecordSet& records,
                                const Verdict& verdict) {
  for (const Reader& reader : partition.readers) {
    report_vanished(history, partition, reader, records & reader.read, verdict);
  }
  recount_vanished(partition);
}

void recount_vanished(Partition& partition) {
  for (Reader& reader : partition.readers) {
    const std::int64_t vanished = partition.absent_from_head(reader.read - partition.committed).size();
    reader.view->vanished += vanished - reader.vanished;
    reader.vanished = vanished;
  }
}

}  // namespace ksim::checks
