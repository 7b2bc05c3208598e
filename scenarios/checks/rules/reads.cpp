#include <fmt/format.h>

#include <algorithm>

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

}  // namespace

void check_read(History& history, Partition& partition, sim::HostId consumer, const BatchConsumed& event) {
  Reader& reader = reader_of(history, partition, consumer);
  skip_to(partition, reader, event.from);
  move_to(partition, reader, event.to);

  const BatchView batch(as_chars(event.batch));
  const std::optional<Run> stored = history.recognise(partition, batch, reader.cursor);
  if (!stored) [[unlikely]] {
    reader.view->read += event.to - event.from;
    judge_unknown_read(history, partition, reader, event, batch);
    return;
  }
  const Run run{stored->stint, event.from, event.to};
  count_read(reader, run);
  if (!partition.committed.contains(run)) [[unlikely]] {
    judge_uncommitted_read(history, partition, reader, run, event.broker);
  }
}

void note_jump(History& history, Partition& partition, sim::HostId consumer, Offset to) {
  Reader& reader = reader_of(history, partition, consumer);
  skip_to(partition, reader, to);
  move_to(partition, reader, to);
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
