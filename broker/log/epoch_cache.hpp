#pragma once

#include <optional>
#include <vector>

#include "broker/log/log_types.hpp"
#include "sim/disk/file.hpp"

namespace ksim {

// The offset at which each leader epoch began in one log. Epochs and offsets both rise strictly.
// Every change returns whether it had an effect, and so whether the checkpoint is out of date.
class EpochCache {
 public:
  // Throws sim::IoError if the checkpoint is malformed.
  static EpochCache read(const sim::Directory& directory);
  // Waits for fsync.
  void write(sim::Directory& directory, bool sync_directory) const;

  LeaderEpoch latest_epoch() const { return entries_.empty() ? LeaderEpoch{} : entries_.back().epoch; }
  LeaderEpoch earliest_epoch() const { return entries_.empty() ? LeaderEpoch{} : entries_.front().epoch; }
  // Whether an entry would come after all others, and so replace none.
  bool is_extended_by(LeaderEpoch epoch, Offset start) const {
    return entries_.empty() || (epoch > entries_.back().epoch && start >= entries_.back().start);
  }
  // -1 unless the first entry reaches back to `offset`.
  LeaderEpoch earliest_epoch_at(Offset offset) const;
  // The newest epoch that is not above `epoch`, and the offset at which the next one began.
  std::optional<EpochEnd> end_of(LeaderEpoch epoch, Offset log_end) const;

  bool assign(LeaderEpoch epoch, Offset start);
  bool truncate_from_end(Offset log_end);
  bool truncate_from_start(Offset log_start);

 private:
  struct Entry {
    LeaderEpoch epoch;
    Offset start;
  };

  std::vector<Entry> entries_;
};

}  // namespace ksim
