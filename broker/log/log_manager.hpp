#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "broker/log/log.hpp"
#include "broker/log/log_context.hpp"
#include "broker/log/offset_checkpoint.hpp"
#include "broker/releases/settings.hpp"

namespace ksim {

// A broker's log directory, which is the root of its disk: its logs, checkpoints and periodic tasks.
// Calls marked BLOCKS need a fiber, and may throw sim::IoError.
class LogManager {
 public:
  // The settings of a log found on disk, or null if this broker holds no such replica any more.
  using ConfigLookup = std::function<std::shared_ptr<const TopicConfig>(std::string_view topic, PartitionId)>;

  // `config` must outlive the manager.
  LogManager(sim::Process& process, sim::Disk& disk, const BrokerConfig& config,
             LogContext::FailureHandler on_failure);

  // The broker epoch recorded by a clean shutdown before this process. Known from construction on.
  std::optional<BrokerEpoch> clean_shutdown_epoch() const { return clean_shutdown_epoch_; }

  // Recovers every log with its checkpointed HW, deletes the strays, and starts the periodic tasks.
  // Kafka does this on its first metadata image, after it has registered. BLOCKS.
  void load(const ConfigLookup& lookup);

  // Called when retention has raised a log's start. It must not block.
  void on_start_raised(std::function<void(PartitionId)> listener) { start_raised_ = std::move(listener); }

  // Also sets the log's config. A log of that name with another topic id is deleted first. BLOCKS.
  std::shared_ptr<Log> get_or_create(std::string_view topic, PartitionId id,
                                     std::shared_ptr<const TopicConfig> config);
  // Null if there is none.
  std::shared_ptr<Log> find(std::string_view topic, std::int32_t index) const;
  std::vector<PartitionId> partitions() const;
  void set_config(std::string_view topic, const std::shared_ptr<const TopicConfig>& config);
  // Deletes the logs, taking each one's mutex; unknown ids are ignored. Whoever still holds such a log
  // may go on calling it, to no effect on the disk's contents, and with no events. BLOCKS.
  void remove(std::span<const PartitionId> ids);

  // As Log's, then the recovery points are checkpointed. The caller holds the log's mutex. BLOCKS.
  bool truncate_to(Log& log, Offset offset);
  void truncate_fully_and_start_at(Log& log, Offset offset);

  // Stops the tasks, closes the logs (taking each one's mutex), and writes every checkpoint and the
  // clean-shutdown file. Does nothing before load() has finished. BLOCKS.
  void shutdown(BrokerEpoch broker_epoch);

 private:
  void recover_logs(const ConfigLookup& lookup, bool clean_shutdown);
  void start_tasks();
  void apply_retention();
  void repeat(sim::Duration delay, sim::Duration period, std::function<void()> task);
  std::vector<std::shared_ptr<Log>> current_logs() const;
  void note_logs_changed();
  void forget_deleted_logs();

  void checkpoint_high_watermarks();
  void checkpoint_recovery_points();
  void checkpoint_log_starts();

  const BrokerConfig& config_;
  LogContext context_;
  sim::Directory& root_;
  std::optional<BrokerEpoch> clean_shutdown_epoch_;
  LogsByName logs_;
  OffsetCheckpoint high_watermarks_;
  OffsetCheckpoint recovery_points_;
  OffsetCheckpoint log_starts_;
  std::function<void(PartitionId)> start_raised_;
  bool running_ = false;
};

}  // namespace ksim
