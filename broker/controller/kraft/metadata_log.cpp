#include "broker/controller/kraft/metadata_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <mutex>
#include <string>

#include "broker/log/checkpoint_file.hpp"
#include "broker/log/file_names.hpp"
#include "broker/protocol/records/batch_view.hpp"

namespace ksim {
namespace {

constexpr sim::Duration retention_check_interval = std::chrono::minutes(1);

std::string snapshot_name(SnapshotId id) {
  return fmt::format("{:020}-{:010}.checkpoint", id.end_offset.value, id.epoch.value);
}

std::optional<SnapshotId> parse_snapshot_name(std::string_view name) {
  if (name.size() < 31) return std::nullopt;
  const auto offset = parse_decimal<std::int64_t>(name.substr(0, 20));
  const auto epoch = parse_decimal<std::int32_t>(name.substr(21, 10));
  if (!offset || !epoch) return std::nullopt;
  const SnapshotId id{Offset(*offset), LeaderEpoch(*epoch)};
  return snapshot_name(id) == name ? std::optional(id) : std::nullopt;
}

// Segments go only once a snapshot covers them, never by their own age or size.
std::shared_ptr<const TopicConfig> log_config(const BrokerConfig& config) {
  return std::make_shared<const TopicConfig>(
      TopicConfig{.segment_bytes = config.metadata_log_segment_bytes,
                  .segment = config.metadata_log_segment,
                  .retention = sim::forever,
                  .max_message_bytes = std::numeric_limits<std::int32_t>::max()});
}

}  // namespace

MetadataLog::MetadataLog(sim::Process& process, sim::Disk& disk, const BrokerConfig& config)
    : context_(
          process, disk,
          [&process](const sim::IoError& error) { process.exit(sim::ExitReason::halted, error.what()); }),
      config_(config),
      retention_timer_(process, [this] {
        retention_timer_.arm_after(retention_check_interval);
        if (oldest_snapshot_expired()) spawn([this] { apply_retention(); });
      }) {}

void MetadataLog::spawn(std::function<void()> body) {
  process().spawn([this, guarded = std::move(body)] { context_.run_guarded(guarded); });
}

void MetadataLog::open() {
  disk().access();
  log_ = Log::open(context_, metadata_topic_name, metadata_partition, log_config(config_));
  directory_ = disk().root().find_directory(log_directory_name(metadata_topic_name, 0));
  for (const auto& [name, inode] : directory_->entries()) {
    if (const std::optional<SnapshotId> id = parse_snapshot_name(name)) remember(*id);
  }
  const std::optional<SnapshotId> latest = latest_snapshot();
  // A snapshot is synced and a broker's log is not, so after a power loss the snapshot can be ahead.
  if (latest && !holds_record({latest->epoch, latest->end_offset})) restart_at_latest_snapshot();
  if (log_->start_offset() > (latest ? latest->end_offset : Offset(0))) {
    throw sim::IoError("no snapshot covers the missing start of the metadata log");
  }
  retention_timer_.arm_after(retention_check_interval);
}

void MetadataLog::close() {
  retention_timer_.cancel();
  const std::lock_guard lock(log_->mutex());
  log_->flush();
}

LeaderEpoch MetadataLog::last_epoch() const {
  const LeaderEpoch epoch = log_->latest_epoch();
  if (epoch.valid()) return epoch;
  return snapshots_.empty() ? LeaderEpoch(0) : snapshots_.back().id.epoch;
}

EpochEnd MetadataLog::end_of_epoch(LeaderEpoch epoch) const {
  const std::optional<EpochEnd> end = log_->end_offset_for_epoch(epoch);
  if (!end) return {last_epoch(), log_->end_offset()};
  const bool in_snapshot =
      !snapshots_.empty() && end->epoch == epoch && end->end_offset == snapshots_.front().id.end_offset;
  return in_snapshot ? EpochEnd{snapshots_.front().id.epoch, end->end_offset} : *end;
}

bool MetadataLog::holds_record(EpochEnd last) const {
  if (last.end_offset <= log_->start_offset()) return true;
  const EpochEnd own = end_of_epoch(last.epoch);
  return own.epoch == last.epoch && own.end_offset >= last.end_offset;
}

std::optional<SnapshotId> MetadataLog::latest_snapshot() const {
  return snapshots_.empty() ? std::nullopt : std::optional(snapshots_.back().id);
}

// An empty follower is sent the snapshot too, since that is quicker.
bool MetadataLog::is_forgotten(Offset end_offset, LeaderEpoch last_epoch) const {
  if (snapshots_.empty()) return false;
  const LeaderEpoch oldest_epoch = snapshots_.front().id.epoch;
  return end_offset == Offset(0) || end_offset < log_->start_offset() || last_epoch < oldest_epoch ||
         (end_offset == log_->start_offset() && last_epoch != oldest_epoch);
}

sim::FileRef MetadataLog::snapshot_file(SnapshotId id) const {
  return directory_->find_file(snapshot_name(id));
}

void MetadataLog::save_snapshot_in_background(SnapshotId id, sim::Bytes content) {
  spawn([this, id, bytes = std::move(content)] { save_snapshot(id, bytes); });
}

void MetadataLog::install_snapshot(SnapshotId id, sim::Bytes content) {
  save_snapshot(id, std::move(content));
  restart_at_latest_snapshot();
}

void MetadataLog::save_snapshot(SnapshotId id, sim::Bytes content) {
  if (snapshot_file(id) != nullptr) return;
  disk().access();
  replace_file(*directory_, snapshot_name(id), std::move(content));
  remember(id);
}

void MetadataLog::remember(SnapshotId id) {
  const sim::Bytes content = snapshot_file(id)->read_all();
  const std::optional<BatchView> header = BatchView::parse(content.text());
  const auto position = std::ranges::upper_bound(snapshots_, id.end_offset, {},
                                                 [](const Snapshot& each) { return each.id.end_offset; });
  snapshots_.insert(position, {id, static_cast<std::int64_t>(content.size()),
                               header ? header->max_timestamp() : Timestamp{0}});
}

void MetadataLog::restart_at_latest_snapshot() {
  const std::lock_guard lock(log_->mutex());
  log_->truncate_fully_and_start_at(snapshots_.back().id.end_offset);
  while (snapshots_.size() > 1) delete_oldest_snapshot();
}

void MetadataLog::delete_oldest_snapshot() {
  directory_->remove(snapshot_name(snapshots_.front().id));
  snapshots_.erase(snapshots_.begin());
}

bool MetadataLog::oldest_snapshot_expired() const {
  if (snapshots_.size() < 2 || snapshots_[1].id.end_offset > log_->high_watermark()) return false;
  const Timestamp age = process().wall_clock() - snapshots_.front().written;
  if (age > sim::to_millis(config_.metadata_max_retention)) return true;
  std::int64_t size = log_->size_in_bytes();
  for (const Snapshot& snapshot : snapshots_) size += snapshot.size;
  return config_.metadata_max_retention_bytes >= 0 && size > config_.metadata_max_retention_bytes;
}

void MetadataLog::apply_retention() {
  const std::lock_guard lock(log_->mutex());
  while (oldest_snapshot_expired()) {
    disk().access();
    log_->raise_start_offset(snapshots_[1].id.end_offset, LogStartReason::snapshot);
    delete_oldest_snapshot();
    log_->delete_old_segments();
  }
}

}  // namespace ksim
