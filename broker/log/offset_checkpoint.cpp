#include "broker/log/offset_checkpoint.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <iterator>
#include <mutex>
#include <utility>

#include "broker/log/checkpoint_file.hpp"

namespace ksim {

OffsetCheckpoint::Offsets OffsetCheckpoint::read() const {
  Offsets offsets;
  read_checkpoint(directory_, name_, [&](std::span<const std::string_view> fields) {
    if (fields.size() != 3) return false;
    const auto index = parse_decimal<std::int32_t>(fields[1]);
    const auto offset = parse_decimal<std::int64_t>(fields[2]);
    if (index && offset) offsets[{std::string(fields[0]), *index}] = Offset{*offset};
    return index && offset;
  });
  return offsets;
}

void OffsetCheckpoint::write(const LogsByName& logs, Offset (*offset_of)(const Log&)) {
  const std::lock_guard lock(mutex_);
  if (refresh_entries(logs, offset_of) || content_.empty()) content_ = format();
  replace_file(directory_, name_, content_, has_.directory_fsync);
}

bool OffsetCheckpoint::refresh_entries(const LogsByName& logs, Offset (*offset_of)(const Log&)) {
  if (entries_.empty()) {
    for (const auto& [name, log] : logs) {
      const std::size_t before = names_.size();
      fmt::format_to(std::back_inserter(names_), FMT_COMPILE("{} {} "), name.topic, name.index);
      entries_.push_back({log.get(), names_.size() - before});
    }
  }
  bool changed = false;
  for (Entry& entry : entries_) {
    const Offset current = offset_of(*entry.log);
    changed |= std::exchange(entry.offset, current) != current;
  }
  return changed;
}

sim::Bytes OffsetCheckpoint::format() const {
  fmt::memory_buffer lines;
  std::size_t count = 0;
  std::string_view names = names_;
  for (const Entry& entry : entries_) {
    const std::string_view name = names.substr(0, entry.name_size);
    names.remove_prefix(name.size());
    if (!entry.offset.valid()) continue;
    fmt::format_to(fmt::appender(lines), FMT_COMPILE("{}{}\n"), name, entry.offset.value);
    ++count;
  }
  return format_checkpoint(count, {lines.data(), lines.size()});
}

}  // namespace ksim
