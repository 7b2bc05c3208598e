#include "broker/log/epoch_cache.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <string>

#include "broker/log/checkpoint_file.hpp"
#include "broker/log/file_names.hpp"

namespace ksim {

EpochCache EpochCache::read(const sim::Directory& directory) {
  EpochCache cache;
  read_checkpoint(directory, leader_epoch_checkpoint_name, [&](std::span<const std::string_view> fields) {
    if (fields.size() != 2) return false;
    const LeaderEpoch epoch{parse_decimal<std::int32_t>(fields[0]).value_or(-1)};
    const Offset start{parse_decimal<std::int64_t>(fields[1]).value_or(-1)};
    if (!epoch.valid() || !start.valid()) return false;
    cache.assign(epoch, start);
    return true;
  });
  return cache;
}

void EpochCache::write(sim::Directory& directory, bool sync_directory) const {
  std::string lines;
  for (const Entry& entry : entries_) lines += fmt::format("{} {}\n", entry.epoch.value, entry.start.value);
  replace_file(directory, leader_epoch_checkpoint_name, format_checkpoint(entries_.size(), lines),
               sync_directory);
}

LeaderEpoch EpochCache::earliest_epoch_at(Offset offset) const {
  return !entries_.empty() && entries_.front().start <= offset ? entries_.front().epoch : LeaderEpoch{};
}

std::optional<EpochEnd> EpochCache::end_of(LeaderEpoch epoch, Offset log_end) const {
  if (!epoch.valid()) return std::nullopt;
  if (epoch == latest_epoch()) return EpochEnd{epoch, log_end};
  const auto next = std::ranges::upper_bound(entries_, epoch, {}, &Entry::epoch);
  if (next == entries_.end()) return std::nullopt;
  return EpochEnd{next == entries_.begin() ? epoch : std::prev(next)->epoch, next->start};
}

bool EpochCache::assign(LeaderEpoch epoch, Offset start) {
  KSIM_ASSERT(epoch.valid() && start.valid());
  if (epoch == latest_epoch() && start >= entries_.back().start) return false;
  std::erase_if(entries_, [&](const Entry& entry) { return entry.epoch >= epoch || entry.start >= start; });
  entries_.push_back({epoch, start});
  return true;
}

bool EpochCache::truncate_from_end(Offset log_end) {
  return std::erase_if(entries_, [&](const Entry& entry) { return entry.start >= log_end; }) > 0;
}

// The epoch that covers the new start stays, and now begins there.
bool EpochCache::truncate_from_start(Offset log_start) {
  if (entries_.empty() || entries_.front().start >= log_start) return false;
  const auto covering = std::prev(std::ranges::upper_bound(entries_, log_start, {}, &Entry::start));
  covering->start = log_start;
  entries_.erase(entries_.begin(), covering);
  return true;
}

}  // namespace ksim
