#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "broker/protocol/ids.hpp"
#include "sim/disk/file.hpp"

namespace ksim {

// In a partition's directory, after a base offset.
inline constexpr std::string_view log_suffix = ".log";
inline constexpr std::string_view index_suffix = ".index";
inline constexpr std::string_view time_index_suffix = ".timeindex";
inline constexpr std::string_view producer_snapshot_suffix = ".snapshot";

// In a partition's directory.
inline constexpr std::string_view leader_epoch_checkpoint_name = "leader-epoch-checkpoint";
inline constexpr std::string_view partition_metadata_name = "partition.metadata";

// In the log directory.
inline constexpr std::string_view high_watermark_checkpoint_name = "replication-offset-checkpoint";
inline constexpr std::string_view recovery_point_checkpoint_name = "recovery-point-offset-checkpoint";
inline constexpr std::string_view log_start_checkpoint_name = "log-start-offset-checkpoint";
inline constexpr std::string_view clean_shutdown_name = ".kafka_cleanshutdown";

// How directories and checkpoints know a partition.
struct LogName {
  std::string topic;
  std::int32_t index = 0;

  auto operator<=>(const LogName&) const = default;
};

// "orders-0"
std::string log_directory_name(std::string_view topic, std::int32_t index);
std::optional<LogName> parse_log_directory_name(std::string_view name);

// "00000000000000000042.log"
std::string offset_file_name(Offset offset, std::string_view suffix);
// Of all such files with that suffix, in rising order.
std::vector<Offset> offsets_of_files(const sim::Directory& directory, std::string_view suffix);

}  // namespace ksim
