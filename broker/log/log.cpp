// A Log's life cycle, high watermark and leader epochs.

#include "broker/log/log.hpp"

#include <algorithm>
#include <mutex>

#include "broker/log/checkpoint_file.hpp"
#include "broker/log/file_names.hpp"
#include "broker/log/log_loader.hpp"

namespace ksim {

std::shared_ptr<Log> Log::open(LogContext& context, std::string_view topic, PartitionId id,
                               std::shared_ptr<const TopicConfig> config, const RecoveryHints& hints) {
  const std::string name = log_directory_name(topic, id.index);
  sim::Directory& root = context.disk().root();
  const bool created = root.find_directory(name) == nullptr;
  auto log =
      std::make_shared<Log>(Passkey(), context, root.open_or_create_directory(name), id, std::move(config));
  log->load(created ? RecoveryHints{.clean_shutdown = true} : hints, created);
  return log;
}

Log::Log(Passkey /*passkey*/, LogContext& context, sim::DirectoryRef directory, PartitionId id,
         std::shared_ptr<const TopicConfig> config)
    : context_(context),
      id_(id),
      config_(std::move(config)),
      mutex_(context.process()),
      directory_(std::move(directory)),
      segments_(context, *directory_),
      producers_(context, *directory_),
      last_flush_(now()) {}

void Log::load(const RecoveryHints& hints, bool created) {
  const std::optional<Uuid> topic_id = read_topic_id(*directory_);
  if (topic_id && *topic_id != id_.topic) throw sim::IoError("The log's directory has another topic id");
  const auto loaded =
      LogLoader(context_, *directory_, *config_, hints, segments_, epochs_, producers_).load();
  start_offset_ = loaded.log_start;
  recovery_point_ = loaded.recovery_point;
  set_end(loaded.log_end);
  high_watermark_.offset = std::clamp(hints.high_watermark, start_offset_, end_.offset);

  note_epochs_truncated(loaded.epochs_changed);
  topic_id_unsaved_ = !topic_id;
  if (topic_id_unsaved_) run_in_background_locked(&Log::save_topic_id);
  emit(LogOpened{id_, start_offset_, high_watermark(), end_.offset, created, !hints.clean_shutdown,
                 loaded.discarded_bytes, loaded.gaps});
}

void Log::close() {
  segments_.active().index_max_timestamp();
  flush_segments(end_.offset, true);
  save_topic_id();
  save_epochs();
  producers_.take_snapshot();
}

void Log::remove_expired_producers() { producers_.remove_expired(); }

void Log::run_in_background_locked(void (Log::*job)()) {
  context_.run_in_background([log = shared_from_this(), job] {
    const std::lock_guard lock(log->mutex_);
    ((*log).*job)();
  });
}

void Log::save_topic_id() {
  if (std::exchange(topic_id_unsaved_, false)) write_topic_id(*directory_, id_.topic);
}

void Log::assign_epoch(LeaderEpoch epoch, Offset start_offset) {
  const Switches& has = context_.has();
  if (!has.leader_epochs || (!has.epoch_entry_on_election && !epochs_.is_extended_by(epoch, start_offset)))
    return;
  if (!epochs_.assign(epoch, start_offset)) return;
  epochs_unsaved_ = true;
  save_epochs();
}

// Stale entries do no harm after a crash, since loading trims them again; so nobody waits for this write.
void Log::note_epochs_truncated(bool changed) {
  if (changed && !std::exchange(epochs_unsaved_, true)) run_in_background_locked(&Log::save_epochs);
}

void Log::save_epochs() {
  if (std::exchange(epochs_unsaved_, false) && context_.has().leader_epochs)
    epochs_.write(*directory_, context_.has().directory_fsync);
}

void Log::set_end(Offset offset) {
  const Segment& active = segments_.active();
  end_ = {offset, active.base(), active.size()};
  recovery_point_ = std::min(recovery_point_, offset);
}

const LogPosition& Log::high_watermark_position() const {
  if (high_watermark_.offset_only()) high_watermark_ = position_of(high_watermark_.offset);
  return high_watermark_;
}

bool Log::maybe_increment_high_watermark(const LogPosition& candidate) {
  KSIM_ASSERT(candidate.offset <= end_.offset);
  if (candidate.offset < high_watermark_.offset) return false;
  if (candidate.offset == high_watermark_.offset && !high_watermark_position().on_older_segment(candidate)) {
    return false;
  }
  set_high_watermark(candidate);
  return true;
}

bool Log::update_high_watermark(Offset offset) {
  return set_high_watermark(offset >= end_.offset ? end_ : LogPosition{std::max(offset, start_offset_), {}});
}

bool Log::set_high_watermark(const LogPosition& position) {
  if (std::exchange(high_watermark_, position).offset == position.offset) return false;
  emit(HighWatermarkMoved{id_, position.offset});
  return true;
}

}  // namespace ksim
