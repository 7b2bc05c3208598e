#pragma once

// Kafka's small text files. Writers wait for fsync; readers throw sim::IoError if a file is malformed.

#include <charconv>
#include <cstddef>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "broker/protocol/ids.hpp"
#include "sim/disk/file.hpp"

namespace ksim {

// Temporary file, fsync, rename, fsync: a crash leaves the old content or the new. Writers of one
// name must take turns.
// Without `sync_directory`, a power loss can bring the old file back.
void replace_file(sim::Directory& directory, std::string_view name, sim::Bytes content,
                  bool sync_directory = true);

// A checkpoint is a version, a count, and that many lines of fields.
sim::Bytes format_checkpoint(std::size_t count, std::string_view lines);
// `accept` gets each line's fields, and says whether they are valid. A missing file has no lines.
void read_checkpoint(const sim::Directory& directory, std::string_view name,
                     const std::function<bool(std::span<const std::string_view>)>& accept);

// As Kafka writes a UUID in text files.
std::string format_uuid(Uuid id);
std::optional<Uuid> parse_uuid(std::string_view text);

void write_topic_id(sim::Directory& directory, Uuid topic_id);
// Nothing if there is no partition.metadata.
std::optional<Uuid> read_topic_id(const sim::Directory& directory);

void write_clean_shutdown_file(sim::Directory& directory, BrokerEpoch epoch);
// Nothing if the file is missing or malformed.
std::optional<BrokerEpoch> read_clean_shutdown_epoch(const sim::Directory& directory);

template <class Integer>
std::optional<Integer> parse_decimal(std::string_view text) {
  Integer value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

}  // namespace ksim
