#include "broker/log/log_loader.hpp"

#include <algorithm>
#include <utility>

#include "broker/log/file_names.hpp"

namespace ksim {

LogLoader::Result LogLoader::load() {
  if (context_.has().leader_epochs) {
    directory_.open_or_create_file(leader_epoch_checkpoint_name);
    epochs_ = EpochCache::read(directory_);
  } else {
    directory_.remove(leader_epoch_checkpoint_name);
  }
  remove_orphaned_indexes();
  open_segments();
  if (!hints_.clean_shutdown) recover_unflushed_segments();
  ensure_log_reaches_its_start();

  result_.log_end = segments_.active().read_next_offset();
  result_.log_start = std::max(hints_.log_start, segments_.all().front().base());
  const Offset flushed = hints_.clean_shutdown ? result_.log_end : hints_.recovery_point;
  result_.recovery_point = std::clamp(flushed, result_.log_start, result_.log_end);
  result_.epochs_changed |= epochs_.truncate_from_end(result_.log_end);
  result_.epochs_changed |= epochs_.truncate_from_start(hints_.log_start);
  producers_.remove_stray_snapshots(segments_);
  producers_.rebuild(segments_, result_.log_start, result_.log_end, hints_.clean_shutdown);
  return std::move(result_);
}

void LogLoader::remove_orphaned_indexes() {
  for (const auto suffix : {index_suffix, time_index_suffix}) {
    for (const Offset base : offsets_of_files(directory_, suffix)) {
      if (!directory_.find_file(offset_file_name(base, log_suffix)))
        directory_.remove(offset_file_name(base, suffix));
    }
  }
}

// Kafka rebuilds an offset index that is missing, but trusts whatever an existing one says.
void LogLoader::open_segments() {
  for (const Offset base : offsets_of_files(directory_, log_suffix)) {
    const bool indexed = directory_.find_file(offset_file_name(base, index_suffix)) != nullptr;
    Segment& segment = segments_.add(base, config_);
    if (!indexed) recover(segment);
  }
}

void LogLoader::recover_unflushed_segments() {
  for (std::size_t i = segments_.index_of(hints_.recovery_point); i < segments_.count(); ++i) {
    if (!recover(segments_.all()[i])) {
      result_.discarded_bytes += segments_.remove(i + 1, segments_.count());
    } else if (i + 1 < segments_.count()) {
      const OffsetGap gap{segments_.all()[i].read_next_offset(), segments_.all()[i + 1].base()};
      if (gap.begin < gap.end) result_.gaps.push_back(gap);
    }
  }
}

// True if nothing had to be cut.
bool LogLoader::recover(Segment& segment) {
  ProducerState producers(context_, directory_);
  producers.rebuild(segments_, hints_.log_start, segment.base(), false);
  const Switches& has = context_.has();
  const std::optional<std::int64_t> cut = segment.recover(config_, !has.record_batches, [&](BatchView batch) {
    if (batch.leader_epoch() > epochs_.latest_epoch() && has.leader_epochs) {
      result_.epochs_changed |= epochs_.assign(batch.leader_epoch(), batch.base_offset());
    }
    producers.apply(batch);
  });
  const std::int64_t discarded = cut ? *cut : discard_disordered(segment);
  result_.discarded_bytes += discarded;
  producers.take_snapshot();
  return discarded == 0;
}

// Recovery would empty such a segment. But the active one's index looks corrupt after any crash, and is
// rebuilt earlier, where nothing catches the error (KAFKA-3919).
std::int64_t LogLoader::discard_disordered(Segment& segment) {
  if (context_.has().rebuilds_corrupt_indexes && &segment == &segments_.active()) {
    throw sim::IoError("Offsets go backwards in " + offset_file_name(segment.base(), log_suffix) +
                       ", so its index cannot be rebuilt");
  }
  const std::int64_t size = segment.size();
  segment.truncate_to(segment.base(), context_.process().wall_clock());
  return size;
}

// The log-start checkpoint is synced and the records are not, so it can lie beyond all that is left.
void LogLoader::ensure_log_reaches_its_start() {
  if (segments_.count() > 0 && segments_.active().read_next_offset() < hints_.log_start) {
    result_.discarded_bytes += segments_.remove(0, segments_.count());
    result_.gaps.clear();
    result_.epochs_changed = true;
    epochs_ = {};
    producers_.reset_to(hints_.log_start);
  }
  if (segments_.count() == 0) segments_.add(std::max(hints_.log_start, Offset{0}), config_);
}

}  // namespace ksim
