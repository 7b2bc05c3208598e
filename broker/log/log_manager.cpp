#include "broker/log/log_manager.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <mutex>
#include <utility>

#include "broker/log/checkpoint_file.hpp"
#include "broker/log/file_names.hpp"

namespace ksim {
namespace {

using Offsets = OffsetCheckpoint::Offsets;

// Losing these costs only a longer recovery, or some records that had been deleted.
Offsets read_or_nothing(const OffsetCheckpoint& checkpoint) {
  try {
    return checkpoint.read();
  } catch (const sim::IoError&) {
    return {};
  }
}

Offset offset_or_zero(const Offsets& offsets, const LogName& name) {
  const auto entry = offsets.find(name);
  return entry == offsets.end() ? Offset{0} : entry->second;
}

std::vector<LogName> stored_partitions(const sim::Directory& root) {
  std::vector<LogName> names;
  for (const auto& [name, inode] : root.entries()) {
    auto partition = inode->is_directory() ? parse_log_directory_name(name) : std::nullopt;
    if (partition && partition->topic != "__cluster_metadata") names.push_back(std::move(*partition));
  }
  return names;
}

}  // namespace

LogManager::LogManager(sim::Process& process, sim::Disk& disk, const BrokerConfig& config,
                       LogContext::FailureHandler on_failure)
    : config_(config),
      context_(process, disk, std::move(on_failure), config.producer_id_expiration, config.has),
      root_(disk.root()),
      clean_shutdown_epoch_(read_clean_shutdown_epoch(root_)),
      high_watermarks_(context_, root_, high_watermark_checkpoint_name),
      recovery_points_(context_, root_, recovery_point_checkpoint_name),
      log_starts_(context_, root_, log_start_checkpoint_name) {}

void LogManager::load(const ConfigLookup& lookup) {
  context_.disk().access();
  const bool clean_shutdown = root_.find_file(clean_shutdown_name) != nullptr;
  root_.remove(clean_shutdown_name);
  for (const auto name :
       {high_watermark_checkpoint_name, recovery_point_checkpoint_name, log_start_checkpoint_name}) {
    root_.open_or_create_file(name);
  }
  recover_logs(lookup, clean_shutdown);
  running_ = true;
  start_tasks();
}

void LogManager::recover_logs(const ConfigLookup& lookup, bool clean_shutdown) {
  const Offsets high_watermarks = high_watermarks_.read();
  const Offsets recovery_points = read_or_nothing(recovery_points_);
  const Offsets log_starts = read_or_nothing(log_starts_);
  bool found_strays = false;
  for (const LogName& name : stored_partitions(root_)) {
    const std::string directory = log_directory_name(name.topic, name.index);
    const PartitionId id{read_topic_id(*root_.find_directory(directory)).value_or(Uuid{}), name.index};
    if (auto config = id.topic.valid() ? lookup(name.topic, id) : nullptr) {
      const RecoveryHints hints{offset_or_zero(log_starts, name), offset_or_zero(recovery_points, name),
                                offset_or_zero(high_watermarks, name), clean_shutdown};
      logs_.emplace(name, Log::open(context_, name.topic, id, std::move(config), hints));
      note_logs_changed();
    } else {
      found_strays = true;
      root_.remove(directory);
      if (id.topic.valid()) context_.process().emit(LogDeleted{id});
    }
  }
  if (found_strays) forget_deleted_logs();
}

std::shared_ptr<Log> LogManager::get_or_create(std::string_view topic, PartitionId id,
                                               std::shared_ptr<const TopicConfig> config) {
  if (auto log = find(topic, id.index); log && log->id() != id) remove(std::array{log->id()});
  if (auto log = find(topic, id.index)) {
    log->set_config(std::move(config));
    return log;
  }
  auto log = Log::open(context_, topic, id, std::move(config));
  logs_.emplace(LogName{std::string(topic), id.index}, log);
  note_logs_changed();
  return log;
}

std::shared_ptr<Log> LogManager::find(std::string_view topic, std::int32_t index) const {
  const auto entry = logs_.find({std::string(topic), index});
  return entry == logs_.end() ? nullptr : entry->second;
}

std::vector<PartitionId> LogManager::partitions() const {
  std::vector<PartitionId> ids;
  ids.reserve(logs_.size());
  for (const auto& [name, log] : logs_) ids.push_back(log->id());
  return ids;
}

void LogManager::set_config(std::string_view topic, const std::shared_ptr<const TopicConfig>& config) {
  auto entry = logs_.lower_bound({std::string(topic), 0});
  for (; entry != logs_.end() && entry->first.topic == topic; ++entry) entry->second->set_config(config);
}

void LogManager::remove(std::span<const PartitionId> ids) {
  std::vector<PartitionId> sorted(ids.begin(), ids.end());
  std::ranges::sort(sorted);
  LogsByName doomed;
  std::ranges::copy_if(logs_, std::inserter(doomed, doomed.end()), [&](const auto& entry) {
    return std::ranges::binary_search(sorted, entry.second->id());
  });
  for (const auto& [name, log] : doomed) {
    const std::lock_guard lock(log->mutex());
    if (std::exchange(log->deleted_, true)) continue;
    root_.remove(log_directory_name(name.topic, name.index));
    logs_.erase(name);
    note_logs_changed();
    context_.process().emit(LogDeleted{log->id()});
  }
  if (!doomed.empty()) forget_deleted_logs();
}

void LogManager::note_logs_changed() {
  for (OffsetCheckpoint* each : {&high_watermarks_, &recovery_points_, &log_starts_}) each->forget_logs();
}

// Checkpoints go by name, so a later topic of the same name would inherit stale offsets.
void LogManager::forget_deleted_logs() {
  checkpoint_recovery_points();
  checkpoint_log_starts();
}

bool LogManager::truncate_to(Log& log, Offset offset) {
  const bool truncated = log.truncate_to(offset);
  if (truncated) checkpoint_recovery_points();
  return truncated;
}

void LogManager::truncate_fully_and_start_at(Log& log, Offset offset) {
  log.truncate_fully_and_start_at(offset);
  checkpoint_recovery_points();
}

void LogManager::shutdown(BrokerEpoch broker_epoch) {
  if (!std::exchange(running_, false)) return;
  context_.disk().access();
  checkpoint_high_watermarks();
  for (const auto& log : current_logs()) {
    const std::lock_guard lock(log->mutex());
    log->close();
  }
  checkpoint_recovery_points();
  checkpoint_log_starts();
  write_clean_shutdown_file(root_, broker_epoch);
}

void LogManager::start_tasks() {
  const sim::Duration delay = config_.log_initial_task_delay;
  repeat(delay, config_.log_retention_check_interval, [this] { apply_retention(); });
  repeat(delay, config_.log_flush_scheduler_interval, [this] {
    for (const auto& log : current_logs()) log->flush_if_due();
  });
  repeat(delay, config_.log_flush_offset_checkpoint_interval, [this] { checkpoint_recovery_points(); });
  repeat(delay, config_.log_flush_start_offset_checkpoint_interval, [this] { checkpoint_log_starts(); });
  repeat({}, config_.replica_high_watermark_checkpoint_interval, [this] { checkpoint_high_watermarks(); });
  repeat(config_.producer_id_expiration_check_interval, config_.producer_id_expiration_check_interval,
         [this] {
           for (const auto& [name, log] : logs_) log->remove_expired_producers();
         });
}

void LogManager::apply_retention() {
  for (const auto& log : current_logs()) {
    const std::lock_guard lock(log->mutex());
    if (!running_) return;
    const Offset start = log->start_offset();
    log->delete_old_segments();
    if (log->start_offset() != start && start_raised_) start_raised_(log->id());
  }
}

// At a fixed rate, except that runs missed during a pause or a stall are not made up.
void LogManager::repeat(sim::Duration delay, sim::Duration period, std::function<void()> task) {
  sim::Process& process = context_.process();
  period = std::max<sim::Duration>(period, std::chrono::milliseconds(1));
  process.spawn([this, &process, next = process.now() + delay, period, task = std::move(task)]() mutable {
    while (next < sim::never) {
      process.sleep_until(next);
      if (!running_ || !context_.run_guarded(task)) return;
      next += period * ((process.now() - next) / period + 1);
    }
  });
}

// A copy, for loops that block.
std::vector<std::shared_ptr<Log>> LogManager::current_logs() const {
  std::vector<std::shared_ptr<Log>> logs;
  logs.reserve(logs_.size());
  for (const auto& [name, log] : logs_) logs.push_back(log);
  return logs;
}

void LogManager::checkpoint_high_watermarks() {
  high_watermarks_.write(logs_, [](const Log& log) { return log.high_watermark(); });
}

void LogManager::checkpoint_recovery_points() {
  recovery_points_.write(logs_, [](const Log& log) { return log.recovery_point(); });
}

// A start at the first segment's base needs no entry: the file's name records it.
void LogManager::checkpoint_log_starts() {
  log_starts_.write(logs_, [](const Log& log) {
    return log.start_offset() > log.first_segment_base() ? log.start_offset() : Offset{};
  });
}

}  // namespace ksim
