#pragma once

#include "broker/log/log_context.hpp"
#include "broker/log/producer_table.hpp"
#include "broker/log/segments.hpp"

namespace ksim {

// Keeps a ProducerTable in step with a log, by snapshots and by replay: Kafka's ProducerStateManager.
class ProducerState {
 public:
  ProducerState(LogContext& context, sim::Directory& directory) : context_(context), directory_(directory) {}

  ProducerTable::Verdict check(BatchView batch) const { return table_.check(batch, context_.has()); }
  void apply(BatchView batch) {
    table_.apply(batch);
    end_ = batch.next_offset();
  }
  void remove_expired();

  // Declares that the table covers the log up to `offset`.
  void advance_to(Offset offset) { end_ = offset; }
  void on_log_start_raised(Offset log_start);
  // Forgets every producer and snapshot.
  void reset_to(Offset offset);

  // Returns the file, not yet synced, or null if the last snapshot is still current.
  sim::FileRef write_snapshot();
  // The same, and waits for fsync.
  void take_snapshot();
  // Keeps those at a segment's base, and the newest if it lies in the active segment.
  void remove_stray_snapshots(const Segments& segments);
  // Restores the state as of `end` from the best snapshot and the batches after it. Waits for fsync.
  void rebuild(const Segments& segments, Offset log_start, Offset end, bool after_clean_shutdown);

 private:
  std::vector<Offset> snapshots() const;
  void forget_deleted(Offset log_start);
  void remove_snapshot(Offset offset);
  void load_newest_snapshot(Offset log_start);
  void replay(const Segments& segments, Offset log_start, Offset end);

  LogContext& context_;
  sim::Directory& directory_;
  ProducerTable table_;
  Offset end_{0};
  Offset last_snapshot_{0};
};

}  // namespace ksim
