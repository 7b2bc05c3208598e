#include "broker/log/checkpoint_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>
#include <vector>

#include "broker/log/file_names.hpp"
#include "sim/disk/disk.hpp"

namespace ksim {
namespace {

constexpr std::string_view clean_shutdown_prefix = R"({"version":0,"brokerEpoch":)";
constexpr std::string_view topic_id_prefix = "topic_id: ";
constexpr std::string_view version_prefix = "version: ";

// A UUID is written in URL-safe base 64 without padding: 21 digits of six bits, and one of two.
constexpr std::string_view base64_digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";
constexpr std::size_t uuid_digits = 22;

// A separator at the very end starts no further piece.
std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  while (!text.empty()) {
    pieces.push_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(text.size(), pieces.back().size() + 1));
  }
  return pieces;
}

std::string_view after(std::string_view prefix, std::string_view text) {
  return text.starts_with(prefix) ? text.substr(prefix.size()) : std::string_view();
}

[[noreturn]] void reject(std::string_view name) {
  throw sim::IoError(fmt::format("Malformed file {}", name));
}

}  // namespace

std::string format_uuid(Uuid id) {
  std::string text;
  for (auto bits = (__uint128_t{id.high} << 64) | id.low; text.size() < uuid_digits; bits <<= 6) {
    text += base64_digits[static_cast<std::size_t>(bits >> 122)];
  }
  return text;
}

std::optional<Uuid> parse_uuid(std::string_view text) {
  if (text.size() != uuid_digits || text.find_first_not_of(base64_digits) != std::string_view::npos) {
    return std::nullopt;
  }
  __uint128_t bits = 0;
  for (const char digit : text.substr(0, uuid_digits - 1)) bits = (bits << 6) | base64_digits.find(digit);
  bits = (bits << 2) | (base64_digits.find(text.back()) >> 4);
  return Uuid{static_cast<std::uint64_t>(bits >> 64), static_cast<std::uint64_t>(bits)};
}

void replace_file(sim::Directory& directory, std::string_view name, sim::Bytes content, bool sync_directory) {
  const std::string temporary = std::string(name) + ".tmp";
  const sim::FileRef file = directory.create_file(temporary);
  file->append(std::move(content));
  file->sync();
  directory.rename(temporary, name);
  if (sync_directory) directory.sync();
}

sim::Bytes format_checkpoint(std::size_t count, std::string_view lines) {
  return sim::Bytes::copy_of(fmt::format("0\n{}\n{}", count, lines));
}

void read_checkpoint(const sim::Directory& directory, std::string_view name,
                     const std::function<bool(std::span<const std::string_view>)>& accept) {
  const sim::FileRef file = directory.find_file(name);
  const sim::Bytes content = file ? file->read_all() : sim::Bytes();
  const auto lines = split(content.text(), '\n');
  if (!lines.empty() && lines[0] != "0") reject(name);
  if (lines.size() < 2) return;
  if (parse_decimal<std::size_t>(lines[1]) != lines.size() - 2) reject(name);
  for (const std::string_view line : std::span(lines).subspan(2)) {
    if (!accept(split(line, ' '))) reject(name);
  }
}

void write_topic_id(sim::Directory& directory, Uuid topic_id) {
  const std::string text = fmt::format("{}0\n{}{}", version_prefix, topic_id_prefix, format_uuid(topic_id));
  replace_file(directory, partition_metadata_name, sim::Bytes::copy_of(text));
}

std::optional<Uuid> read_topic_id(const sim::Directory& directory) {
  const sim::FileRef file = directory.find_file(partition_metadata_name);
  if (!file) return std::nullopt;
  const sim::Bytes content = file->read_all();
  const auto lines = split(content.text(), '\n');
  const bool versioned = lines.size() >= 2 && parse_decimal<unsigned>(after(version_prefix, lines[0]));
  const auto id = versioned ? parse_uuid(after(topic_id_prefix, lines[1])) : std::nullopt;
  if (!id || !id->valid()) reject(partition_metadata_name);
  return id;
}

void write_clean_shutdown_file(sim::Directory& directory, BrokerEpoch epoch) {
  const sim::FileRef file = directory.create_file(clean_shutdown_name);
  file->append_text(fmt::format("{}{}}}", clean_shutdown_prefix, epoch.value));
  file->sync();
}

std::optional<BrokerEpoch> read_clean_shutdown_epoch(const sim::Directory& directory) {
  const sim::FileRef file = directory.find_file(clean_shutdown_name);
  const sim::Bytes content = file ? file->read_all() : sim::Bytes();
  const std::string_view rest = after(clean_shutdown_prefix, content.text());
  if (!rest.ends_with('}')) return std::nullopt;
  const auto epoch = parse_decimal<std::int64_t>(rest.substr(0, rest.size() - 1));
  return epoch ? std::optional(BrokerEpoch{*epoch}) : std::nullopt;
}

}  // namespace ksim
